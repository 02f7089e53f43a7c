//! Versions and ranges, by each ecosystem's rules.

use std::cmp::Ordering;
use std::ops::Range;
use std::str::FromStr;

use regex::regex;

use super::Ecosystem;

/// Longer ones are not met in earnest, and some range parsers are quadratic.
const LONGEST_RANGE: usize = 500;

pub fn compare(ecosystem: Ecosystem, a: &str, b: &str) -> Ordering {
    let by_own_rules = || match ecosystem {
        Ecosystem::Cargo | Ecosystem::Go | Ecosystem::Npm => {
            let parse = |text: &str| semver::Version::parse(text.trim_start_matches('v')).ok();
            Some(parse(a)?.cmp_precedence(&parse(b)?))
        }
        Ecosystem::PyPI => {
            let parse = |text| pep440_rs::Version::from_str(text).ok();
            Some(parse(a)?.cmp(&parse(b)?))
        }
        _ => None,
    };
    by_own_rules().unwrap_or_else(|| compare_parts(&parts(a), &parts(b)))
}

/// Nothing when it cannot be told, as for a branch or a tag such as `latest`.
pub(super) fn satisfies(ecosystem: Ecosystem, range: &str, version: &str) -> Option<bool> {
    let range = range.trim();
    if range.is_empty() || range == "*" {
        return Some(true);
    }
    if range.len() > LONGEST_RANGE {
        return None;
    }
    match ecosystem {
        Ecosystem::Cargo => {
            Some(semver::VersionReq::parse(range).ok()?.matches(&version.parse().ok()?))
        }
        Ecosystem::Npm => {
            let range = nodejs_semver::Range::parse(range).ok()?;
            let version = nodejs_semver::Version::parse(version).ok()?;
            Some(range.satisfies(&version) || range.satisfies_with_prerelease(&version, true))
        }
        Ecosystem::PyPI => match pep440_rs::VersionSpecifiers::from_str(range) {
            Ok(range) => Some(range.contains(&version.parse().ok()?)),
            Err(_) => satisfies_clauses(ecosystem, range, version),
        },
        Ecosystem::Packagist | Ecosystem::RubyGems => satisfies_clauses(ecosystem, range, version),
        Ecosystem::Go => Some(range == version),
        // A plain version is a minimum, which another dependency may raise.
        Ecosystem::Maven | Ecosystem::NuGet => {
            Some(compare(ecosystem, version, pinned(ecosystem, range)?).is_ge())
        }
    }
}

/// The version that is installed when there is no lock file, if the range leaves no doubt.
pub(super) fn pinned(ecosystem: Ecosystem, range: &str) -> Option<&str> {
    let range = range.trim();
    let version = match ecosystem {
        Ecosystem::Cargo => range.strip_prefix('=')?,
        Ecosystem::Maven | Ecosystem::NuGet => {
            range.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(range)
        }
        _ => range.trim_start_matches('='),
    };
    let version = version.trim();
    let is_whole = match ecosystem {
        Ecosystem::Cargo | Ecosystem::Npm => semver::Version::parse(version).is_ok(),
        _ => is_release(version) && !has_wildcard(version),
    };
    is_whole.then_some(version)
}

/// As opposed to the name of a branch, or a range.
pub fn is_release(version: &str) -> bool {
    version.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
        && version.chars().all(|c| c.is_ascii_alphanumeric() || ".-+_!".contains(c))
        && !version.ends_with(".x-dev")
}

pub(super) fn has_wildcard(version: &str) -> bool {
    version.split('.').any(|part| ["*", "x", "X", "+"].contains(&part)) || version.ends_with('+')
}

/// An operator and a version inside a range.
pub(super) struct Clause<'a> {
    pub operator: &'a str,
    pub version: &'a str,
    pub span: Range<usize>,
}

pub(super) fn clauses(range: &str) -> impl Iterator<Item = Clause<'_>> {
    let clause = regex!(r"(?:([~^<>=!]+) *)?(v?[0-9][0-9A-Za-z.*+_-]*|\*)");
    clause.captures_iter(range).filter_map(|found| {
        Some(Clause {
            operator: found.get(1).map_or("", |operator| operator.as_str()),
            version: found.get(2)?.as_str(),
            span: found.get(0)?.range(),
        })
    })
}

/// The ranges of Composer, Bundler and Poetry, which have no Rust library.
fn satisfies_clauses(ecosystem: Ecosystem, range: &str, version: &str) -> Option<bool> {
    let is_unstable = parts(version).iter().any(|part| part.rank < 0);
    if !is_release(version) || is_unstable && ecosystem == Ecosystem::Packagist {
        return None;
    }
    let mut is_met = false;
    for alternative in range.split('|').filter(|text| !text.trim().is_empty()) {
        let (mut end, mut all_hold) = (0, true);
        let is_filler = |text: &str| text.chars().all(|c| c.is_whitespace() || ",\"'".contains(c));
        for clause in clauses(alternative) {
            is_filler(&alternative[end..clause.span.start]).then_some(())?;
            end = clause.span.end;
            all_hold &= holds(ecosystem, &clause, version)?;
        }
        is_filler(&alternative[end..]).then_some(())?;
        is_met |= all_hold;
    }
    Some(is_met)
}

