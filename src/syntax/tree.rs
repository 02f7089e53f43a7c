//! One version of a file in the common form: a flat list of nodes, parents first.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::OnceLock;

use super::Unparsed;
use foldhash::quality::FixedState;

use super::draft::Draft;
use super::language::{Language, Spec, Traits};
use super::lower::lower;
use super::node::Node;
use super::parse::Concrete;
use super::vocabulary::{Flag, Flags, Kind, Op, Role};
use crate::change::Text;

pub struct Tree {
    pub(super) spec: &'static Spec,
    pub(super) entries: Vec<Entry>,
    text: Text,
    comments: Vec<Range<u32>>,
    /// Sorted, and none touches another.
    errors: Vec<Range<u32>>,
    shapes: OnceLock<Vec<u64>>,
}

pub(super) struct Entry {
    pub kind: Kind,
    pub role: Role,
    pub op: Op,
    pub flags: Flags,
    pub grammar: u16,
    pub tokens: u32,
    pub span: Range<u32>,
    pub operator: Range<u32>,
    /// The root is its own parent.
    pub parent: u32,
    /// The first node that is not inside this one.
    pub after: u32,
}

impl Tree {
    pub fn of_file(path: &str, text: Text) -> Result<Self, Unparsed> {
        Self::parse(Spec::detect(path, text.as_str()).ok_or(Unparsed::UnknownLanguage)?, text)
    }

    pub(super) fn parse(spec: &'static Spec, text: Text) -> Result<Self, Unparsed> {
        Self::of(&Concrete::parse(spec, &text)?)
    }

    pub(super) fn of(concrete: &Concrete<'_>) -> Result<Self, Unparsed> {
        let mut lowered = lower(concrete)?;
        lowered.errors.dedup_by(|next, error| {
            let touch = next.start <= error.end;
            if touch {
                error.end = error.end.max(next.end);
            }
            touch
        });
        Ok(Self {
            spec: concrete.spec,
            entries: flatten(lowered.root, lowered.detached),
            text: concrete.text.clone(),
            comments: lowered.comments,
            errors: lowered.errors,
            shapes: OnceLock::new(),
        })
    }

    /// Another text in the same language.
    pub fn reparse(&self, text: Text) -> Result<Self, Unparsed> {
        Self::parse(self.spec, text)
    }

    pub fn language(&self) -> Language {
        self.spec.language
    }

    pub fn grammar(&self) -> tree_sitter::Language {
        (self.spec.grammar)()
    }

    pub fn traits(&self) -> &'static Traits {
        &self.spec.traits
    }

    pub fn text(&self) -> &Text {
        &self.text
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, id: 0 }
    }

    /// Every node, parents first; a node's place in this order is its [`Node::index`].
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> + ExactSizeIterator {
        self.root().descendants()
    }

    /// The nodes whose indices are in this range.
    pub fn nodes_in(&self, indices: Range<usize>) -> impl Iterator<Item = Node<'_>> {
        (indices.start..indices.end.min(self.entries.len()))
            .map(|id| Node { tree: self, id: id as u32 })
    }

    /// Each comment, with the line on which it starts.
    pub fn comments(&self) -> impl Iterator<Item = (u32, &str)> {
        self.comments.iter().map(|span| (self.text.line_at(span.start as usize), self.slice(span)))
    }

    /// Whether a comment starts within these bytes.
    pub fn has_comment_in(&self, span: Range<usize>) -> bool {
        let next = self.comments.partition_point(|comment| (comment.start as usize) < span.start);
        self.comments.get(next).is_some_and(|comment| span.contains(&(comment.start as usize)))
    }

    /// The bytes that the parser could not place, or where it missed something.
    pub fn errors(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        self.errors.iter().map(|span| span.start as usize..span.end as usize)
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub(super) fn has_error_in(&self, span: &Range<u32>) -> bool {
        let next = self.errors.partition_point(|error| error.start < span.start);
        self.errors.get(next).is_some_and(|error| error.start <= span.end)
    }

    pub(super) fn slice(&self, span: &Range<u32>) -> &str {
        self.text.as_str().get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    pub(super) fn shapes(&self) -> &[u64] {
        self.shapes.get_or_init(|| {
            let mut shapes = vec![0; self.entries.len()];
            for node in self.nodes().rev() {
                let (entry, mut hasher) = (node.entry(), FixedState::default().build_hasher());
                (entry.kind, entry.op, entry.tokens, node.operator()).hash(&mut hasher);
                // A name's flags tell how it is declared, not which it is.
                if entry.kind != Kind::Name {
                    entry.flags.meaningful().hash(&mut hasher);
                }
                if entry.kind == Kind::Other {
                    entry.grammar.hash(&mut hasher);
                }
                if node.is_leaf() && !matches!(entry.kind, Kind::Block | Kind::String) {
                    let text = node.text();
                    if entry.kind == Kind::Text { text } else { text.trim_end_matches(';') }
                        .hash(&mut hasher);
                }
                node.children().for_each(|it| (it.role(), shapes[it.index()]).hash(&mut hasher));
                shapes[node.index()] = hasher.finish();
            }
            shapes
        })
    }
}

fn flatten(root: Draft, detached: Vec<Draft>) -> Vec<Entry> {
    let mut detached = detached.into_iter();
    let mut entries: Vec<Entry> = Vec::new();
    let mut open = vec![(0, vec![root].into_iter())];
    while let Some((parent, rest)) = open.last_mut() {
        let (parent, id) = (*parent, entries.len() as u32);
        let Some(mut draft) = rest.next() else {
            entries[parent as usize].after = id;
            open.pop();
            continue;
        };
        if draft.has(Flag::Heredoc) {
            draft.children.extend(detached.next().into_iter().flat_map(|body| body.children));
        }
        let Draft { kind, role, op, flags, tokens, span, operator, grammar_id: grammar, .. } =
            draft;
        entries.push(Entry {
            kind,
            role,
            op,
            flags,
            grammar,
            tokens,
            span,
            operator,
            parent,
            after: id,
        });
        open.push((id, draft.children.into_iter()));
    }
    entries
}
