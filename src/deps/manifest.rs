//! A manifest in its surroundings: with inherited versions filled in, and beside its lock files.

use std::rc::Rc;

use regex::regex;

use super::formats::Kind;
use super::listing::{Locked, Requirement};
use super::shelf::{File, Shelf};
use super::source::Literal;
use super::{Ecosystem, Origin, version};

/// Variables may refer to each other, and to themselves.
const MOST_EXPANSIONS: usize = 16;
const LONGEST_EXPANSION: usize = 200;

pub struct Manifest {
    pub file: Rc<File>,
    pub locks: Vec<Rc<File>>,
    family: Vec<Rc<File>>,
}

/// A requirement, with what it leaves to other lines and files.
pub struct Wanted<'a> {
    pub own: &'a Requirement,
    pub name: &'a str,
    pub origin: &'a Origin,
    pub range: Literal,
    /// The file that spells out the range.
    pub written_in: &'a File,
}

impl Wanted<'_> {
    pub fn pinned(&self) -> Option<&str> {
        version::pinned(self.written_in.format.ecosystem, &self.range.text)
    }
}

impl Manifest {
    pub fn new(shelf: &Shelf<'_>, file: &Rc<File>) -> Self {
        let family = shelf.family(file);
        Self { locks: shelf.locks(file, &family), file: file.clone(), family }
    }

    pub fn ecosystem(&self) -> Ecosystem {
        self.file.format.ecosystem
    }

    /// Whether a lock file chooses its versions.
    pub fn is_locked(&self) -> bool {
        self.locks.iter().any(|lock| lock.format.kind == Kind::Lock)
    }

    pub fn is_overridden(&self, name: &str) -> bool {
        self.family.iter().any(|file| file.has_stand_in(name))
    }

    pub fn wanted(&self) -> impl Iterator<Item = Wanted<'_>> {
        self.file.listing.requirements.iter().map(|own| {
            let inherited = own.inherits.as_ref().and_then(|key| {
                self.family.iter().find_map(|file| Some((file.as_ref(), file.shared(key)?)))
            });
            let (written_in, given) = inherited.unwrap_or((&self.file, own));
            let (name, origin, range) = (&given.name, &given.origin, given.range.clone());
            self.expanded(Wanted { own, name, origin, range, written_in })
        })
    }

    fn expanded<'a>(&'a self, mut wanted: Wanted<'a>) -> Wanted<'a> {
        let variable = regex!(r"\$(?:[{(]([^})]+)[})]|([A-Za-z0-9_.]+))");
        for _ in 0..MOST_EXPANSIONS {
            let range = &wanted.range.text;
            if !range.contains('$') || range.len() > LONGEST_EXPANSION {
                break;
            }
            let Some((reference, [name])) = variable.captures(range).map(|found| found.extract())
            else {
                break;
            };
            // Gradle reaches one variable as `name`, `ext.name` or `rootProject.ext.name`.
            let plain = ["rootProject.", "project.", "ext."]
                .iter()
                .fold(name, |name, holder| name.trim_start_matches(holder));
            let value = |name: &str| {
                self.family.iter().find_map(|file| Some((file, file.listing.variables.get(name)?)))
            };
            let Some((file, value)) = value(name).or_else(|| value(plain)) else { break };
            let offset = value.offset.filter(|_| reference == range);
            wanted.range = Literal { text: range.replacen(reference, &value.text, 1), offset };
            wanted.written_in = file;
        }
        wanted
    }

    /// The lock file's record of what this manifest asks for, if it keeps records by project.
    pub fn record<'a>(&self, lock: &'a File, wanted: &Wanted<'_>) -> Option<Option<&'a Locked>> {
        let recorded = &lock.listing.projects[lock.project_of(&self.file)?].dependencies;
        let by_name = || recorded.get(&self.ecosystem().normalize(wanted.name));
        // Cargo records names, so there a key may be the name of quite another package.
        let by_key =
            || recorded.get(&wanted.own.key).filter(|_| self.ecosystem() != Ecosystem::Cargo);
        Some(by_key().or_else(by_name))
    }

    /// The positions of the packages that were locked for it, whether they still fit or not.
    pub fn locked<'a>(&self, lock: &'a File, wanted: &Wanted<'_>) -> &'a [usize] {
        let record = self.record(lock, wanted).flatten();
        record.map_or_else(|| lock.positions(wanted.name), |record| &record.packages)
    }

    pub fn fitting(&self, lock: &File, wanted: &Wanted<'_>) -> Vec<usize> {
        let fits = |position: &usize| {
            let version = &lock.listing.packages[*position].version;
            version::satisfies(self.ecosystem(), &wanted.range.text, version) != Some(false)
        };
        self.locked(lock, wanted).iter().copied().filter(fits).collect()
    }
}
