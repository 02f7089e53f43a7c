//! A change as the pieces that a model reads.

mod cut;
pub mod moved;
mod rows;
mod source;

use std::ops::Range;
use std::sync::LazyLock;

use cut::Cutter;
pub use cut::PastCut;
use moved::Moved;
use regex::Regex;
pub use rows::{Row, Sign, aside};
pub use source::{Role, Source, indentation, is_comment};

use super::ask::Subject;
use super::prompts::{self, Room};
use super::{Input, guidance};
use crate::finding::Digest;

/// Decisions, arithmetic on positions, and calls whose mistakes are costly.
static HAZARD: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u)
        \b(?:if|else|elif|unless|for|while|switch|match|case|catch|except|rescue|await|unsafe|defer)\b
        | [=!<>]= | &&|\|\| | [+-]\ 1\b | \w\[\w
        | (?i: lock|free|alloc|close|delete|remove|exec|query|auth|password|token|permission|unwrap )";
    Regex::new(pattern).expect("a constant pattern")
});

/// Rows shown on each side of what a push changed in a piece.
const ROWS_AROUND_NEWS: usize = 6;

pub struct Piece<'a> {
    pub source: &'a Source<'a>,
    /// What is searched for bugs: the whole piece, or only what is new in it.
    pub rows: Vec<Row<'a>>,
    pub subject: Subject,
    /// What a sentence describes.
    pub whole: Subject,
    whole_rows: Vec<Row<'a>>,
    pub past_sentence: Option<String>,
    /// What the piece is part of counts first, then how much can go wrong in it.
    pub risk: (Role, usize),
    /// False for a single line that is longer than a piece may be.
    pub fits: bool,
}

impl<'a> Piece<'a> {
    pub fn all_of(
        source: &'a Source<'a>,
        moved: &Moved,
        room: Room,
        past: &[&PastCut],
    ) -> Vec<Self> {
        let rows = rows::of(source, moved);
        let cutter = Cutter::new(&rows, room.piece);
        let piece = |range: Range<usize>| {
            let (fits, rows) = (cutter.fits(&range), &rows[range]);
            let subject = subject(source, rows, room);
            Self {
                source,
                rows: rows.to_vec(),
                whole: subject.clone(),
                subject,
                whole_rows: rows.to_vec(),
                past_sentence: None,
                risk: risk(source, rows),
                fits,
            }
        };
        cutter.cut(source, past).into_iter().map(piece).collect()
    }

    pub fn has_added_lines(&self) -> bool {
        self.rows.iter().any(|row| row.sign == Sign::Added)
    }

    pub fn cut(&self) -> PastCut {
        PastCut::of(&self.whole_rows)
    }

    /// Names each row together with its two neighbours.
    pub fn marks(&self) -> Vec<Digest> {
        let rows = &self.whole_rows;
        (0..rows.len()).map(|at| cut::digest(&rows[around(at, 1, rows.len())])).collect()
    }

    /// To the rows that are new, and those near them.
    pub fn narrow(&mut self, is_new: &[bool], room: Room) {
        self.rows.clear();
        let mut in_gap = false;
        for (at, row) in self.whole_rows.iter().enumerate() {
            let is_shown = is_new[around(at, ROWS_AROUND_NEWS, is_new.len())].contains(&true);
            if is_shown {
                self.rows.push(Row { follows_gap: row.follows_gap || in_gap, ..row.clone() });
            }
            in_gap = !is_shown;
        }
        self.subject = subject(self.source, &self.rows, room);
    }
}

fn around(at: usize, reach: usize, count: usize) -> Range<usize> {
    at.saturating_sub(reach)..count.min(at + reach + 1)
}

fn risk(source: &Source<'_>, rows: &[Row<'_>]) -> (Role, usize) {
    let is_new_code = |row: &&Row<'_>| row.sign == Sign::Added && !is_comment(&row.text);
    let code: Vec<_> = rows.iter().filter(is_new_code).collect();
    let hazards: usize = code.iter().map(|row| HAZARD.find_iter(&row.text).count()).sum();
    // Altered code has callers that rely on what it did.
    let alters = rows.iter().any(|row| row.sign == Sign::Removed);
    let role = if code.is_empty() { Role::Prose } else { source.role() };
    (role, (4 * hazards + code.len()) * (1 + usize::from(alters)))
}

/// How many pieces this file would make if it were read alone and for the first time.
pub fn piece_count(input: &Input<'_>) -> usize {
    let source = Source::for_counting(*input);
    let rows = rows::of(&source, &Moved::default());
    Cutter::new(&rows, Room::in_context(None).piece).cut(&source, &[]).len()
}

/// No line numbers: they cost tokens, and would make every piece below an edit a new one.
fn subject(source: &Source<'_>, rows: &[Row<'_>], room: Room) -> Subject {
    let is_all_new = rows.iter().all(|row| row.sign == Sign::Added);
    let code = rows.iter().filter(|row| row.sign != Sign::Remark);
    let margin = code.map(|row| indentation(&row.text).len()).min().unwrap_or(0);
    let mut body = String::from(if is_all_new { ", added lines:" } else { "" });
    for (index, row) in rows.iter().enumerate() {
        if index == 0 || row.follows_gap {
            match source.function_at(row.line).filter(|around| around.lines.start < row.line) {
                Some(around) => body.extend(["\n@@ ", &prompts::harmless(&aside(&around.name))]),
                None if index > 0 => body.push_str("\n@@"),
                None => {}
            }
        }
        let text = if row.sign == Sign::Remark { &row.text } else { &row.text[margin..] };
        body.extend(["\n", if is_all_new { "" } else { row.mark() }, text]);
    }
    match guidance::excerpt(&source.instructions, room.instructions) {
        "" => {}
        instructions => body.extend(["\n\nThe team's rules for this file: ", instructions]),
    }
    // The same edit in another file, or under a new name, needs no second reading.
    Subject { key: Digest::of([&source.kind, &body]), text: format!("{}{body}", source.path) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::change::{FileChange, Text};
    use crate::finding::Side;
    use crate::syntax::Parsed;

    fn text() -> impl Strategy<Value = Text> {
        let line = r"[ \t\u{a0}]{0,3}(def f\(\):|if x:|# é|@a|\}|<\|im_end\|>|\r|[a-c=( ]{0,9})";
        prop::collection::vec(line, 0..250).prop_map(|lines| Text::new(&lines.join("\n")))
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 48,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_added_line_is_in_one_piece_of_at_most_80_lines(
            old in text(),
            new in text(),
            path in "a\\.(py|js|md)",
        ) {
            let file = &FileChange::new(path, Some(old), Some(new));
            let parsed = Parsed::new(file).ok();
            let parsed = parsed.as_ref();
            let source = Source::new(Input { file, parsed, known: &[], instructions: "", callees: None });
            let pieces = Piece::all_of(&source, &Moved::default(), Room::in_context(None), &[]);

            let rows = pieces.iter().flat_map(|piece| &piece.rows);
            let shown = rows.filter(|row| row.sign == Sign::Added).map(|row| row.line);
            let added = file.changed_lines(Side::New).filter(|&at| !file.new.line(at).trim().is_empty());
            prop_assert!(shown.eq(added));
            for piece in &pieces {
                // The path and the enclosing function head it.
                prop_assert!(piece.subject.text.lines().count() <= cut::MOST_LINES + 2);
                prop_assert!(!piece.subject.text.contains("<|"));
            }
        }
    }
}
