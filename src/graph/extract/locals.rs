//! The variables of the functions around the walk, each with the chain of what it holds.
//!
//! Order within a function is all the flow that counts: a variable that a dynamic language assigns
//! twice holds something unknown.

use std::collections::HashMap;

use super::{Extractor, types};
use crate::graph::facts::chain::UNKNOWN;
use crate::syntax::{Assignment, Kind, Language, Node, Role};

#[derive(Default)]
pub(super) struct Locals<'t> {
    by_name: HashMap<&'t str, Vec<Local>>,
    order: Vec<&'t str>,
}

struct Local {
    chain: String,
    is_reassigned: bool,
}

impl<'t> Locals<'t> {
    pub fn depth(&self) -> usize {
        self.order.len()
    }

    pub fn leave(&mut self, depth: usize) {
        for name in self.order.drain(depth..) {
            self.by_name.get_mut(name).and_then(Vec::pop);
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        Some(&self.by_name.get(name)?.last()?.chain)
    }

    pub fn declare(&mut self, name: &'t str, chain: String) {
        self.push(name, Local { chain, is_reassigned: false });
    }

    /// Gives a value to a variable that is already declared, unless others do so too.
    pub fn assign(&mut self, name: &str, chain: String) {
        let local = self.by_name.get_mut(name).and_then(|locals| locals.last_mut());
        if let Some(local) = local.filter(|local| !local.is_reassigned) {
            local.chain = chain;
        }
    }

    fn push(&mut self, name: &'t str, local: Local) {
        self.by_name.entry(name).or_default().push(local);
        self.order.push(name);
    }
}

/// The names that a target or pattern binds.
pub(super) fn bound_names(target: Node<'_>) -> Vec<Node<'_>> {
    match target.kind() {
        Kind::Name => vec![target],
        Kind::Member | Kind::Index | Kind::Call => Vec::new(),
        _ => {
            let binds = |it: &Node| !matches!(it.role(), Role::Type | Role::Default | Role::Key);
            target.children().filter(binds).flat_map(bound_names).collect()
        }
    }
}

impl<'t> Extractor<'t> {
    /// In a dynamic language a variable belongs to its whole function.
    pub(super) fn hoist(&mut self, function: Node<'t>) {
        let assignment = self.tree.traits().assignment;
        // By name: how often it is written, and whether that makes it a variable of this function.
        let mut written: HashMap<&str, (usize, bool)> = HashMap::new();
        for node in function.local_descendants().skip(1) {
            let names = match node.kind() {
                Kind::Function | Kind::Class if node.is_statement() => {
                    node.child(Role::Name).and_then(|it| it.of(Kind::Name)).into_iter().collect()
                }
                _ if node.role() == Role::Target => bound_names(node),
                _ => continue,
            };
            let holder = node.parent().filter(|_| node.role() == Role::Target).unwrap_or(node);
            if holder.is(Kind::Import) || holder.value().is_some_and(super::imports::is_require) {
                continue;
            }
            for name in names.into_iter().map(Node::text).filter(|it| !it.starts_with('@')) {
                let declares = match assignment {
                    _ if !holder.is(Kind::Assign) => true,
                    Assignment::Declares => true,
                    Assignment::DeclaresIfNew => {
                        self.language == Language::Php || self.locals.get(name).is_none()
                    }
                    Assignment::Writes | Assignment::DeclaresGlobally => false,
                };
                let entry = written.entry(name).or_default();
                *entry = (entry.0 + 1, entry.1 || declares);
            }
        }
        for (name, (count, declares)) in written {
            if declares {
                self.locals.push(name, Local { chain: UNKNOWN.into(), is_reassigned: count > 1 });
            } else {
                self.locals.assign(name, UNKNOWN.into());
            }
        }
    }

    /// Records what a local variable or parameter holds from here on.
    pub(super) fn bind(&mut self, name: &'t str, chain: String) {
        if self.is_dynamic() {
            self.locals.assign(name, chain);
        } else {
            self.locals.declare(name, chain);
        }
    }

    /// TypeScript's often have long names, which a type may have as well. Python's take the place
    /// of a `TypeVar` of the same name.
    pub(super) fn type_parameter(&mut self, node: Node<'t>) {
        if node.grammar() != "type_parameter" {
            return;
        }
        if self.language.is_script() {
            let name = node.children().next().map_or("", Node::text);
            self.locals.declare(name, UNKNOWN.into());
        }
        let declares = |it: Node| {
            matches!(it.kind(), Kind::Function | Kind::Class) || it.role() == Role::Target
        };
        if self.language == Language::Python && node.parent().is_some_and(declares) {
            for name in
                node.children().filter_map(|it| it.descendants().find(|it| it.is(Kind::Name)))
            {
                self.locals.declare(name.text(), UNKNOWN.into());
            }
        }
    }

    /// The variables of a loop, handler or case.
    pub(super) fn bind_patterns(&mut self, node: Node<'t>) {
        if node.is(Kind::Block) {
            return;
        }
        let patterns_bind = self.tree.traits().patterns_bind;
        let declared = node.child(Role::Type).filter(|_| node.is(Kind::ForEach));
        let clauses = node.children().filter(|it| it.is(Kind::ForEach) && it.body().is_none());
        for part in node.children().chain(clauses.filter_map(Node::target)) {
            let is_pattern = part.role() == Role::Pattern && patterns_bind;
            if part.role() == Role::Target || is_pattern {
                let chain = declared.and_then(|it| types::instance(it.text(), self.language));
                for name in bound_names(part).into_iter().map(Node::text) {
                    if !is_pattern || !name.starts_with(char::is_uppercase) {
                        self.locals.declare(name, chain.clone().unwrap_or_else(|| UNKNOWN.into()));
                    }
                }
            }
        }
    }
}
