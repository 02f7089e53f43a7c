//! Pairs each function that a change takes lines from with what it has become.

use std::collections::{HashMap, HashSet};

use crate::checks::LineId;
use crate::checks::prelude::*;
use crate::checks::words::has_word;
use crate::finding::Side;

/// With these a commit's message says that its author has thought about what is removed.
const DELIBERATE: &str = "unnecessary unneeded needless redundant useless superfluous pointless obsolete \
    impossible unreachable dead unused duplicate duplicated double twice revert reverts deprecated";

/// A function with the lambdas in it, or the file without its functions.
#[derive(Clone, Copy)]
pub(in crate::checks) struct Edited<'t> {
    pub old: Node<'t>,
    pub new: Node<'t>,
}

impl<'t> Edited<'t> {
    pub fn all(change: &Comparison<'_, 't>) -> Vec<Self> {
        change.edited.get_or_init(|| Self::pair(change)).clone()
    }

    fn pair(change: &Comparison<'_, 't>) -> Vec<Self> {
        if change.file.changed_lines(Side::Old).next().is_none() {
            return Vec::new();
        }
        let (old, mut new) = (units(change.old), units(change.new));
        let pairs = old.into_iter().flat_map(|(key, old)| {
            let new = new.remove(&key).filter(|new| new.len() == old.len()).unwrap_or_default();
            old.into_iter().zip(new).map(|(old, new)| Self { old, new })
        });
        let is_edited =
            |it: &Self| is_touched(change, Side::Old, it.old) && !it.old.same_as(it.new);
        let is_understood = |it: &Self| [it.old, it.new].iter().all(|it| it.is_trusted());
        let mut all: Vec<_> = pairs.filter(is_edited).filter(is_understood).collect();
        all.sort_by_key(|it| it.old.index());
        all
    }

    pub fn before(&self) -> impl Iterator<Item = Node<'t>> + use<'t> {
        own_nodes(self.old)
    }

    pub fn after(&self) -> impl Iterator<Item = Node<'t>> + use<'t> {
        own_nodes(self.new)
    }

    /// Otherwise its callers may have taken over a duty.
    pub fn keeps_parameters(&self) -> bool {
        self.old.parameters().map(Node::shape).eq(self.new.parameters().map(Node::shape))
    }

    /// Whether the new version only leaves things out, so that nothing in it can stand in for them.
    pub fn gains_nothing(&self) -> bool {
        self.gains_nothing_outside(None)
    }

    pub fn gains_nothing_but(&self, part: Node<'t>) -> bool {
        self.gains_nothing_outside(Some(part))
    }

    fn gains_nothing_outside(&self, part: Option<Node<'t>>) -> bool {
        let element = |it: Node<'t>| match it.kind() {
            Kind::Name | Kind::Word if it.text() != "_" => Some((Kind::Name, it.text())),
            Kind::If | Kind::Ternary | Kind::Try | Kind::With | Kind::Assert | Kind::Assign => {
                Some((it.kind(), ""))
            }
            _ => None,
        };
        let mut spare = HashMap::<_, isize>::new();
        self.before().filter_map(element).for_each(|it| *spare.entry(it).or_default() += 1);
        let outside = self.after().filter(|it| part.is_none_or(|part| !part.contains(*it)));
        outside.filter_map(element).all(|element| {
            let Some(count) = spare.get_mut(&element) else { return false };
            *count -= 1;
            *count >= 0 || element.0 == Kind::Name
        })
    }

    /// The shapes of the values that the new version uses in some way that the old one did not.
    pub fn newly_handled(&self) -> HashSet<u64> {
        let usage = |node: Node<'t>| {
            let user = crate::analysis::writer(node).or(node.parent())?;
            let is_plain_test = user.op().is_logical() || node.role() == Role::Condition;
            let how = match user.kind() {
                Kind::Member | Kind::Index if node.role() == Role::Object => return None,
                Kind::ForEach => user.value()?.shape(),
                _ if is_plain_test || user.is(Kind::Block) => 0,
                _ => user.shape(),
            };
            Some((node.shape(), how))
        };
        let known: HashSet<_> = self.before().filter_map(usage).collect();
        self.after()
            .filter_map(usage)
            .filter(|it| !known.contains(it))
            .map(|(shape, _)| shape)
            .collect()
    }
}

