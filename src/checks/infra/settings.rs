//! Moving about in a file of settings.

use crate::checks::prelude::*;

/// The value at the end of these keys, which are separated by spaces.
pub(super) fn at<'t>(map: Node<'t>, keys: &str) -> Option<Node<'t>> {
    keys.split(' ').try_fold(map, Node::entry_named)
}

pub(super) fn text_at<'t>(map: Node<'t>, keys: &str) -> Option<&'t str> {
    at(map, keys)?.plain_text()
}

/// The top of the YAML document that holds this node.
pub(super) fn document(node: Node<'_>) -> Node<'_> {
    node.tree().root().child_holding(node).unwrap_or(node)
}

/// The elements of a list, or a value that stands for a list of one.
pub(super) fn elements(value: Node<'_>) -> Vec<Node<'_>> {
    if value.is(Kind::List) { value.children().collect() } else { vec![value] }
}