fn holds(ecosystem: Ecosystem, clause: &Clause<'_>, version: &str) -> Option<bool> {
    let numbers = |text: &str| -> Vec<u64> {
        let parts = parts(text).into_iter();
        parts.take_while(|part| part.word.is_empty()).map(|part| part.number).collect()
    };
    let (bound, own) = (numbers(clause.version), numbers(version));
    let agrees = |length: usize| {
        bound.iter().take(length).enumerate().all(|(at, n)| own.get(at).unwrap_or(&0) == n)
    };
    let order = compare(ecosystem, version, clause.version);
    let is_equal = if has_wildcard(clause.version) { agrees(bound.len()) } else { order.is_eq() };
    Some(match clause.operator {
        "" | "=" | "==" => is_equal,
        "!=" | "<>" => !is_equal,
        ">" => order.is_gt(),
        ">=" => order.is_ge(),
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        "^" => order.is_ge() && agrees(bound.iter().take_while(|&&n| n == 0).count() + 1),
        "~" if ecosystem == Ecosystem::PyPI => order.is_ge() && agrees(2),
        "~" | "~>" | "~=" => order.is_ge() && agrees(bound.len().max(2) - 1),
        _ => return None,
    })
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Part {
    /// Below zero for the words that mark a pre-release.
    rank: i8,
    number: u64,
    word: String,
}

fn parts(version: &str) -> Vec<Part> {
    let version = version.trim_start_matches('v').split('+').next().unwrap_or_default();
    let runs = version.as_bytes().chunk_by(|a, b| {
        a.is_ascii_digit() && b.is_ascii_digit()
            || a.is_ascii_alphabetic() && b.is_ascii_alphabetic()
    });
    let part = |run: &[u8]| {
        let word = String::from_utf8_lossy(run).to_lowercase();
        let rank = match word.as_str() {
            _ if run.iter().all(u8::is_ascii_digit) => {
                return Part { number: word.parse().unwrap_or(u64::MAX), ..Part::default() };
            }
            "final" | "ga" | "release" | "jre" | "android" => return Part::default(),
            "sp" | "p" | "pl" | "patch" | "post" => 0,
            "snapshot" => -1,
            "rc" | "cr" => -2,
            "dev" => -4,
            _ => -3,
        };
        Part { rank, number: 0, word }
    };
    runs.filter(|run| run.iter().all(u8::is_ascii_alphanumeric)).map(part).collect()
}

fn compare_parts(a: &[Part], b: &[Part]) -> Ordering {
    let length = a.len().max(b.len());
    let padded = |parts: &[Part]| {
        let zeros = std::iter::repeat(Part::default());
        parts.iter().cloned().chain(zeros).take(length).collect::<Vec<_>>()
    };
    padded(a).cmp(&padded(b))
}

#[cfg(test)]
mod tests {
    use super::Ecosystem::*;
    use super::*;

    #[test]
    fn versions_are_ordered() {
        for (ecosystem, lower, higher) in [
            (Npm, "1.9.0", "1.10.0"),
            (Npm, "2.0.0-rc.1", "2.0.0"),
            (Go, "v0.0.0-20200101000000-abcdefabcdef", "0.1.0"),
            (PyPI, "2.0rc1", "2.0"),
            (PyPI, "2.0", "2.0.post1"),
            (Maven, "2.0-beta9", "2.0-rc1"),
            (Maven, "5.2.9.RELEASE", "5.2.10.RELEASE"),
            (Maven, "2.13.4", "2.13.4.1"),
            (RubyGems, "7.1.0.beta1", "7.1.0"),
            (Packagist, "v1.9.1", "1.10"),
        ] {
            assert!(compare(ecosystem, lower, higher).is_lt(), "{lower} < {higher}");
        }
    }

    #[test]
    fn ranges_follow_their_package_manager() {
        for (ecosystem, range, version, expected) in [
            (Cargo, "0.7", "0.8.0", Some(false)),
            (Npm, "latest", "1.0.0", None),
            (Npm, "1.x || >=3", "3.1.0", Some(true)),
            (PyPI, "~=1.4", "1.9", Some(true)),
            (PyPI, "~1.4", "1.9", Some(false)),
            (PyPI, "^0.3.1", "0.4.0", Some(false)),
            (Packagist, "~1.4", "1.9.0", Some(true)),
            (Packagist, "^1.0 || ^2.0", "v2.3.0", Some(true)),
            (Packagist, "1.2.*", "1.3.0", Some(false)),
            (Packagist, "dev-main as 1.0", "1.0.0", None),
            (Packagist, "^2.0@dev", "2.x-dev", None),
            (RubyGems, "~> 2.2.0", "2.3.0", Some(false)),
            (RubyGems, "~> 2.2\", \">= 2.2.8", "2.2.7", Some(false)),
            (Maven, "1.2", "1.3", Some(true)),
            (NuGet, "[1.0,2.0)", "1.5", None),
        ] {
            assert_eq!(satisfies(ecosystem, range, version), expected, "{version} in {range}");
        }
    }
}
