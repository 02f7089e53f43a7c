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
        for side in [Side::Old, Side::New] {
            for line in change.file.changed_lines(side).filter(|line| !own.contains(&(side, *line)))
            {
                edited.extend(names_on(change.file.text(side).line(line)));
            }
        }
        for (side, code) in [(Side::Old, change.old), (Side::New, change.new)] {
            let functions = code.tree.nodes().filter(|it| it.is(Kind::Function));
            let others = functions.filter(|it| !own.contains(&(side, it.line())));
            for name in
                others.filter(|it| is_touched(change, side, *it)).filter_map(Node::defined_name)
            {
                edited.insert(name);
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
                    || it.is(Kind::Name) && code.binding(*it).is_none_or(|it| !it.is_local())
            };
            names.extend(part.descendants().filter(is_shared).take(MOST_NAMES).map(Node::text));
        }
        let parameters = sources.iter().filter(|it| it.is(Kind::Parameter) && value.is(Kind::Name));
        names.extend(parameters.filter_map(|it| it.parent()?.defined_name()));
        names.into_iter().flat_map(names_on).any(|name| {
            self.edited.contains(name)
                || self.change.history.edits_elsewhere(&self.change.file.path, name)
        })
    }
}
