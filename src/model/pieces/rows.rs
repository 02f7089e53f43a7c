//! The lines of a file's diff that are worth a model's time.

use std::borrow::Cow;
use std::ops::Range;

use super::moved::Moved;
use super::source::{Role, Source};
use crate::change::Hunk;
use crate::finding::Side;

/// Unchanged lines this near to an addition are shown, blank ones counting. A suspected bug gets its
/// whole function later.
const LINES_AROUND: u32 = 1;
const LINES_BEFORE_LOGIC: u32 = 2;
/// Removed lines shown beyond the number that the hunk adds.
const SPARE_REMOVED: usize = 3;
/// In characters, for lines that are there only to explain the added ones.
const LONGEST_ASIDE: usize = 160;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Added,
    Removed,
    Kept,
    /// Our own words, in place of lines left out.
    Remark,
}

#[derive(Debug, Clone)]
pub struct Row<'a> {
    pub sign: Sign,
    /// In the new version; for a removed line, where it was.
    pub line: u32,
    pub text: Cow<'a, str>,
    /// Unchanged code was left out before this row.
    pub follows_gap: bool,
}

impl Row<'_> {
    pub fn mark(&self) -> &'static str {
        match self.sign {
            Sign::Added => "+",
            Sign::Removed => "-",
            Sign::Kept => " ",
            Sign::Remark => "",
        }
    }
}

pub fn of<'a>(source: &'a Source<'_>, moved: &Moved) -> Vec<Row<'a>> {
    let lines_before = if source.role() == Role::Logic { LINES_BEFORE_LOGIC } else { LINES_AROUND };
    let mut rows = Rows { source, moved, lines_before, rows: Vec::new(), next: 1, in_gap: false };
    let hunks = &source.input.file.hunks;
    for (index, hunk) in hunks.iter().enumerate() {
        let end = hunks.get(index + 1).map_or(source.new.line_count() + 1, |next| next.new.start);
        rows.add_hunk(hunk, end);
    }
    rows.rows
}

struct Rows<'a, 'b> {
    source: &'a Source<'a>,
    moved: &'b Moved,
    lines_before: u32,
    rows: Vec<Row<'a>>,
    /// The first line of the new version that has not been passed.
    next: u32,
    in_gap: bool,
}

impl<'a> Rows<'a, '_> {
    /// Unchanged lines follow the hunk up to `end`.
    fn add_hunk(&mut self, hunk: &Hunk, end: u32) {
        let added: Vec<u32> = self.code(Side::New, hunk.new.clone()).collect();
        let wanted = |count| if added.is_empty() { 0 } else { count };

        let start = hunk.new.start.saturating_sub(wanted(self.lines_before)).max(self.next);
        self.in_gap |= self.code(Side::New, self.next..start).next().is_some();
        self.add_kept(start..hunk.new.start);
        self.add_removed(hunk, &added);
        self.add_added(&added);
        self.next = end.min(hunk.new.end + wanted(LINES_AROUND));
        self.add_kept(hunk.new.end..self.next);
    }

    fn add_removed(&mut self, hunk: &Hunk, added: &[u32]) {
        let removed = self.code(Side::Old, hunk.old.clone());
        let removed: Vec<u32> = removed.filter(|line| !self.moved.old.contains(line)).collect();
        let mut shown = added.len() + SPARE_REMOVED;
        // A remark costs as much as a line.
        if removed.len() <= shown + 1 {
            shown = removed.len();
        }
        for &line in &removed[..shown] {
            self.add(Sign::Removed, hunk.new.start, aside(self.source.shown(Side::Old, line)));
        }
        if shown < removed.len() {
            let remark = format!("({} more removed)", removed.len() - shown);
            self.add(Sign::Remark, hunk.new.start, remark.into());
        }
    }

    /// Of moved code only the ends are shown, where it meets its new neighbours.
    fn add_added(&mut self, added: &[u32]) {
        let (source, moved) = (self.source, &self.moved.new);
        let text = |line| Cow::from(source.shown(Side::New, line));
        for run in added.chunk_by(|a, b| moved.contains(a) == moved.contains(b)) {
            match *run {
                [first, second, .., last] if moved.contains(&first) => {
                    self.add(Sign::Added, first, text(first));
                    self.add(Sign::Remark, second, "(moved here unchanged)".into());
                    self.add(Sign::Added, last, text(last));
                }
                _ => run.iter().for_each(|&line| self.add(Sign::Added, line, text(line))),
            }
        }
    }

    fn add_kept(&mut self, lines: Range<u32>) {
        for line in self.code(Side::New, lines) {
            self.add(Sign::Kept, line, aside(self.source.shown(Side::New, line)));
        }
    }

    fn add(&mut self, sign: Sign, line: u32, text: Cow<'a, str>) {
        self.rows.push(Row { sign, line, text, follows_gap: std::mem::take(&mut self.in_gap) });
    }

    /// Those of the lines that are not blank.
    fn code(&self, side: Side, lines: Range<u32>) -> impl Iterator<Item = u32> + use<'a> {
        let source = self.source;
        lines.filter(move |&line| !source.shown(side, line).is_empty())
    }
}

pub fn aside(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(LONGEST_ASIDE) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}
