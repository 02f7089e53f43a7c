//! Where one piece ends and the next begins.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::rows::{Row, Sign};
use super::source::{Source, indentation, is_comment};
use crate::finding::Digest;
use crate::model::prompts::estimate_tokens;
use crate::syntax::Tree;

pub const MOST_LINES: usize = 80;

/// A piece that an earlier review cut. Cutting there again keeps its answers valid, where one
/// inserted line would otherwise shift every later cut.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PastCut {
    first_row: Digest,
    rows: usize,
    all_rows: Digest,
}

impl PastCut {
    pub fn of(rows: &[Row<'_>]) -> Self {
        Self { first_row: digest(&rows[..1]), rows: rows.len(), all_rows: digest(rows) }
    }
}

pub fn digest(rows: &[Row<'_>]) -> Digest {
    Digest::of(rows.iter().flat_map(|row| [row.mark(), &row.text]))
}

/// How good a place the start of a row is for a cut; the least is the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Seam {
    BetweenFunctions,
    /// Enclosed by this many statements and definitions.
    Statement(u32),
    /// Without a tree, layout is the only guide.
    Line {
        indentation: usize,
        follows_code: bool,
    },
    /// Parts a comment from its code, or removed lines from what replaces them.
    Tear,
}

pub struct Cutter<'a> {
    rows: &'a [Row<'a>],
    /// For each row, and one past the last, the tokens before it.
    tokens_before: Vec<usize>,
    most_tokens: usize,
}

impl<'a> Cutter<'a> {
    pub fn new(rows: &'a [Row<'a>], most_tokens: usize) -> Self {
        let mut tokens_before = vec![0];
        for (index, row) in rows.iter().enumerate() {
            tokens_before.push(tokens_before[index] + estimate_tokens(&row.text) + 1);
        }
        Self { rows, tokens_before, most_tokens }
    }

    pub fn fits(&self, rows: &Range<usize>) -> bool {
        let gaps =
            self.rows[rows.clone()].iter().skip(1).take(MOST_LINES).filter(|r| r.follows_gap);
        rows.len() + gaps.count() <= MOST_LINES
            && self.tokens_before[rows.end] - self.tokens_before[rows.start] <= self.most_tokens
    }

    /// Only pieces with an added line: a comment can sit on no other.
    pub fn cut(&self, source: &Source<'_>, past: &[&PastCut]) -> Vec<Range<usize>> {
        let all = 0..self.rows.len();
        let mut pieces = Vec::new();
        if self.fits(&all) {
            pieces.push(all);
        } else {
            let seams = seams(source, self.rows);
            let mut start = 0;
            for kept in self.still_there(past) {
                self.cut_anew(start..kept.start, &seams, &mut pieces);
                start = kept.end;
                pieces.push(kept);
            }
            self.cut_anew(start..all.end, &seams, &mut pieces);
        }
        pieces.retain(|piece| self.rows[piece.clone()].iter().any(|row| row.sign == Sign::Added));
        pieces
    }

    fn still_there(&self, past: &[&PastCut]) -> Vec<Range<usize>> {
        let mut by_first_row: HashMap<_, Vec<_>> = HashMap::new();
        past.iter().for_each(|cut| by_first_row.entry(&cut.first_row).or_default().push(cut));
        let (mut found, mut start) = (Vec::new(), 0);
        while !past.is_empty() && start < self.rows.len() {
            let cuts = by_first_row.get(&digest(&self.rows[start..=start]));
            let same = cuts.into_iter().flatten().find_map(|cut| {
                let rows = start..start + cut.rows;
                let is_same = digest(self.rows.get(rows.clone())?) == cut.all_rows;
                (is_same && self.fits(&rows)).then_some(rows)
            });
            start = same.as_ref().map_or(start + 1, |rows| rows.end);
            found.extend(same);
        }
        found
    }

    /// Each piece ends at the best seam in the second half of what would fit.
    fn cut_anew(&self, mut rest: Range<usize>, seams: &[Seam], pieces: &mut Vec<Range<usize>>) {
        while !rest.is_empty() {
            let start = rest.start;
            let ends = (start + 1..=rest.end).take_while(|&end| self.fits(&(start..end)));
            let mut end = ends.last().unwrap_or(start + 1);
            if end < rest.end {
                let second_half = start + (end - start).div_ceil(2)..=end;
                end = second_half.rev().min_by_key(|&end| seams[end]).unwrap_or(end);
            }
            pieces.push(start..end);
            rest.start = end;
        }
    }
}

fn seams(source: &Source<'_>, rows: &[Row<'_>]) -> Vec<Seam> {
    let boundaries = source.tree().map(Tree::boundaries).unwrap_or_default();
    let depths: HashMap<_, _> = boundaries.iter().map(|at| (at.line, at.depth)).collect();
    let seam = |row: &Row<'_>| match depths.get(&row.line) {
        Some(&depth) => Seam::Statement(depth),
        None => Seam::Line {
            indentation: indentation(source.new.line(row.line)).len(),
            follows_code: !source.new.line(row.line - 1).trim().is_empty(),
        },
    };
    let mut seams: Vec<Seam> = rows.iter().map(seam).collect();
    for (index, pair) in rows.windows(2).enumerate().rev() {
        let (row, next) = (&pair[0], &pair[1]);
        if next.follows_gap {
            let function = source.function_at(next.line);
            let is_within = function.is_some() && function == source.function_at(row.line);
            seams[index + 1] = if is_within { Seam::Statement(1) } else { Seam::BetweenFunctions };
        } else if row.sign != Sign::Added || leads_in(&row.text) {
            seams[index] = seams[index].min(std::mem::replace(&mut seams[index + 1], Seam::Tear));
        }
    }
    seams
}

fn leads_in(line: &str) -> bool {
    is_comment(line) || ["@", "#["].iter().any(|mark| line.trim_start().starts_with(mark))
}
