//! A handle on one node, and the ways to move from it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::iter::successors;
use std::ops::Range;

use super::language::Language;
use super::tree::{Entry, Tree};
use super::vocabulary::{Flag, Kind, Op, Role};

#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub(super) tree: &'t Tree,
    pub(super) id: u32,
}

impl<'t> Node<'t> {
    pub(super) fn entry(self) -> &'t Entry {
        &self.tree.entries[self.index()]
    }

    fn at(self, id: u32) -> Self {
        Self { tree: self.tree, id }
    }

    pub fn tree(self) -> &'t Tree {
        self.tree
    }

    pub fn language(self) -> Language {
        self.tree.language()
    }

    /// Its place among the tree's nodes, parents first.
    pub fn index(self) -> usize {
        self.id as usize
    }

    /// The indices of this node and all inside it.
    pub fn indices(self) -> Range<usize> {
        self.index()..self.entry().after as usize
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    /// This node, if it is of that kind.
    pub fn of(self, kind: Kind) -> Option<Self> {
        self.is(kind).then_some(self)
    }

    pub fn role(self) -> Role {
        self.entry().role
    }

    pub fn op(self) -> Op {
        self.entry().op
    }

    pub fn has(self, flag: Flag) -> bool {
        self.entry().flags.has(flag)
    }

    /// The node's kind in its own grammar; empty for a node that lowering made up.
    pub fn grammar(self) -> &'static str {
        self.tree.spec.table().kind_name(self.entry().grammar)
    }

    pub fn text(self) -> &'t str {
        self.tree.slice(&self.entry().span)
    }

    pub fn span(self) -> Range<usize> {
        let span = &self.entry().span;
        span.start as usize..span.end as usize
    }

    /// The operator as it is spelled.
    pub fn operator(self) -> &'t str {
        self.tree.slice(&self.entry().operator)
    }

    pub fn operator_span(self) -> Range<usize> {
        let span = &self.entry().operator;
        span.start as usize..span.end as usize
    }

    pub fn line(self) -> u32 {
        self.tree.text().line_at(self.span().start)
    }

    pub fn lines(self) -> Range<u32> {
        let last = self.span().start + self.text().trim_end().len().saturating_sub(1);
        self.line()..self.tree.text().line_at(last) + 1
    }

    /// Equal for the same code, whatever its layout, comments and outer parentheses, also across
    /// two trees.
    pub fn shape(self) -> u64 {
        self.tree.shapes()[self.index()]
    }

    pub fn same_as(self, other: Node<'_>) -> bool {
        self.kind() == other.kind() && self.shape() == other.shape()
    }

    /// Whether the parser met an error inside.
    pub fn is_damaged(self) -> bool {
        self.tree.has_error_in(&self.entry().span)
    }

    pub fn parent(self) -> Option<Self> {
        (self.id != 0).then(|| self.at(self.entry().parent))
    }

    /// The parent, if it is of that kind and has this node in that role.
    pub fn parent_as(self, kind: Kind, role: Role) -> Option<Self> {
        self.parent().filter(|parent| self.role() == role && parent.is(kind))
    }

    /// From the parent up to the file.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |node| node.parent())
    }

    /// This node and its ancestors, up to but without the enclosing function.
    pub fn outwards(self) -> impl Iterator<Item = Self> {
        std::iter::once(self).chain(self.ancestors().take_while(|node| !node.is(Kind::Function)))
    }

    pub fn enclosing(self, kind: Kind) -> Option<Self> {
        self.ancestors().find(|node| node.is(kind))
    }

    /// Whether `other` is this node or inside it.
    pub fn contains(self, other: Self) -> bool {
        self.indices().contains(&other.index())
    }

    pub fn is_leaf(self) -> bool {
        self.indices().len() == 1
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        successors((!self.is_leaf()).then(|| self.at(self.id + 1)), |child| child.next_sibling())
    }

    pub fn all(self, role: Role) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.role() == role)
    }

    pub fn child(self, role: Role) -> Option<Self> {
        self.all(role).next()
    }

    pub fn last_child(self) -> Option<Self> {
        self.child_holding(self.at(self.entry().after - 1))
    }

    /// The child that is `inner` or has it inside.
    pub fn child_holding(self, inner: Self) -> Option<Self> {
        let outwards = std::iter::once(inner).chain(inner.ancestors());
        outwards.take_while(|node| node.id > self.id).find(|node| node.entry().parent == self.id)
    }

    pub fn next_sibling(self) -> Option<Self> {
        let after = self.entry().after;
        (after < self.parent()?.entry().after).then(|| self.at(after))
    }

    pub fn previous_sibling(self) -> Option<Self> {
        self.parent()?.child_holding(self.at(self.id - 1))
    }

    pub fn later_siblings(self) -> impl Iterator<Item = Self> + Clone {
        successors(self.next_sibling(), |node| node.next_sibling())
    }

    /// Nearest first.
    pub fn earlier_siblings(self) -> impl Iterator<Item = Self> {
        successors(self.previous_sibling(), |node| node.previous_sibling())
    }

    /// This node and all inside it, parents first.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (self.id..self.entry().after).map(move |id| self.at(id))
    }

    /// Like [`Self::descendants`], without the insides of nested functions and classes.
    pub fn local_descendants(self) -> impl Iterator<Item = Self> + Clone {
        successors(Some(self), move |&node| {
            let is_nested = node != self && matches!(node.kind(), Kind::Function | Kind::Class);
            let next = if is_nested { node.entry().after } else { node.id + 1 };
            (next < self.entry().after).then(|| self.at(next))
        })
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.tree, other.tree)
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// The subtree, as `Role:Kind(children)`.
impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.role() != Role::Part {
            write!(f, "{:?}:", self.role())?;
        }
        match self.kind() {
            Kind::Other => f.write_str(self.grammar())?,
            kind => write!(f, "{kind:?}")?,
        }
        if self.op() != Op::None {
            write!(f, ".{:?}", self.op())?;
        }
        if self.is_leaf() {
            return write!(f, "‹{}›", self.text());
        }
        for (index, child) in self.children().enumerate() {
            write!(f, "{}{child:?}", if index == 0 { "(" } else { " " })?;
        }
        f.write_str(")")
    }
}
