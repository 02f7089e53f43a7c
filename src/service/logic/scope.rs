//! Which files of a change are news since the last job.

use std::collections::{BTreeSet, HashMap};

use super::memory::Edits;
use super::{Memory, Print};
use crate::finding::Digest;
use crate::review::FileRow;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// Opened, pushed to, or given another base.
    NewCode,
    Request,
    Merged,
}

/// The files that a job reviews.
pub struct Scope {
    /// `None` for all of them.
    pub paths: Option<BTreeSet<String>>,
    pub(super) edits: Edits,
    pub(super) placed: BTreeSet<Print>,
    /// Files with a known edit under a new name, for which other checks may apply.
    pub(super) renamed: BTreeSet<String>,
    /// Some earlier edit is no longer in the change.
    pub(super) has_lost_edits: bool,
}

impl Scope {
    /// Edits go by content, so a rebase, a squash or a merge from the base changes none.
    pub fn new(memory: &Memory, files: &[FileRow], occasion: Occasion) -> Self {
        let digests: Vec<_> = files.iter().map(|file| file.digest.as_str()).collect();
        let whole = Print::from(&Digest::of(sorted(digests)));
        let is_whole = occasion == Occasion::Request || memory.review.is_none();
        let mut known: HashMap<&Print, Vec<bool>> = HashMap::new();
        for (prints, has_gap) in [(&memory.edits.read, false), (&memory.edits.with_gap, true)] {
            prints.iter().for_each(|print| known.entry(print).or_default().push(has_gap));
        }
        let is_same = whole == memory.edits.whole;
        let (mut paths, mut edits) = (BTreeSet::new(), Edits { whole, ..Edits::default() });
        let place =
            |file: &FileRow| Print::from(&Digest::of([file.path.as_str(), file.digest.as_str()]));
        let is_in_place =
            |file: &&FileRow| memory.placed.is_empty() || memory.placed.contains(&place(file));
        // Of two equal edits, the one that was there before is the known one.
        let (in_place, elsewhere): (Vec<_>, Vec<_>) = files.iter().partition(is_in_place);
        for file in in_place.iter().chain(&elsewhere) {
            let print = Print::from(&file.digest);
            let had_gap = known.get_mut(&print).and_then(Vec::pop).or(is_same.then_some(false));
            let has_gap = had_gap.filter(|_| !is_whole).unwrap_or_else(|| {
                paths.insert(file.path.clone());
                file.has_gap
            });
            if has_gap { &mut edits.with_gap } else { &mut edits.read }.push(print);
        }
        let has_lost_edits = known.values().any(|left| !left.is_empty());
        let renamed =
            &elsewhere.iter().map(|file| file.path.clone()).collect::<BTreeSet<_>>() - &paths;
        let placed = files.iter().map(place).collect();
        Self { paths: (!is_whole).then_some(paths), edits, placed, renamed, has_lost_edits }
    }

    pub fn contains(&self, path: &str) -> bool {
        self.paths.as_ref().is_none_or(|paths| paths.contains(path))
    }

    pub fn has_pieces(&self, files: &[FileRow]) -> bool {
        files.iter().any(|file| file.pieces > 0 && self.contains(&file.path))
    }
}

fn sorted(mut digests: Vec<&str>) -> Vec<&str> {
    digests.sort_unstable();
    digests
}
