//! Tells the faults that a change brought in from those that were there before.

use std::collections::HashMap;
use std::hash::Hash;

use super::report::Report;
use super::rule::Rule;
use crate::change::FileChange;
use crate::finding::Side;
use crate::syntax::Node;

/// Each old report accounts for one new report: on the same untouched line, else of the same code
/// (it was moved or indented), else in the same hunk (it was edited). An edited security fault is
/// reported again, since the edit may be what makes it reachable.
pub(super) fn only_new<'t>(
    file: &FileChange,
    rule: &Rule,
    mut now: Vec<Report<'t>>,
    before: &[Report<'t>],
) -> Vec<Report<'t>> {
    let mut before: Vec<_> = before.iter().filter_map(Report::node).collect();
    cancel(&mut now, &mut before, |side, node| {
        untouched_line(file, side, node.line()).map(|it| (it, node.shape()))
    });
    cancel(&mut now, &mut before, |_, node| Some(node.shape()));
    cancel(&mut now, &mut before, |side, node| {
        untouched_line(file, side, node.line()).filter(|_| !rule.is_security)
    });
    if !rule.is_security {
        cancel(&mut now, &mut before, |side, node| {
            file.hunk_at(side, node.line()).map(|hunk| hunk.new.start)
        });
    }
    now
}

/// Removes pairs of an old and a new report that have the same key.
fn cancel<'t, K: Eq + Hash>(
    now: &mut Vec<Report<'t>>,
    before: &mut Vec<Node<'t>>,
    key: impl Fn(Side, Node<'t>) -> Option<K>,
) {
    let mut waiting: HashMap<Option<K>, Vec<Node>> = HashMap::new();
    before.drain(..).for_each(|node| waiting.entry(key(Side::Old, node)).or_default().push(node));
    now.retain(|report| {
        let key = report.node().and_then(|node| key(Side::New, node));
        key.is_none() || waiting.get_mut(&key).and_then(Vec::pop).is_none()
    });
    before.extend(waiting.into_values().flatten());
    before.sort_by_key(|node| node.index());
}

/// The number that an unchanged line has in the old version.
fn untouched_line(file: &FileChange, side: Side, line: u32) -> Option<u32> {
    if file.is_changed(side, line) {
        return None;
    }
    let passed = file.hunks.partition_point(|hunk| hunk.lines(side).end <= line);
    let last = file.hunks[..passed].last();
    Some(last.map_or(line, |hunk| hunk.old.end + (line - hunk.lines(side).end)))
}
