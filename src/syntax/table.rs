//! How a language says what each node of its grammar becomes.

use std::collections::HashMap;

use super::vocabulary::{Flag, Kind, Role};

/// Gives roles to children that have none yet, in order. A selector is a field's name, `@` and a
/// node kind, `first`, `last`, or `*` for all that are left.
pub(super) type Roles = &'static [(&'static str, Role)];

#[derive(Clone, Copy)]
pub(super) struct Row {
    /// The grammar's node kinds, separated by spaces.
    names: &'static str,
    pub fate: Fate,
    pub kind: Kind,
    pub roles: Roles,
    pub flag: Option<Flag>,
    pub is_comment: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Node,
    /// A node whose inside is not looked at.
    Leaf,
    /// Gives way to its children, which inherit its role and flags unless they have a role.
    Splice,
    /// A list when it has several children, otherwise spliced.
    Group,
    /// Spliced, but its flags go to its parent.
    Modifiers,
    /// Its children belong to the earliest [`Flag::Heredoc`] string that has none.
    Detached,
    Skip,
    /// Punctuation and keywords, which only the parent's lowering sees.
    Token,
}

const fn row(names: &'static str, fate: Fate, kind: Kind, roles: Roles) -> Row {
    Row { names, fate, kind, roles, flag: None, is_comment: false }
}

pub(super) const fn node(names: &'static str, kind: Kind, roles: Roles) -> Row {
    row(names, Fate::Node, kind, roles)
}

pub(super) const fn leaf(names: &'static str, kind: Kind) -> Row {
    row(names, Fate::Leaf, kind, &[])
}

pub(super) const fn splice(names: &'static str, roles: Roles) -> Row {
    row(names, Fate::Splice, Kind::Other, roles)
}

pub(super) const fn parentheses(names: &'static str) -> Row {
    splice(names, &[]).with(Flag::Parenthesized)
}

pub(super) const fn group(names: &'static str) -> Row {
    row(names, Fate::Group, Kind::List, &[])
}

pub(super) const fn modifiers(names: &'static str, roles: Roles) -> Row {
    row(names, Fate::Modifiers, Kind::Other, roles)
}

pub(super) const fn detached(names: &'static str) -> Row {
    row(names, Fate::Detached, Kind::String, &[])
}

pub(super) const fn skip(names: &'static str) -> Row {
    row(names, Fate::Skip, Kind::Other, &[])
}

/// Named in the grammar, yet only an operator or keyword.
pub(super) const fn token(names: &'static str) -> Row {
    row(names, Fate::Token, Kind::Other, &[])
}

impl Row {
    pub const fn with(mut self, flag: Flag) -> Self {
        self.flag = Some(flag);
        self
    }
}

pub(super) const VALUE: Roles = &[("*", Role::Value)];
pub(super) const OPERANDS: Roles = &[("first", Role::Left), ("last", Role::Right)];
pub(super) const ASSIGNMENT: Roles = &[("left", Role::Target), ("right", Role::Value)];
pub(super) const KEY_VALUE: Roles = &[("first", Role::Key), ("last", Role::Value)];
pub(super) const CALL: Roles = &[("function", Role::Callee), ("arguments", Role::Argument)];
pub(super) const LOOP: Roles = &[("condition", Role::Condition), ("body", Role::Body)];
pub(super) const BRANCHES: Roles = &[
    ("initializer", Role::Init),
    ("condition", Role::Condition),
    ("consequence", Role::Then),
    ("alternative", Role::Else),
];
pub(super) const TRY: Roles = &[
    ("resources", Role::Init),
    ("body", Role::Body),
    ("@catch_clause", Role::Catch),
    ("@finally_clause", Role::Finally),
];

/// A language's rows and names, by the grammar's numbers.
pub(super) struct Table {
    pub grammar: tree_sitter::Language,
    kinds: Vec<(String, Row)>,
    fields: Vec<String>,
}

const UNLISTED: Row = node("", Kind::Other, &[]);

impl Table {
    /// Of two rows for one node kind, the later counts.
    pub fn new(grammar: tree_sitter::Language, rows: &[&[Row]]) -> Self {
        let rows = rows.iter().copied().flatten();
        let by_name: HashMap<_, _> = rows
            .flat_map(|row| row.names.split_whitespace().map(move |name| (name, *row)))
            .collect();
        let kinds = (0..grammar.node_kind_count() as u16).map(|id| {
            let name = grammar.node_kind_for_id(id).unwrap_or_default();
            let row = match by_name.get(name) {
                _ if !grammar.node_kind_is_named(id) => token(""),
                Some(row) => *row,
                None => UNLISTED,
            };
            let row = if name.ends_with("comment") {
                Row { fate: Fate::Skip, is_comment: true, ..row }
            } else {
                row
            };
            (name.to_owned(), row)
        });
        let fields = (0..=grammar.field_count() as u16)
            .map(|id| grammar.field_name_for_id(id).unwrap_or_default().to_owned());
        Self { kinds: kinds.collect(), fields: fields.collect(), grammar }
    }

    pub fn row(&self, id: u16) -> Row {
        self.kinds.get(usize::from(id)).map_or(node("", Kind::Error, &[]), |(_, row)| *row)
    }

    pub fn kind_name(&self, id: u16) -> &str {
        self.kinds.get(usize::from(id)).map_or("", |(name, _)| name)
    }

    pub fn field_name(&self, id: u16) -> &str {
        self.fields.get(usize::from(id)).map_or("", String::as_str)
    }
}
