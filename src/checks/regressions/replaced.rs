//! Pairs each part of an edited function with the part that took its place.

use std::collections::HashMap;

use super::edited::{Edited, unit_name, unless_announced};
use super::suppliers::Suppliers;
use crate::checks::prelude::*;

/// A file that has more of one kind is being converted on purpose.
const MOST_ALIKE: usize = 3;

/// Asks `judge` about each old part and its successor. It names the new version's value on which
/// the harm depends; nothing is said if the change also works on where that comes from.
pub(super) fn judge_replacements<'t>(
    change: &Comparison<'_, 't>,
    topics: &str,
    judge: impl Fn(&Edited<'t>, Node<'t>, Node<'t>) -> Option<(Node<'t>, Report<'t>)>,
) -> Vec<Report<'t>> {
    let mut found = Vec::new();
    for edited in Edited::all(change).iter().filter(|it| it.keeps_parameters()) {
        for (old, new) in replacements(edited) {
            found.extend(judge(edited, old, new).map(|(value, report)| (old, value, report)));
            if found.len() > MOST_ALIKE {
                return Vec::new();
            }
        }
    }
    if found.is_empty() {
        return Vec::new();
    }
    let suppliers = Suppliers::new(change, found.iter().flat_map(|it| [it.0, it.1]));
    let lost = found.into_iter().filter(|(_, value, _)| !suppliers.are_edited(*value));
    unless_announced(change, topics, lost.map(|it| it.2).collect())
}

/// Outer pairs come before those inside them.
fn replacements<'t>(edited: &Edited<'t>) -> Vec<(Node<'t>, Node<'t>)> {
    let (mut pairs, mut rest) = (Vec::new(), vec![(edited.old, edited.new)]);
    while let Some((old, new)) = rest.pop() {
        pairs.push((old, new));
        if old.kind() == new.kind() && old.op() == new.op() {
            rest.extend(align(differing(old, new), differing(new, old)));
        }
    }
    pairs
}

/// The children of `node` that `other` does not have.
fn differing<'t>(node: Node<'t>, other: Node<'t>) -> Vec<Node<'t>> {
    let mut shared = HashMap::<_, isize>::new();
    other.children().for_each(|it| *shared.entry((it.role(), it.shape())).or_default() += 1);
    let is_spare = |it: &Node| {
        let count = shared.entry((it.role(), it.shape())).or_default();
        *count -= 1;
        *count < 0
    };
    node.children().filter(is_spare).filter(|it| unit_name(*it).is_none()).collect()
}

/// In order if there are as many on both sides, and otherwise by how they begin.
fn align<'t>(old: Vec<Node<'t>>, new: Vec<Node<'t>>) -> Vec<(Node<'t>, Node<'t>)> {
    if old.len() == new.len() {
        return old.into_iter().zip(new).filter(|(old, new)| old.role() == new.role()).collect();
    }
    let start = |it: Node| (it.role(), it.kind(), it.children().next().map(Node::shape));
    let mut by_start: HashMap<_, _> = new.into_iter().rev().map(|it| (start(it), it)).collect();
    old.into_iter().filter_map(|it| Some((it, by_start.remove(&start(it))?))).collect()
}

/// The one statement by which the blocks differ.
pub(super) fn only_removal<'t>(old: Node<'t>, new: Node<'t>) -> Option<Node<'t>> {
    let same =
        old.children().zip(new.children()).take_while(|(old, new)| old.same_as(*new)).count();
    let step = old.children().nth(same).filter(|_| new.is(Kind::Block))?;
    step.later_siblings()
        .map(Node::shape)
        .eq(new.children().skip(same).map(Node::shape))
        .then_some(step)
}
