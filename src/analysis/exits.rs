//! Which statements never run on into the next.

use super::Analysis;
use crate::syntax::{Kind, Node, Role};

impl<'t> Analysis<'t> {
    /// Whether every way through the node ends in a return, throw, jump or the program's end.
    pub fn always_exits(&self, node: Node<'t>) -> bool {
        let exits = self.exits.get_or_init(|| {
            let mut exits = vec![false; self.tree.nodes().len()];
            for node in self.tree.nodes().rev() {
                exits[node.index()] = leaves(node, |inner| exits[inner.index()]);
            }
            exits
        });
        exits[node.index()]
    }

    /// Whether every way to `to` leads through `from`, which comes first. Jumps are not considered.
    pub fn dominates(&self, from: Node<'t>, to: Node<'t>) -> bool {
        from.index() < to.index() && super::flow::dominates(from, to)
    }
}

/// None for a handler that takes everything.
pub fn caught_types(handler: Node<'_>) -> Vec<Node<'_>> {
    let types = handler.all(Role::Type);
    types
        .flat_map(|it| if it.is(Kind::List) { it.children().collect() } else { vec![it] })
        .collect()
}

fn leaves(node: Node, exits: impl Fn(Node) -> bool + Copy) -> bool {
    let part = |role| node.child(role).is_some_and(exits);
    match node.kind() {
        Kind::Return | Kind::Throw | Kind::Break | Kind::Continue | Kind::Goto => true,
        Kind::Call => node.has_path(node.tree().traits().terminators),
        Kind::Assert => node
            .condition()
            .is_some_and(|it| it.boolean() == Some(false) || it.integer() == Some(0)),
        Kind::Block => {
            node.children().fold(false, |left, it| !it.is(Kind::Label) && (left || exits(it)))
        }
        Kind::If => part(Role::Then) && part(Role::Else),
        Kind::With | Kind::Catch => part(Role::Body),
        Kind::Try => {
            (part(Role::Body) || part(Role::Else)) && node.all(Role::Catch).all(exits)
                || part(Role::Finally)
        }
        _ => false,
    }
}
