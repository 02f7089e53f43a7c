//! Code that the change only moves, within a file or between files.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::source::{Source, indentation};
use crate::finding::Side;

/// Shorter runs are equal by chance, or short enough to read.
const SHORTEST_MOVE: usize = 12;

/// The moved lines of one file.
#[derive(Default)]
pub struct Moved {
    pub old: HashSet<u32>,
    pub new: HashSet<u32>,
}

pub fn find(sources: &[Source<'_>]) -> Vec<Moved> {
    let all = |side| -> HashSet<u64> {
        let mut hashes = HashSet::new();
        for source in sources {
            each_run(source, side, |hash, _| hashes.extend([hash]));
        }
        hashes
    };
    let (removed, added) = (all(Side::Old), all(Side::New));
    let matching = |source, side, others: &HashSet<u64>| {
        let mut lines = HashSet::new();
        each_run(source, side, |hash, run| {
            if others.contains(&hash) {
                lines.extend(run);
            }
        });
        lines
    };
    let moved = |source| Moved {
        old: matching(source, Side::Old, &added),
        new: matching(source, Side::New, &removed),
    };
    sources.iter().map(moved).collect()
}

/// Visits every run of changed lines of the shortest length. Blank lines do not count, nor does
/// indentation that all of the run shares.
fn each_run(source: &Source<'_>, side: Side, mut visit: impl FnMut(u64, &[u32])) {
    for hunk in &source.input.file.hunks {
        let is_code = |&line: &u32| !source.shown(side, line).is_empty();
        let lines: Vec<u32> = hunk.lines(side).clone().filter(is_code).collect();
        for run in lines.windows(SHORTEST_MOVE) {
            let depth = |line| indentation(source.shown(side, line)).len();
            let mut hasher = DefaultHasher::new();
            for &line in run {
                let text = source.shown(side, line).trim_start();
                (depth(line).wrapping_sub(depth(run[0])), text).hash(&mut hasher);
            }
            visit(hasher.finish(), run);
        }
    }
}
