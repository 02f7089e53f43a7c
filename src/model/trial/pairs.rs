//! The built-in pairs, and pairs made from a repository's own fixes.
//!
//! In the two text files a pair starts with `## path | kind | what goes wrong`. Each line after it
//! has a mark: space for unchanged, `-` removed, `+` added, `!` the bug and `=` its correction.

use crate::change::{self, Change, FileChange, Text};
use crate::checks;
use crate::finding::Side;
use crate::model::pieces::is_comment;
use crate::syntax::Parsed;

const MOST_LINES_A_FIX: usize = 10;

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
    /// Undoing the fix puts the bug back; the fix itself is the change without a bug. It must be
    /// a few lines of one source file, and both add and remove, since a comment needs an added line.
    pub fn from_fix(change: Change) -> Option<Self> {
        let files = change.entries.into_iter().filter(|entry| entry.skip.is_none());
        let is_source = |file: &FileChange| {
            !checks::is_test_path(&file.path)
                && !change::is_documentation(&file.path)
                && Parsed::new(file).is_ok()
        };
        let sources: Vec<_> = files.map(|entry| entry.file).filter(is_source).take(2).collect();
        let [fix] = <[FileChange; 1]>::try_from(sources).ok()?;
        let is_small = |side| {
            let is_code = |&line: &u32| !is_comment(fix.text(side).line(line));
            (1..=MOST_LINES_A_FIX).contains(&fix.changed_lines(side).filter(is_code).count())
        };
        if !is_small(Side::Old) || !is_small(Side::New) {
            return None;
        }
        let buggy = FileChange::new(&fix.path, Some(fix.new.clone()), Some(fix.old.clone()));
        let bug_lines: Vec<u32> = buggy.changed_lines(Side::New).collect();
        Some(Self { buggy, corrected: fix, bug_lines })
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
