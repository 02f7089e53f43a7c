//! The definitions that a change's added lines call, for the model's second look.

use std::collections::BTreeMap;

use super::resolve::Resolver;
use super::sides::{Changed, Surroundings, Trees, compare};
use super::view::{Symbol, View};
use crate::change::Change;
use crate::finding::Side;

const MOST_LINES: usize = 12;
const MOST_A_LINE: usize = 3;

/// By added line: masked excerpts, each under its `path:line`.
type ByLine = BTreeMap<u32, Vec<String>>;

/// By the path of the changed file. The model can do without, so trouble gives none.
pub fn callees(
    change: &Change,
    trees: Trees<'_>,
    around: &Surroundings<'_>,
) -> BTreeMap<String, ByLine> {
    let found = compare(change, trees, around, |sides| {
        let resolver = Resolver::new(&sides.after);
        sides
            .changed
            .iter()
            .map(|changed| (changed.file.path.clone(), in_file(changed, &resolver)))
            .collect()
    });
    let found =
        found.inspect_err(|error| tracing::warn!("the model gets no definitions: {error:#}"));
    found.ok().flatten().map(|(found, _)| found).unwrap_or_default()
}

fn in_file(changed: &Changed<'_>, resolver: &Resolver<'_, '_>) -> ByLine {
    let (mut by_line, Some(unit)) = (ByLine::new(), &changed.new) else { return ByLine::new() };
    for call in unit
        .facts
        .uses
        .iter()
        .filter(|it| it.call.is_some() && changed.file.is_changed(Side::New, it.line))
    {
        let Some(callees) = resolver.callees(&resolver.used(unit, call), unit) else { continue };
        for excerpt in callees.symbols().iter().filter_map(|it| excerpt(resolver.view, it)) {
            let known = by_line.entry(call.line).or_default();
            if known.len() < MOST_A_LINE && !known.contains(&excerpt) {
                known.push(excerpt);
            }
        }
    }
    by_line
}

fn excerpt(view: &View<'_>, symbol: &Symbol) -> Option<String> {
    let text = view.text(&symbol.unit.path)?;
    let lines = symbol.lines().take(MOST_LINES).map(|line| text.line(line));
    Some(format!("{}:{}\n{}", symbol.unit.path, symbol.line, lines.collect::<Vec<_>>().join("\n")))
}