fn units<'t>(code: &Analysis<'t>) -> HashMap<[&'t str; 3], Vec<Node<'t>>> {
    let mut units = HashMap::<_, Vec<_>>::new();
    for node in code.tree.nodes() {
        if let Some(name) = unit_name(node) {
            let owner = node.ancestors().find_map(Node::defined_name).unwrap_or_default();
            units
                .entry([owner, node.object().map_or("", Node::text), name])
                .or_default()
                .push(node);
        }
    }
    units
}

/// A route's handler goes by the route.
pub(super) fn unit_name(node: Node<'_>) -> Option<&str> {
    match node.kind() {
        Kind::File => Some(""),
        Kind::Function => node
            .body()
            .and(node.defined_name().or_else(|| node.passed_to()?.argument(0)?.plain_text())),
        _ => None,
    }
}

fn own_nodes(unit: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(unit), move |&node| {
        let inner = node.children().next().filter(|_| node == unit || unit_name(node).is_none());
        let outwards = std::iter::once(node).chain(node.ancestors());
        inner.or_else(|| outwards.take_while(|it| *it != unit).find_map(Node::next_sibling))
    })
}

/// Whether the change removes, or on the new side adds, one of the node's lines.
pub(super) fn is_touched(change: &Comparison, side: Side, node: Node) -> bool {
    let (lines, hunks) = (node.lines(), &change.file.hunks);
    let next = hunks.partition_point(|hunk| hunk.lines(side).end <= lines.start);
    hunks[next..]
        .iter()
        .map(|hunk| hunk.lines(side))
        .take_while(|it| it.start < lines.end)
        .any(|it| !it.is_empty())
}

/// The nodes of the new version that begin on an added line, and whose code the old one has less often.
pub(super) fn added_nodes<'t>(change: &Comparison<'_, 't>) -> Vec<Node<'t>> {
    let on_changed_line = |side| move |node: &Node| change.file.is_changed(side, node.line());
    let mut removed = HashMap::<u64, isize>::new();
    change
        .old
        .tree
        .nodes()
        .filter(on_changed_line(Side::Old))
        .for_each(|it| *removed.entry(it.shape()).or_default() += 1);
    let is_new = |node: &Node| {
        let left = removed.entry(node.shape()).or_default();
        *left -= 1;
        *left < 0
    };
    change.new.tree.nodes().filter(on_changed_line(Side::New)).filter(is_new).collect()
}

/// Whether the first line of this node of the old version turns up in another function or file.
pub(super) fn has_moved(change: &Comparison, added: &HashSet<LineId>, node: Node) -> bool {
    LineId::of(change.file.old.line(node.line())).is_some_and(|line| {
        added.contains(&line) || change.history.adds_elsewhere(&change.file.path, line)
    })
}

pub(super) fn added_lines(change: &Comparison) -> HashSet<LineId> {
    change
        .file
        .changed_lines(Side::New)
        .filter_map(|line| LineId::of(change.file.new.line(line)))
        .collect()
}

/// Nothing if the change's own messages call the removal deliberate or use one of `topics`.
pub(super) fn unless_announced<'t>(
    change: &Comparison,
    topics: &str,
    mut reports: Vec<Report<'t>>,
) -> Vec<Report<'t>> {
    let announces = |message: &String| has_word(message, DELIBERATE) || has_word(message, topics);
    if !reports.is_empty() && change.history.messages().iter().any(announces) {
        reports.clear();
    }
    reports
}
