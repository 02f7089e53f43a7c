//! What the second look is shown beyond the piece.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::analysis::Analysis;
use crate::finding::Side;
use crate::model::pieces::{Piece, Sign, aside};
use crate::model::prompts::{Room, estimate_tokens, harmless};

/// On each side of a line that is in no function.
const NEARBY_LINES: u32 = 10;
const MOST_LINES_A_DECLARATION: usize = 4;

/// The declarations that the line uses and the rest of its function, then the line and the claim.
pub fn claim(piece: &Piece<'_>, line: u32, problem: &str, has_twins: bool, room: Room) -> String {
    let source = piece.source;
    let shown = |line| aside(source.shown(Side::New, line));
    let is_in_piece =
        |line: &u32| piece.rows.iter().any(|row| row.line == *line && row.sign != Sign::Removed);

    let uses = source.tree().map(|tree| Analysis::new(tree).declarations_used(line));
    let declarations = uses.into_iter().flatten();
    let declarations = declarations.flat_map(|lines| lines.take(MOST_LINES_A_DECLARATION));
    let mut function: Vec<u32> = scope(piece, line).collect();
    function.retain(|&line| !shown(line).is_empty());
    if function.iter().all(is_in_piece) {
        function.clear();
    }
    // Where room is short, the head and the nearest lines matter most.
    let head = function.first().copied();
    function.sort_by_key(|&other| if Some(other) == head { 0 } else { other.abs_diff(line) });

    let (mut lines, mut tokens) = (BTreeSet::new(), 0);
    for line in declarations.filter(|line| !is_in_piece(line)).chain(function) {
        tokens += estimate_tokens(&shown(line));
        if tokens > room.second_look {
            break;
        }
        lines.insert(line);
    }

    let mut text = String::from(if lines.is_empty() { "" } else { "More of the new file:\n" });
    let mut previous = None;
    for line in lines {
        if previous.is_some_and(|last: u32| (last + 1..line).any(|at| !shown(at).is_empty())) {
            text.push_str("@@\n");
        }
        text.extend([&shown(line), "\n"]);
        previous = Some(line);
    }
    text.extend(["Line: ", shown(line).trim_start(), "\n"]);
    if has_twins && let Some(before) = (1..line).rev().map(shown).find(|text| !text.is_empty()) {
        text.extend(["It follows: ", before.trim_start(), "\n"]);
    }
    text + "Claim: " + problem
}

/// As many of the definitions that the line calls in other files as there is room for.
pub fn callees(piece: &Piece<'_>, line: u32, room: Room) -> String {
    let input = piece.source.input;
    let definitions = input.callees.map(|callees| callees(&input.file.path, line));
    let mut text = String::new();
    for definition in definitions.into_iter().flatten() {
        let longer = format!("{text}Called from the line: {}\n", harmless(definition.trim_end()));
        if estimate_tokens(&longer) <= room.callees {
            text = longer;
        }
    }
    text
}

/// The function around the line, or else its neighbourhood.
pub fn scope(piece: &Piece<'_>, line: u32) -> Range<u32> {
    let nearby = line.saturating_sub(NEARBY_LINES).max(1)..line + NEARBY_LINES + 1;
    piece.source.function_at(line).map_or(nearby, |function| function.lines.clone())
}
