//! The names of popular packages, and which of them another name may be a slip for.
//!
//! Each list has the popular names first, the most popular at the top. After a blank line come
//! names that are only well enough known not to be taken for slips.

mod slip;

use std::collections::{HashMap, HashSet};

use super::Ecosystem;

/// Among shorter names, nearly every name is one slip from some other.
const SHORTEST: usize = 5;
const LONGEST: usize = 100;

type Ranked = (usize, &'static str);

pub struct Popular {
    ecosystem: Ecosystem,
    known: HashSet<&'static str>,
    /// By length and first byte, and again by length and last byte: a slip leaves one of the two.
    by_end: HashMap<(usize, bool, u8), Vec<Ranked>>,
}

impl Popular {
    pub fn new(ecosystem: Ecosystem) -> Self {
        let list = match ecosystem {
            Ecosystem::Cargo => include_str!("cargo.txt"),
            Ecosystem::Go => include_str!("go.txt"),
            Ecosystem::Maven => include_str!("maven.txt"),
            Ecosystem::Npm => include_str!("npm.txt"),
            Ecosystem::NuGet => include_str!("nuget.txt"),
            Ecosystem::Packagist => include_str!("packagist.txt"),
            Ecosystem::PyPI => include_str!("pypi.txt"),
            Ecosystem::RubyGems => include_str!("rubygems.txt"),
        };
        let mut by_end = HashMap::<_, Vec<_>>::new();
        let popular = list.split("\n\n").next().unwrap_or(list);
        for (rank, name) in
            popular.split_whitespace().enumerate().filter(|(_, name)| name.len() >= SHORTEST)
        {
            for (is_first, byte) in ends(name) {
                by_end.entry((name.len(), is_first, byte)).or_default().push((rank, name));
            }
        }
        Self { ecosystem, known: list.split_whitespace().collect(), by_end }
    }

    /// The most popular package that this name may be a slip for.
    pub fn meant_by(&self, name: &str) -> Option<&'static str> {
        let name = self.ecosystem.normalize(name).to_lowercase();
        let mut spellings = vec![name.clone()];
        if self.ecosystem == Ecosystem::Cargo {
            // crates.io takes the two for one character.
            spellings.extend([name.replace('_', "-"), name.replace('-', "_")]);
        }
        if !(1..LONGEST).contains(&name.len())
            || spellings.iter().any(|own| self.known.contains(own.as_str()))
        {
            return None;
        }
        let keys = (name.len() - 1..=name.len() + 1)
            .flat_map(|length| ends(&name).map(move |(is_first, byte)| (length, is_first, byte)));
        let near = keys.filter_map(|key| self.by_end.get(&key)).flatten();
        let meant =
            near.filter(|(_, popular)| spellings.iter().any(|own| self.is_slip(own, popular)));
        meant.min().map(|(_, popular)| *popular)
    }

    fn is_slip(&self, name: &str, popular: &str) -> bool {
        if !slip::is_slip(name, popular) {
            return false;
        }
        let publisher = |name| match self.ecosystem {
            Ecosystem::Go => str::match_indices(name, '/').nth(1).map(|(at, _)| &name[..at]),
            _ => self.ecosystem.split(name).0,
        };
        let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
        (publisher(name).is_none() || publisher(name) != publisher(popular))
            && letters(name) != letters(popular)
    }
}

fn ends(name: &str) -> impl Iterator<Item = (bool, u8)> + use<> {
    let (first, last) = (name.bytes().next(), name.bytes().next_back());
    first.map(|byte| (true, byte)).into_iter().chain(last.map(|byte| (false, byte)))
}
