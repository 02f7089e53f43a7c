//! The built-in pairs, and pairs made from a repository's own fixes.
//!
//! In the two text files a pair starts with `## path | kind | what goes wrong`. Each line after it
//! has a mark: space for unchanged, `-` removed, `+` added, `!` the bug and `=` its correction.

use crate::change::{FileChange, Text};
use crate::finding::Side;

pub struct Pair {
    pub buggy: FileChange,
    pub corrected: FileChange,
    /// In the new version of `buggy`.
    pub bug_lines: Vec<u32>,
}

/// The sets share no pair, so that the threshold is not judged on what it was fitted to.
#[derive(Clone, Copy)]
pub enum PairSet {
    Calibration,
    Evaluation,
}

impl PairSet {
    pub fn text(self) -> &'static str {
        match self {
            Self::Calibration => include_str!("calibration.txt"),
            Self::Evaluation => include_str!("evaluation.txt"),
        }
    }

    pub fn pairs(self) -> Vec<Pair> {
        self.text().split("\n## ").skip(1).map(Pair::parse).collect()
    }
}

impl Pair {
    /// Undoing the fix puts the bug back; the fix itself is the change without a bug. A fix that
    /// only adds or only removes lines gives none, since a comment needs an added line.
    pub fn from_fix(fix: FileChange) -> Option<Self> {
        let buggy = FileChange::new(&fix.path, Some(fix.new.clone()), Some(fix.old.clone()));
        let bug_lines: Vec<u32> = buggy.changed_lines(Side::New).collect();
        let adds = fix.changed_lines(Side::New).next().is_some();
        (adds && !bug_lines.is_empty()).then_some(Self { buggy, corrected: fix, bug_lines })
    }

    fn parse(text: &str) -> Self {
        let path = text.split(' ').next().unwrap_or_default();
        let marked = |marks: &'static str| {
            let lines = text.lines().skip(1).filter_map(|line| line.split_at_checked(1));
            lines.filter(move |(mark, _)| marks.contains(mark))
        };
        let version = |marks| {
            let text: String = marked(marks).flat_map(|(_, line)| [line, "\n"]).collect();
            (!text.is_empty()).then(|| Text::new(&text))
        };
        let bugs = (1..).zip(marked(" +!")).filter(|(_, (mark, _))| *mark == "!");
        Self {
            buggy: FileChange::new(path, version(" -"), version(" +!")),
            corrected: FileChange::new(path, version(" -"), version(" +=")),
            bug_lines: bugs.map(|(line, _)| line).collect(),
        }
    }
}
