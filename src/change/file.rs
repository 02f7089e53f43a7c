use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, InternedInput};
use serde::{Deserialize, Serialize};

use super::Text;
use crate::finding::{Digest, Side};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
}

/// Lines `old` gave way to lines `new`, without context. One of the two may be empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<u32>,
    pub new: Range<u32>,
}

impl Hunk {
    pub fn lines(&self, side: Side) -> &Range<u32> {
        match side {
            Side::New => &self.new,
            Side::Old => &self.old,
        }
    }
}

/// Both versions of one file and the lines in which they differ.
#[derive(Debug, Clone)]
pub struct FileChange {
    pub path: String,
    pub renamed_from: Option<String>,
    pub kind: ChangeKind,
    /// Empty for an added file.
    pub old: Text,
    /// Empty for a deleted file.
    pub new: Text,
    pub hunks: Vec<Hunk>,
}

impl FileChange {
    pub fn new(path: impl Into<String>, old: Option<Text>, new: Option<Text>) -> Self {
        let kind = match (&old, &new) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        };
        let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
        let hunks = hunks(&old, &new);
        Self { path: path.into(), renamed_from: None, kind, old, new, hunks }
    }

    /// Its path, and the one that it had before a rename.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        [self.path.as_str()].into_iter().chain(self.renamed_from.as_deref())
    }

    pub fn text(&self, side: Side) -> &Text {
        match side {
            Side::New => &self.new,
            Side::Old => &self.old,
        }
    }

    /// The added lines, or on the old side the removed ones.
    pub fn changed_lines(&self, side: Side) -> impl Iterator<Item = u32> + '_ {
        self.hunks.iter().flat_map(move |hunk| hunk.lines(side).clone())
    }

    pub fn is_changed(&self, side: Side, line: u32) -> bool {
        self.hunk_at(side, line).is_some()
    }

    pub fn hunk_at(&self, side: Side, line: u32) -> Option<&Hunk> {
        let index = self.hunks.partition_point(|hunk| hunk.lines(side).end <= line);
        self.hunks.get(index).filter(|hunk| hunk.lines(side).contains(&line))
    }

    /// Names what was added and removed, wherever in the file and under whatever file name.
    pub fn digest(&self) -> Digest {
        let lines = |side, sign| {
            self.changed_lines(side).flat_map(move |line| [sign, self.text(side).line(line)])
        };
        Digest::of(lines(Side::Old, "-").chain(lines(Side::New, "+")))
    }
}

/// Git's algorithm and heuristics, so that the lines agree with the diff that the forge shows.
fn hunks(old: &Text, new: &Text) -> Vec<Hunk> {
    let input = InternedInput::new(old.as_str(), new.as_str());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let from_one = |lines: Range<u32>| lines.start + 1..lines.end + 1;
    diff.hunks()
        .map(|hunk| Hunk { old: from_one(hunk.before), new: from_one(hunk.after) })
        .collect()
}
