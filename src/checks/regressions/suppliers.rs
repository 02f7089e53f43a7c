//! Whether a change also works on the code from which a value comes.
//!
//! Most protection is removed on purpose, because the value's supplier has taken over the duty.

use std::collections::HashSet;

use super::edited::is_touched;
use crate::checks::names_on;
use crate::checks::prelude::*;
use crate::finding::Side;

const MOST_NAMES: usize = 16;

pub(super) struct Suppliers<'a, 't> {
    change: &'a Comparison<'a, 't>,
    /// The names on this file's changed lines and of the functions that hold them, but for the
    /// functions that lost protection.
    edited: HashSet<&'a str>,
}

impl<'a, 't> Suppliers<'a, 't> {
    /// `places` are the old version's removed protections and the new one's exposed values.
    pub fn new(change: &'a Comparison<'a, 't>, places: impl Iterator<Item = Node<'t>>) -> Self {
        let around = |place: Node<'t>| place.enclosing(Kind::Function).unwrap_or(place.statement());
        let functions: HashSet<Node<'t>> = places.map(around).collect();
        let mut own = HashSet::new();
        for function in functions {
            let side =
                if std::ptr::eq(function.tree(), change.new.tree) { Side::New } else { Side::Old };
            own.extend(function.lines().map(|line| (side, line)));
        }
        let mut edited = HashSet::new();
        for (side, code) in [(Side::Old, change.old), (Side::New, change.new)] {
            for node in code.tree.nodes() {
                let name = match node.kind() {
                    Kind::Function => node.defined_name(),
                    Kind::Name | Kind::Word => Some(node.text()),
                    _ => None,
                };
                let is_edited = |_: &&str| {
                    !own.contains(&(side, node.line())) && is_touched(change, side, node)
                };
                for word in name.filter(is_edited).into_iter().flat_map(names_on) {
                    edited.insert(word);
                }
            }
        }
        Self { change, edited }
    }

    /// For a value of the new version: its fields, the calls that give it, and for a parameter the
    /// callers of its function.
    pub fn are_edited(&self, value: Node<'t>) -> bool {
        let code = self.change.new;
        let local = code.binding(value.base()).filter(|it| it.is_local());
        let sources = local.and_then(|_| code.reaching(value.base())).unwrap_or_default();
        let mut names: Vec<&str> = Vec::new();
        for part in sources.iter().filter_map(|it| it.value()).chain([value]) {
            let is_shared = |it: &Node<'t>| {
                it.is(Kind::Word)
                    || it.is(Kind::Text) && it.parent().is_some_and(|it| it.role() == Role::Key)
                    || it.is(Kind::Name) && code.binding(*it).is_none_or(|it| !it.is_local())
            };
            names.extend(part.descendants().filter(is_shared).take(MOST_NAMES).map(Node::text));
        }
        let parameters = sources.iter().filter(|it| it.is(Kind::Parameter) && value.is(Kind::Name));
        names.extend(parameters.filter_map(|it| it.parent()?.defined_name()));
        names.into_iter().any(|name| self.is_edited(name))
    }

    pub fn are_callers_edited(&self, function: Node<'t>) -> bool {
        function.defined_name().is_some_and(|name| self.is_edited(name))
    }

    fn is_edited(&self, name: &str) -> bool {
        names_on(name).any(|name| {
            self.edited.contains(name)
                || self.change.history.edits_elsewhere(&self.change.file.path, name)
        })
    }
}
