//! Bindings, constants, guards and local flow, on the common syntax form.
//!
//! Every question is answered from tables that take one pass to build, and looks at a bounded
//! number of their entries, so that asking it of each node keeps a file's cost linear.

mod bindings;
mod calls;
mod constants;
mod exits;
mod flow;
mod formats;
mod guards;
mod lookup;
mod scopes;
mod strings;

use std::cell::OnceCell;
use std::collections::HashMap;

pub use bindings::{Binding, Origin, writer};
pub use calls::{is_method, is_self};
pub use exits::caught_types;
pub use formats::{Format, Hole, Slot, Style};
pub use guards::Guard;
pub use strings::Piece;

use crate::syntax::{Kind, Node, Tree};

/// What is known about one tree. Each part is worked out when first asked for.
pub struct Analysis<'t> {
    pub tree: &'t Tree,
    bindings: OnceCell<bindings::Bindings<'t>>,
    exits: OnceCell<Vec<bool>>,
    /// For each statement, the nearest earlier one in its block that guards what follows.
    guard_before: OnceCell<HashMap<Node<'t>, Node<'t>>>,
    /// By the shape of a place, where it is written, in order.
    writes: OnceCell<HashMap<u64, Vec<Node<'t>>>>,
    functions: OnceCell<HashMap<&'t str, Vec<Node<'t>>>>,
    identifiers: OnceCell<HashMap<&'t str, Vec<Node<'t>>>>,
}

impl<'t> Analysis<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        Self {
            tree,
            bindings: OnceCell::new(),
            exits: OnceCell::new(),
            guard_before: OnceCell::new(),
            writes: OnceCell::new(),
            functions: OnceCell::new(),
            identifiers: OnceCell::new(),
        }
    }

    /// The file's functions and methods of this name, in order.
    pub fn functions_named(&self, name: &str) -> &[Node<'t>] {
        let functions = self.functions.get_or_init(|| {
            self.index(|node| node.of(Kind::Function).and_then(Node::defined_name))
        });
        functions.get(name).map_or(&[], Vec::as_slice)
    }

    /// Every name, word, type and label that is spelled so, in order.
    pub fn mentions(&self, name: &str) -> &[Node<'t>] {
        let is_identifier =
            |node: &Node| matches!(node.kind(), Kind::Name | Kind::Word | Kind::Type | Kind::Label);
        let identifiers = self
            .identifiers
            .get_or_init(|| self.index(|node| Some(node).filter(is_identifier).map(Node::text)));
        identifiers.get(name).map_or(&[], Vec::as_slice)
    }

    fn index<K: Eq + std::hash::Hash>(
        &self,
        key: impl Fn(Node<'t>) -> Option<K>,
    ) -> HashMap<K, Vec<Node<'t>>> {
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        for node in self.tree.nodes() {
            if let Some(key) = key(node) {
                index.entry(key).or_default().push(node);
            }
        }
        index
    }
}

/// The part of `nodes`, which are in the tree's order, whose indices are in this range.
pub fn within<'a, 't>(nodes: &'a [Node<'t>], indices: std::ops::Range<usize>) -> &'a [Node<'t>] {
    let start = nodes.partition_point(|node| node.index() < indices.start);
    let end = nodes.partition_point(|node| node.index() < indices.end);
    nodes.get(start..end).unwrap_or_default()
}
