//! Bindings, constants, guards and local flow, on the common syntax form.

use std::ops::Range;

use crate::syntax::Tree;

/// What is known about one tree. Each part is worked out when first asked for.
pub struct Analysis<'t> {
    pub tree: &'t Tree,
}

impl<'t> Analysis<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        Self { tree }
    }

    /// Whether the file or the language gives this name a meaning on that line.
    pub fn is_bound(&self, _name: &str, _line: u32) -> bool {
        false
    }

    /// Whether anything reads the name that this line mentions.
    pub fn is_used(&self, _name: &str, _line: u32) -> bool {
        false
    }

    /// The lines that declare the names on this line, in order; of a function or class, its head.
    pub fn declarations_used(&self, _line: u32) -> Vec<Range<u32>> {
        Vec::new()
    }
}
