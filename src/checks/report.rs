//! What a rule has seen, before it is known whether and where that is said.

use std::ops::Range;

use crate::finding::{Message, Side};
use crate::syntax::Node;

const LONGEST_QUOTE: usize = 60;

#[derive(Debug, Clone, Copy)]
pub(super) enum Place<'t> {
    Node(Node<'t>),
    Line(Side, u32),
}

#[derive(Debug)]
pub struct Report<'t> {
    /// The fault itself. Its code is what tells a new fault from an old one.
    pub(super) at: Place<'t>,
    /// Where else the comment may stand, best first.
    pub(super) others: Vec<Place<'t>>,
    /// Its key is the variant, until the rule's own key is put before it.
    pub(super) message: Message,
    pub(super) edits: Vec<(Range<usize>, String)>,
}

impl<'t> Report<'t> {
    /// At a node of either version.
    pub fn at(node: Node<'t>) -> Self {
        Self::new(Place::Node(node))
    }

    pub fn at_line(side: Side, line: u32) -> Self {
        Self::new(Place::Line(side, line))
    }

    fn new(at: Place<'t>) -> Self {
        Self { at, others: Vec::new(), message: Message::new(""), edits: Vec::new() }
    }

    /// Another part of the fault, for when the first is not on a changed line.
    pub fn or_at(mut self, node: Node<'t>) -> Self {
        self.others.push(Place::Node(node));
        self
    }

    /// Worded by `checks.RULE.VARIANT` in place of `checks.RULE`.
    pub fn variant(mut self, variant: &str) -> Self {
        variant.clone_into(&mut self.message.key);
        self
    }

    /// Adds arguments of any kind to the message.
    pub fn with(mut self, add: impl FnOnce(Message) -> Message) -> Self {
        self.message = add(self.message);
        self
    }

    pub fn code(self, name: &str, code: impl Into<String>) -> Self {
        self.with(|message| message.code(name, code))
    }

    /// The node's code on one line, shortened if it is long.
    pub fn quote(self, name: &str, node: Node<'_>) -> Self {
        let mut quote = String::new();
        for (index, word) in node.text().trim_end_matches(';').split_whitespace().enumerate() {
            // Cutting between words keeps a secret whole, so that it is still masked.
            if index > 0 && quote.len() + word.len() > LONGEST_QUOTE {
                quote.push_str(" …");
                break;
            }
            quote.extend((index > 0 && !word.starts_with('.')).then_some(' '));
            quote.push_str(word);
        }
        self.code(name, quote)
    }

    pub fn number(self, name: &str, number: usize) -> Self {
        self.with(|message| message.number(name, number))
    }

    /// The line on which the node starts.
    pub fn line(self, name: &str, node: Node<'_>) -> Self {
        self.number(name, node.line() as usize)
    }

    /// Replaces these bytes of the new version. The edits of a report must be a whole fix, which
    /// is offered if they all lie on one changed line; the comment then stands there.
    pub fn fix(mut self, bytes: Range<usize>, replacement: impl Into<String>) -> Self {
        self.edits.push((bytes, replacement.into()));
        self
    }

    pub fn fix_if(self, edit: Option<(Range<usize>, impl Into<String>)>) -> Self {
        match edit {
            Some((bytes, replacement)) => self.fix(bytes, replacement),
            None => self,
        }
    }

    pub(super) fn node(&self) -> Option<Node<'t>> {
        match self.at {
            Place::Node(node) => Some(node),
            Place::Line(..) => None,
        }
    }
}
