//! Tells the faults that a change brought in from those that were there before.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::report::{Place, Report};
use super::rule::Rule;
use super::{History, LineId};
use crate::change::FileChange;
use crate::finding::Side;

/// Where a report points, and a digest of the code there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fault {
    line: u32,
    code: u64,
}

impl Fault {
    fn of(report: &Report, file: &FileChange, side: Side) -> Self {
        match report.at {
            Place::Node(node) => Self { line: node.line(), code: node.shape() },
            Place::Line(_, line) => {
                let text = file.text(side).line(line).trim();
                Self { line, code: BuildHasherDefault::<DefaultHasher>::new().hash_one(text) }
            }
        }
    }
}

/// Each old report accounts for one new report: on the same untouched line, else of the same code
/// (it was moved or indented), else in the same hunk (it was edited). An edited security fault is
/// reported again, since the edit may be what makes it reachable.
pub(super) fn only_new<'t>(
    file: &FileChange,
    rule: &Rule,
    now: Vec<Report<'t>>,
    before: &[Report<'t>],
) -> Vec<Report<'t>> {
    let mut before = before.iter().map(|it| Fault::of(it, file, Side::Old)).collect();
    let mut now: Vec<_> = now.into_iter().map(|it| (Fault::of(&it, file, Side::New), it)).collect();
    cancel(&mut now, &mut before, |side, it| Some((untouched_line(file, side, it.line)?, it.code)));
    cancel(&mut now, &mut before, |_, it| Some(it.code));
    if !rule.is_security {
        cancel(&mut now, &mut before, |side, it| untouched_line(file, side, it.line));
        cancel(&mut now, &mut before, |side, it| Some(file.hunk_at(side, it.line)?.new.start));
    }
    now.into_iter().map(|(_, report)| report).collect()
}

/// Whether the change takes the report's line, and the nearest code on one side of it, out of other files.
pub(super) fn comes_from_another_file(
    file: &FileChange,
    history: &dyn History,
    report: &Report,
) -> bool {
    const FARTHEST_NEIGHBOUR: u32 = 8;
    let line = Fault::of(report, file, Side::New).line;
    let id = |line: u32| LineId::of(file.new.line(line));
    let is_taken = |id: LineId| history.removes_elsewhere(&file.path, id);
    let before = (line.saturating_sub(FARTHEST_NEIGHBOUR).max(1)..line).rev().find_map(id);
    let after = (line + 1..=line + FARTHEST_NEIGHBOUR).find_map(id);
    file.is_changed(Side::New, line)
        && id(line).is_some_and(is_taken)
        && before.into_iter().chain(after).any(is_taken)
}

/// Removes pairs of an old and a new report that have the same key.
fn cancel<K: Eq + Hash>(
    now: &mut Vec<(Fault, Report)>,
    before: &mut Vec<Fault>,
    key: impl Fn(Side, Fault) -> Option<K>,
) {
    let mut waiting: HashMap<Option<K>, Vec<Fault>> = HashMap::new();
    before
        .drain(..)
        .for_each(|fault| waiting.entry(key(Side::Old, fault)).or_default().push(fault));
    now.retain(|(fault, _)| {
        let key = key(Side::New, *fault);
        key.is_none() || waiting.get_mut(&key).and_then(Vec::pop).is_none()
    });
    before.extend(waiting.into_values().flatten());
    before.sort();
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
