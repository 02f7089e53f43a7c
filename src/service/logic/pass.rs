//! What one pass over a change hands back.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::{Print, Steering};
use crate::change::FileChange;
use crate::finding::{Digest, Finding, Message, Severity, Side, fingerprint};
use crate::model::Tokens;
use crate::review::Review;
use crate::secrets::MaskedFile;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pass {
    pub review: Review,
    pub sightings: Vec<Sighting>,
    pub manners: Manners,
    pub checked: Checkpoint,
    /// Indices of findings by rules that the last pass lacked, on lines that it read.
    pub afterthoughts: BTreeSet<usize>,
    pub steering: Steering,
    pub tokens: Tokens,
}

/// A commit, and the built-in rules that checked it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub head: String,
    pub rules: BTreeSet<String>,
}

/// What the repository's policy says about posting.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Manners {
    pub language: String,
    pub max_comments: usize,
    pub fail_on: Option<Severity>,
    pub quiet_pushes: bool,
    pub checks_only: bool,
    pub maintainers: Vec<String>,
    /// Why this pull request is reviewed on request only.
    pub held_back: Option<Message>,
}

/// The lines that have a comment, and how far the last pass got.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Watched {
    pub rules: BTreeSet<String>,
    pub prints: BTreeSet<Print>,
    pub checked: Option<Checkpoint>,
}

/// A changed line that has a finding, or reads like one that had.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sighting {
    pub print: Print,
    pub path: String,
    pub line: u32,
    /// Of the lines around it, which tell equal lines apart.
    pub context: Print,
    /// An index into the review's findings.
    pub finding: Option<usize>,
}

/// One for every finding, in their order, and then the other watched lines.
pub fn sightings<'a>(
    files: impl Iterator<Item = &'a FileChange>,
    findings: &[Finding],
    watched: &Watched,
) -> Vec<Sighting> {
    let mut by_path: HashMap<&str, Vec<(usize, &Finding)>> = HashMap::new();
    for (index, finding) in findings.iter().enumerate() {
        by_path.entry(&finding.path).or_default().push((index, finding));
    }
    let mut all = Vec::new();
    for file in files {
        let found = by_path.remove(file.path.as_str()).unwrap_or_default();
        if !found.is_empty() || !watched.prints.is_empty() {
            all.extend(in_file(file, &found, watched));
        }
    }
    all.sort_by_key(|sighting| sighting.finding.unwrap_or(usize::MAX));
    all
}

fn in_file(file: &FileChange, found: &[(usize, &Finding)], watched: &Watched) -> Vec<Sighting> {
    // Prints are published, and a hash would give a short password away.
    let shown = MaskedFile::new(file);
    let mut all = Vec::new();
    for side in [Side::New, Side::Old] {
        let masked = |line| shown.line(side, line);
        let sighting = |print, line: u32, finding| {
            let around = [line.saturating_sub(2), line.saturating_sub(1), line + 1].map(masked);
            let context = Print::from(&Digest::of(around.iter().map(|line| line.trim())));
            Sighting { print, path: file.path.clone(), line, context, finding }
        };
        let mut taken = BTreeSet::new();
        for &(index, finding) in found.iter().filter(|(_, finding)| finding.side == side) {
            taken.insert((finding.line, &finding.rule));
            all.push(sighting(Print::from(&finding.fingerprint()), finding.line, Some(index)));
        }
        for line in file.changed_lines(side).filter(|_| !watched.rules.is_empty()) {
            let code = masked(line);
            let rules = watched.rules.iter().filter(|rule| !taken.contains(&(line, *rule)));
            let prints = rules.map(|rule| Print::from(&fingerprint(rule, side, &code)));
            let seen = prints.filter(|print| watched.prints.contains(print));
            all.extend(seen.map(|print| sighting(print, line, None)));
        }
    }
    all
}
