//! One walk of a grammar's tree that turns it into drafts, from the leaves up.

use std::ops::Range;

use tree_sitter::TreeCursor;

use super::draft::Draft;
use super::language::Spec;
use super::normalize::normalize;
use super::parse::Concrete;
use super::table::{Fate, Roles, Table};
use super::vocabulary::{Kind, Op, Role};
use super::{MAX_DEPTH, Unparsed};

/// The number of an error node in every grammar.
const ERROR: u16 = u16::MAX;

pub(super) struct Lowered {
    pub root: Draft,
    pub detached: Vec<Draft>,
    pub comments: Vec<Range<u32>>,
    pub errors: Vec<Range<u32>>,
}

pub(super) fn lower(concrete: &Concrete<'_>) -> Result<Lowered, Unparsed> {
    let (spec, table, source) = (concrete.spec, concrete.spec.table(), concrete.text.as_str());
    let root = Draft::leaf(Kind::File, Role::Part, 0..source.len() as u32);
    let lowered = Lowered { root, detached: vec![], comments: vec![], errors: vec![] };
    let mut walk = Walk { spec, table, source, open: Vec::new(), lowered };
    walk.run(concrete.tree.walk())?;
    walk.lowered.errors.sort_by_key(|error| error.start);
    Ok(walk.lowered)
}

struct Walk<'s> {
    spec: &'static Spec,
    table: &'static Table,
    source: &'s str,
    /// The nodes from the root down to the cursor.
    open: Vec<Draft>,
    lowered: Lowered,
}

impl Walk<'_> {
    fn run(&mut self, mut cursor: TreeCursor) -> Result<(), Unparsed> {
        loop {
            if self.enter(&cursor) && cursor.goto_first_child() {
                if self.open.len() > MAX_DEPTH as usize {
                    return Err(Unparsed::TooDeep);
                }
                continue;
            }
            self.leave()?;
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Ok(());
                }
                self.leave()?;
            }
        }
    }

    /// Opens a draft for the cursor's node, and tells whether its children matter.
    fn enter(&mut self, cursor: &TreeCursor) -> bool {
        let node = cursor.node();
        let span = node.start_byte() as u32..node.end_byte() as u32;
        let grammar_id = node.kind_id();
        let row = self.table.row(grammar_id);
        let mut draft = Draft::leaf(row.kind, Role::Part, span.clone());
        draft.grammar_id = grammar_id;
        draft.grammar = self.table.kind_name(draft.grammar_id);
        draft.field = cursor.field_id().map_or("", |id| self.table.field_name(id.get()));
        draft.fate = row.fate;
        if let Some(flag) = row.flag {
            draft.flags.set(flag);
        }
        if row.is_comment {
            self.lowered.comments.push(span.clone());
        }
        let descends = !matches!(draft.fate, Fate::Leaf | Fate::Skip | Fate::Token);
        if grammar_id == ERROR || node.has_error() && (!descends || node.child_count() == 0) {
            self.lowered.errors.push(span);
        }
        self.open.push(draft);
        descends
    }

    fn leave(&mut self) -> Result<(), Unparsed> {
        let Some(mut draft) = self.open.pop() else { return Ok(()) };
        if !matches!(draft.fate, Fate::Token | Fate::Skip) {
            let roles = self.table.row(draft.grammar_id).roles;
            assign_roles(&mut draft, roles);
            splice_children(&mut draft);
            read_tokens(&mut draft, self.source);
            (self.spec.refine)(&mut draft, self.source);
            splice_children(&mut draft);
            draft.drop_tokens();
            normalize(&mut draft)?;
        }
        match (self.open.last_mut(), draft.fate) {
            (None, _) => self.lowered.root.children = draft.children,
            (_, Fate::Skip) => {}
            (_, Fate::Detached) => self.lowered.detached.push(draft),
            (Some(parent), _) => parent.children.push(draft),
        }
        Ok(())
    }
}

fn assign_roles(draft: &mut Draft, roles: Roles) {
    for &(selector, role) in roles {
        let is_free = |child: &&mut Draft| {
            child.role == Role::Part
                && !matches!(child.fate, Fate::Modifiers)
                && child.kind != Kind::Error
        };
        let mut free = draft.parts().filter(is_free);
        let give = |child: &mut Draft| child.role = role;
        match (selector, selector.strip_prefix('@')) {
            ("*", _) => free.for_each(give),
            ("first", _) => free.next().into_iter().for_each(give),
            ("last", _) => free.next_back().into_iter().for_each(give),
            (_, Some(grammar)) => free.filter(|child| child.grammar == grammar).for_each(give),
            (field, None) => free.filter(|child| child.field == field).for_each(give),
        }
    }
}

fn splice_children(draft: &mut Draft) {
    let gives_way =
        |child: &Draft| matches!(child.fate, Fate::Splice | Fate::Modifiers | Fate::Skip);
    if !draft.children.iter().any(gives_way) {
        return;
    }
    for child in std::mem::take(&mut draft.children) {
        match child.fate {
            Fate::Skip => {}
            Fate::Modifiers => {
                draft.flags.add(child.flags);
                draft.children.extend(child.children);
            }
            Fate::Splice => draft.children.extend(child.children.into_iter().map(|mut heir| {
                if heir.role == Role::Part {
                    heir.flags.add(child.flags);
                    heir.role = child.role;
                }
                heir
            })),
            _ => draft.children.push(child),
        }
    }
}

/// Takes flags from the keywords among the children, and the operator from the first token.
fn read_tokens(draft: &mut Draft, source: &str) {
    if draft.fate == Fate::Modifiers && draft.children.is_empty() {
        draft.flags.note_keyword(draft.text(source));
    }
    let mut tokens = draft.children.iter().filter(|child| child.is_token());
    if !matches!(draft.kind, Kind::Block | Kind::File) {
        tokens.clone().for_each(|token| draft.flags.note_keyword(token.grammar));
    }
    let parse = match draft.kind {
        Kind::Binary => Op::infix,
        Kind::Unary => Op::prefix,
        Kind::Assign => Op::assigning,
        _ => return,
    };
    if let Some(token) = tokens.find(|token| !matches!(token.grammar, "(" | ")" | ":")) {
        let named = token.grammar.contains('_');
        draft.op = parse(if named { token.text(source) } else { token.grammar });
        draft.operator = token.span.clone();
    }
}
