//! What the index knows of one blob. Nothing in it depends on where the blob lies in a tree.

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// An expression, reduced to the steps that lead to what it names: `Store.().find` is the member
/// `find` of what calling `Store` gives. A declared type `Store` is `Store.()` as well.
pub mod chain {
    pub const CALL: &str = "()";
    /// Into and out of Rust's `Option` and `Result`.
    pub const WRAP: &str = "<";
    pub const UNWRAP: &str = ">";
    pub const THIS: &str = "@";
    pub const THIS_TYPE: &str = "@@";
    pub const SUPER: &str = "^";
    /// The namespace that holds all others.
    pub const TOP: &str = "~";
    pub const UNKNOWN: &str = "?";

    pub fn last(chain: &str) -> &str {
        chain.rsplit('.').next().unwrap_or(chain)
    }

    pub fn join(chain: &str, step: &str) -> String {
        if chain.is_empty() { step.to_owned() } else { [chain, step].join(".") }
    }

    /// `a.b`, `a`, and the empty chain.
    pub fn prefixes(chain: &str) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(chain), |chain| {
            (!chain.is_empty()).then(|| chain.rsplit_once('.').map_or("", |(outer, _)| outer))
        })
    }
}

/// The owner of what a JavaScript module exports.
pub const EXPORTS: &str = "exports";
/// Sets apart the name of a class that is declared inside a function, or has no name.
pub const LOCAL_MARK: char = '#';

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// The package or namespace, with dots.
    pub package: String,
    pub definitions: Vec<Definition>,
    /// Stored apart, since they are most of the facts and many look-ups need none.
    #[serde(skip)]
    pub uses: Vec<Use>,
    pub imports: Vec<Import>,
    pub constants: Vec<Constant>,
    /// It may define more than is listed: by macros, at run time, or where the parser gave up.
    pub is_open: bool,
    /// The name of a header does not tell.
    pub is_cpp: bool,
    /// The definitions in the order of their names, worked out when first asked for.
    #[serde(skip)]
    pub(super) by_name: OnceCell<Vec<usize>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    #[default]
    Function,
    Constructor,
    Type,
    Interface,
    Module,
    /// Members for a type that is declared elsewhere: Rust's `impl`, Swift's `extension`.
    Extension,
    Value,
    /// A second name for what `gives` names.
    Alias,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Public,
    Static,
    Abstract,
    Override,
    /// Called through its type, it takes the object as a first argument.
    Receiver,
    /// It has a decorator, a condition or a syntax error, so it may not be what it seems.
    Uncertain,
    /// It exists because something assigns to it.
    Assigned,
    /// It is read like a field, and gives its result.
    Getter,
    Prototype,
    /// Other files may add members to this type.
    Partial,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub name: String,
    /// The types and modules around it, with dots.
    pub owner: String,
    pub sort: Sort,
    /// The line of its name.
    pub line: u32,
    pub last_line: u32,
    pub signature: String,
    /// Without the receiver; none where they are not known.
    pub parameters: Option<Vec<Parameter>>,
    /// The chain of its value or result.
    pub gives: String,
    pub bases: Vec<String>,
    pub(super) marks: u16,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub passing: Passing,
    pub is_optional: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passing {
    /// Also by keyword, where the language has that.
    #[default]
    Position,
    Keyword,
    Rest,
    KeywordRest,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Use {
    pub chain: String,
    pub line: u32,
    /// The index of the innermost definition around it.
    pub within: Option<u32>,
    pub call: Option<Arguments>,
    /// The author expects that it may fail.
    pub is_guarded: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Arguments {
    pub positional: usize,
    pub keywords: Vec<String>,
    /// How many lines follow that of the name.
    pub more_lines: u32,
    /// The call is written with `new`.
    pub constructs: bool,
    /// There may be more, from a spread.
    pub is_open: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// The name that it binds; `*` for all that the module has, empty for none.
    pub name: String,
    /// As written; empty where the language reaches modules by a chain alone.
    pub module: String,
    /// The chain from the module to what is imported.
    pub chain: String,
    pub line: u32,
    /// The inline module that holds it, or [`EXPORTS`] for what is only passed on.
    pub owner: String,
    pub is_guarded: bool,
}

/// A string on which programs must agree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constant {
    pub kind: ConstantKind,
    /// In a route, `{}` stands for each part that varies.
    pub value: String,
    pub line: u32,
    /// This place serves the route, sets the variable or names the constant; others only use it.
    pub defines: bool,
    /// Of a route that is served; empty for any.
    pub method: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ConstantKind {
    Route,
    Variable,
    Topic,
    Service,
    Image,
    Text,
}

impl ConstantKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Route => "route",
            Self::Variable => "variable",
            Self::Topic => "topic",
            Self::Service => "service",
            Self::Image => "image",
            Self::Text => "constant",
        }
    }
}

impl Constant {
    pub fn new(kind: ConstantKind, value: impl Into<String>, line: u32, defines: bool) -> Self {
        Self { kind, value: value.into(), line, defines, method: String::new() }
    }
}

impl Sort {
    pub fn has_members(self) -> bool {
        matches!(self, Self::Type | Self::Interface | Self::Module | Self::Extension)
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Constructor)
    }
}

impl Definition {
    pub fn has(&self, mark: Mark) -> bool {
        self.marks & 1 << mark as u16 != 0
    }

    pub(super) fn mark(&mut self, mark: Mark, holds: bool) {
        self.marks |= u16::from(holds) << mark as u16;
    }

    /// With its owner: what its own members have as theirs.
    pub fn full_name(&self) -> String {
        chain::join(&self.owner, &self.name)
    }

    /// The name that people know it by.
    pub fn title(&self) -> String {
        let owner =
            self.owner.strip_prefix(EXPORTS).map_or(&*self.owner, |it| it.trim_matches('.'));
        let parts = owner.split('.').chain([&*self.name]);
        let plain = parts.filter_map(|part| part.split(LOCAL_MARK).next());
        plain.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".")
    }

    /// Whether someone who looks for its name wants to see it.
    pub fn is_listed(&self) -> bool {
        !matches!(self.sort, Sort::Alias | Sort::Extension)
            && !self.name.contains(LOCAL_MARK)
            && !self.owner.contains(LOCAL_MARK)
    }

    pub fn lines(&self) -> RangeInclusive<u32> {
        self.line..=self.last_line
    }
}

impl Use {
    pub fn name(&self) -> &str {
        chain::last(&self.chain)
    }
}

impl Facts {
    /// The indices of the definitions with this name.
    pub fn named(&self, name: &str) -> &[usize] {
        let name_at = |index: &usize| self.definitions[*index].name.as_str();
        let by_name = self.by_name.get_or_init(|| {
            let mut indices: Vec<_> = (0..self.definitions.len()).collect();
            indices.sort_by_key(name_at);
            indices
        });
        let rest = &by_name[by_name.partition_point(|it| name_at(it) < name)..];
        &rest[..rest.partition_point(|it| name_at(it) == name)]
    }

    pub fn enclosing(&self, place: &Use) -> Option<&Definition> {
        self.definitions.get(place.within? as usize)
    }
}
