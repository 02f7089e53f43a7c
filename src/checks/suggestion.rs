//! From a rule's edits to a whole line that is known to parse.

use std::collections::HashMap;
use std::ops::Range;

use crate::change::Text;
use crate::finding::Finding;
use crate::syntax::Tree;

pub(super) type Edit = (Range<usize>, String);

/// Each costs a parse of the file, and is needed only after the suggestions failed together.
const MOST_TRIED_ALONE: usize = 8;

/// The one line on which all edits lie.
pub(super) fn line_of(text: &Text, edits: &[Edit]) -> Option<u32> {
    let line = text.line_at(edits.first()?.0.start);
    let bytes = text.line_range(line);
    let fits = |(span, new): &Edit| {
        bytes.start <= span.start && span.end <= bytes.end && !new.contains('\n')
    };
    edits.iter().all(fits).then_some(line)
}

/// None without edits, or when two of them overlap.
pub(super) fn apply(text: &Text, line: u32, mut edits: Vec<Edit>) -> Option<String> {
    edits.first()?;
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    edits.dedup();
    let Range { start: mut done, end } = text.line_range(line);
    let mut fixed = String::new();
    for (span, replacement) in edits {
        fixed.extend([text.as_str().get(done..span.start)?, &replacement]);
        done = span.end;
    }
    Some(fixed + text.as_str().get(done..end)?)
}

/// Whether an edit to this line brought no parse error. Where the parser was already lost on that
/// line, nobody can tell.
pub(super) fn parses_as_well(after: &Tree, before: &Tree, line: u32) -> bool {
    let bytes = after.text().line_range(line);
    after.errors().len() <= before.errors().len()
        && !after.errors().any(|error| error.start <= bytes.end && bytes.start <= error.end)
}

pub(super) fn withhold_broken(tree: &Tree, findings: &mut [Finding]) {
    let mut lines = HashMap::new();
    let is_first_on_line: Vec<bool> = findings
        .iter()
        .map(|it| {
            it.suggestion
                .as_deref()
                .is_some_and(|fixed| *lines.entry(it.line).or_insert(fixed) == fixed)
        })
        .collect();
    if lines.is_empty() {
        return;
    }
    let line = |number| lines.get(&number).copied().unwrap_or(tree.text().line(number));
    let together: String =
        (1..=tree.text().line_count()).flat_map(|number| [line(number), "\n"]).collect();
    let all_parse =
        tree.reparse(Text::new(&together)).is_ok_and(|it| it.errors().len() <= tree.errors().len());
    let untested = findings
        .iter_mut()
        .zip(is_first_on_line)
        .filter(|(it, first)| it.suggestion.is_some() && !(all_parse && *first));
    for (tried, (finding, _)) in untested.enumerate() {
        let line = finding.line;
        finding.suggestion.take_if(|fixed| {
            let alone = || tree.reparse(tree.text().with_line(line, fixed));
            tried >= MOST_TRIED_ALONE
                || !alone().is_ok_and(|after| parses_as_well(&after, tree, line))
        });
    }
}
