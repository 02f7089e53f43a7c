//! The parts of a change that a model is shown with a question.

use std::cmp::Reverse;
use std::ops::Range;

use super::answer::Focus;
use crate::ask::Excerpt;
use crate::change::{Change, FileChange, Hunk};
use crate::config::policy::Globs;
use crate::finding::Side;
use crate::report::clipped;
use crate::secrets::MaskedFile;

/// As many as the forge's diff shows to every reader of the pull request.
const CONTEXT: u32 = 3;
/// Around a thread's line, where whole files may be shown.
const WIDE_CONTEXT: u32 = 15;
const MOST_LINES: u32 = 30;
const LONGEST_LINE: usize = 200;
/// More than any prompt has room for.
const MOST_EXCERPTS: usize = 200;

/// The thread's line first, and then those with most of the question's words.
pub fn of_change(
    change: &Change,
    deny: &Globs,
    question: &str,
    focus: Option<&Focus>,
    may_read_all: bool,
) -> Vec<Excerpt> {
    let question = question.to_lowercase();
    let words = question.split(|c: char| !c.is_alphanumeric() && c != '_');
    let words: Vec<_> = words.filter(|word| word.len() > 3).collect();
    let mut ranked = Vec::new();
    for entry in &change.entries {
        let (file, focus) = (&entry.file, focus.filter(|focus| focus.path == entry.file.path));
        let is_denied = file.paths().any(|path| deny.matches(path));
        if is_denied || entry.skip.is_some() && focus.is_none() {
            continue;
        }
        let cutter = Cutter { file, masked: MaskedFile::new(file) };
        let around = focus.and_then(|focus| cutter.around(focus, may_read_all));
        ranked.extend(around.clone().map(|lines| (usize::MAX, cutter.excerpt(lines))));
        let is_shown = |lines: &Range<u32>| {
            around.as_ref().is_some_and(|it| it.start <= lines.start && lines.end <= it.end)
        };
        for lines in file
            .hunks
            .iter()
            .flat_map(|hunk| parts(cutter.visible(hunk)))
            .filter(|it| !is_shown(it))
        {
            let excerpt = cutter.excerpt(lines);
            let text = format!("{}\n{}", excerpt.path, excerpt.lines.join("\n")).to_lowercase();
            ranked.push((words.iter().filter(|word| text.contains(*word)).count(), excerpt));
        }
        ranked.sort_by_key(|(rank, _)| Reverse(*rank));
        ranked.truncate(MOST_EXCERPTS);
    }
    ranked.into_iter().map(|(_, excerpt)| excerpt).collect()
}

fn parts(lines: Range<u32>) -> impl Iterator<Item = Range<u32>> {
    lines
        .clone()
        .step_by(MOST_LINES as usize)
        .map(move |start| start..lines.end.min(start + MOST_LINES))
}

struct Cutter<'a> {
    file: &'a FileChange,
    masked: MaskedFile<'a>,
}

impl Cutter<'_> {
    fn visible(&self, hunk: &Hunk) -> Range<u32> {
        self.within_file(hunk.new.start.saturating_sub(CONTEXT)..hunk.new.end + CONTEXT)
    }

    /// A file that has no line left still has a first one to show the removed ones at.
    fn within_file(&self, lines: Range<u32>) -> Range<u32> {
        lines.start.max(1)..lines.end.min(self.file.new.line_count().max(1) + 1)
    }

    fn around(&self, focus: &Focus, may_read_all: bool) -> Option<Range<u32>> {
        let line = match focus.side {
            Side::New => focus.line,
            Side::Old => {
                self.file.hunk_at(Side::Old, focus.line)?.new.start.saturating_sub(1).max(1)
            }
        };
        let wide =
            self.within_file(line.saturating_sub(WIDE_CONTEXT)..line.saturating_add(WIDE_CONTEXT));
        if may_read_all {
            return Some(wide).filter(|wide| !wide.is_empty());
        }
        let visible =
            self.file.hunks.iter().map(|hunk| self.visible(hunk)).find(|it| it.contains(&line))?;
        Some(visible.start.max(wide.start)..visible.end.min(wide.end))
    }

    /// Removed lines have no number, and follow the line that stood before them.
    fn excerpt(&self, lines: Range<u32>) -> Excerpt {
        let shown = |side, line| clipped(&self.masked.line(side, line), LONGEST_LINE);
        let place = |hunk: &Hunk| hunk.new.start.saturating_sub(1).max(1);
        let line = |number| {
            let sign = if self.file.is_changed(Side::New, number) { '+' } else { ' ' };
            let hunks =
                &self.file.hunks[self.file.hunks.partition_point(|hunk| place(hunk) < number)..];
            let removed = hunks
                .iter()
                .take_while(|hunk| place(hunk) == number)
                .flat_map(|hunk| hunk.old.clone());
            let removed = removed
                .take(MOST_LINES as usize)
                .map(|old| format!("\n-{}", shown(Side::Old, old)));
            format!("{sign}{}{}", shown(Side::New, number), removed.collect::<String>())
        };
        Excerpt {
            repository: None,
            path: self.file.path.clone(),
            first_line: lines.start,
            lines: lines.map(line).collect(),
        }
    }
}
