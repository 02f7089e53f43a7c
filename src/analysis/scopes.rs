//! Which scope each node is evaluated in.

use crate::syntax::{Assignment, Kind, Node, Role, Tree};

pub(super) struct Scopes<'t> {
    /// By node index.
    around: Vec<Node<'t>>,
}

impl<'t> Scopes<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        let mut scopes = Self { around: Vec::with_capacity(tree.nodes().len()) };
        for node in tree.nodes() {
            let scope = match node.parent() {
                None => node,
                Some(parent) => {
                    let inner = if is_scope(parent) { parent } else { scopes.of(parent) };
                    if looks_outwards(node, parent) { scopes.of(inner) } else { inner }
                }
            };
            scopes.around.push(scope);
        }
        scopes
    }

    pub fn of(&self, node: Node<'t>) -> Node<'t> {
        self.around[node.index()]
    }

    /// From the node's own scope out to the file.
    pub fn chain(&self, node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
        let outer = |scope: &Node<'t>| scope.parent().map(|_| self.of(*scope));
        std::iter::successors(Some(self.of(node)), outer)
    }

    /// The nearest function, class or file.
    pub fn function_of(&self, node: Node<'t>) -> Node<'t> {
        let is_whole = |scope: &Node| matches!(scope.kind(), Kind::Function | Kind::Class);
        self.chain(node).find(is_whole).unwrap_or(node.tree().root())
    }
}

fn is_scope(node: Node) -> bool {
    let traits = node.tree().traits();
    let has_block_scopes = traits.assignment == Assignment::Writes;
    match node.kind() {
        Kind::File | Kind::Function | Kind::Class | Kind::Comprehension => true,
        Kind::Block => {
            let shares_scope = |parent: Node| match parent.kind() {
                Kind::Function | Kind::Class | Kind::Case => node.role() == Role::Body,
                _ => false,
            };
            has_block_scopes && !node.parent().is_some_and(shares_scope)
        }
        Kind::Case => has_block_scopes && !traits.cases_fall_through,
        Kind::If
        | Kind::Switch
        | Kind::Loop
        | Kind::ForEach
        | Kind::Try
        | Kind::Catch
        | Kind::With => has_block_scopes,
        _ => false,
    }
}

/// Whether the node stands inside a scope but is evaluated outside it.
fn looks_outwards(node: Node, parent: Node) -> bool {
    let evaluates_heads_outside = node.tree().traits().assignment == Assignment::Declares;
    match (parent.kind(), node.role()) {
        // The name of a function expression is known to that function alone.
        (Kind::Function | Kind::Class, Role::Name) => {
            parent.is_statement() || parent.parent().is_some_and(|it| it.is(Kind::Error))
        }
        (Kind::Function | Kind::Class, Role::Decorator | Role::Base | Role::Type)
        | (Kind::Parameter, Role::Default | Role::Type) => evaluates_heads_outside,
        (Kind::ForEach, Role::Value) => parent.parent().is_some_and(|outer| {
            outer.is(Kind::Comprehension)
                && outer.children().find(|it| it.is(Kind::ForEach)) == Some(parent)
        }),
        _ => false,
    }
}
