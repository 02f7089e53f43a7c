//! What a check may know beyond its own file: the commits before the change, and the rest of it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::change::{FileChange, Hunk, Text};

pub trait History {
    /// The newest bug fix to this file on the base side whose edits are `wanted`.
    fn find_fix(&self, file: &FileChange, wanted: &dyn Fn(&[Edit]) -> bool) -> Option<PastFix>;

    /// The messages of the commits under review.
    fn messages(&self) -> Vec<String>;

    /// Whether the change itself says that it fixes a bug.
    fn is_fix(&self) -> bool {
        false
    }

    /// Whether the change adds this line to another file than `path`.
    fn adds_elsewhere(&self, path: &str, line: LineId) -> bool;

    /// Whether the change removes this line from another file than `path`.
    fn removes_elsewhere(&self, _path: &str, _line: LineId) -> bool {
        false
    }

    /// Whether the change adds or removes a line with this name in other code than `path`.
    fn edits_elsewhere(&self, _path: &str, _name: &str) -> bool {
        false
    }
}

/// An earlier commit whose message says that it fixes a bug, as it changed one file.
pub struct PastFix {
    pub commit: String,
    pub subject: String,
    pub edits: Vec<Edit>,
    /// It changed no other code.
    pub is_confined: bool,
}

/// The identifiers and numbers on a line.
pub fn names_on(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|name| !name.is_empty())
}

/// Names a line of code whatever its spacing, so that no code need be stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LineId(u32);

impl LineId {
    /// Nothing for a comment, an import, or a line that only opens or closes a block.
    pub fn of(line: &str) -> Option<Self> {
        const COMMENTS: &[&str] = &["//", "/*", "* ", "*/", "# ", "##", "<!--"];
        const IMPORTS: &[&str] = &["import ", "from ", "use ", "using ", "require ", "#include"];
        let line = without_remark(line).trim();
        let is_aside = COMMENTS.iter().chain(IMPORTS).any(|start| line.starts_with(start));
        let words = line.trim_matches(|c: char| !c.is_alphanumeric());
        // Go lists its imports as bare strings.
        let is_listed_import = line.starts_with('"') && line.ends_with('"') && !line.contains(' ');
        if is_aside
            || is_listed_import
            || line.contains(" = require(")
            || ["", "end", "fi", "done", "esac", "else"].contains(&words)
        {
            return None;
        }
        // In a string a space means something.
        let space = if line.contains(['"', '\'']) { " " } else { "" };
        let hash = Sha256::digest(line.split_whitespace().collect::<Vec<_>>().join(space));
        Some(Self(u32::from_le_bytes([hash[0], hash[1], hash[2], hash[3]])))
    }
}

/// Cuts off a comment at the end, unless a quote follows its mark and so may close a string.
fn without_remark(line: &str) -> &str {
    let cut = |mark| line.rsplit_once(mark).filter(|(_, rest)| !rest.contains(['"', '\'', '`']));
    let python = cut("  # ").map(|(code, _)| code);
    python.or_else(|| line.get(..=cut("; // ")?.0.len())).unwrap_or(line)
}

/// What one hunk does to the code, leaving out lines that it only indents anew.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Edit {
    pub removed: Vec<LineId>,
    pub added: Vec<LineId>,
    /// The nearest lines of code on both sides, and those that it keeps.
    pub around: Vec<LineId>,
}

impl Edit {
    const NEIGHBOURS: usize = 2;
    const FARTHEST_NEIGHBOUR: usize = 30;

    pub fn of(file: &FileChange, hunk: &Hunk) -> Option<Self> {
        let before = (1..hunk.new.start).rev().take(Self::FARTHEST_NEIGHBOUR);
        let after = (hunk.new.end..).take(Self::FARTHEST_NEIGHBOUR);
        let (old, new): (Vec<_>, Vec<_>) = (
            ids(&file.old, hunk.old.clone()).collect(),
            ids(&file.new, hunk.new.clone()).collect(),
        );
        let (removed, added) = (without(&old, &new), without(&new, &old));
        let neighbours = ids(&file.new, before)
            .take(Self::NEIGHBOURS)
            .chain(ids(&file.new, after).take(Self::NEIGHBOURS));
        let is_empty = removed.is_empty() && added.is_empty();
        (!is_empty).then(|| Self {
            around: neighbours.chain(without(&new, &added)).collect(),
            removed,
            added,
        })
    }

    pub fn all(file: &FileChange) -> Vec<Self> {
        file.hunks.iter().filter_map(|hunk| Self::of(file, hunk)).collect()
    }

    pub fn size(&self) -> usize {
        self.removed.len() + self.added.len()
    }
}

fn ids(text: &Text, lines: impl Iterator<Item = u32>) -> impl Iterator<Item = LineId> {
    lines.filter_map(|line| LineId::of(text.line(line)))
}

/// Each line of `others` cancels one of `lines`.
pub(super) fn without(lines: &[LineId], others: &[LineId]) -> Vec<LineId> {
    let mut left = HashMap::<LineId, isize>::new();
    others.iter().for_each(|id| *left.entry(*id).or_default() += 1);
    let is_spare = |id: &LineId| {
        let count = left.entry(*id).or_default();
        *count -= 1;
        *count < 0
    };
    lines.iter().copied().filter(is_spare).collect()
}

pub struct NoHistory;

impl History for NoHistory {
    fn find_fix(&self, _file: &FileChange, _wanted: &dyn Fn(&[Edit]) -> bool) -> Option<PastFix> {
        None
    }

    fn messages(&self) -> Vec<String> {
        Vec::new()
    }

    fn adds_elsewhere(&self, _path: &str, _line: LineId) -> bool {
        false
    }
}

/// A history of one commit, which is a fix.
#[cfg(test)]
pub struct OneFix(Vec<Edit>);

#[cfg(test)]
impl OneFix {
    pub fn new(before_fix: &str, after_fix: &str) -> Self {
        let [old, new] = [before_fix, after_fix].map(|text| Some(Text::new(text)));
        Self(Edit::all(&FileChange::new("", old, new)))
    }
}

#[cfg(test)]
impl History for OneFix {
    fn find_fix(&self, _file: &FileChange, wanted: &dyn Fn(&[Edit]) -> bool) -> Option<PastFix> {
        let (commit, subject) = ("0123456789".repeat(4), "Fix a crash".to_owned());
        wanted(&self.0).then(|| PastFix {
            commit,
            subject,
            edits: self.0.clone(),
            is_confined: true,
        })
    }

    fn messages(&self) -> Vec<String> {
        Vec::new()
    }

    fn adds_elsewhere(&self, _path: &str, _line: LineId) -> bool {
        false
    }
}
