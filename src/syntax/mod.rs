//! Source files, parsed and lowered to one common form.

use std::ops::Range;

use crate::change::FileChange;
use crate::finding::{Message, Side};

/// Both versions of one changed file, each parsed once.
pub struct Parsed {
    old: Tree,
    new: Tree,
}

/// Why a file has no tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unparsed {
    UnknownLanguage,
    TooLarge,
    TooDeep,
    TooSlow,
}

pub struct Tree;

/// A named function or class.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    pub name: String,
    pub is_function: bool,
    pub lines: Range<u32>,
}

/// A line on which a statement or definition begins, and how many others enclose it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Boundary {
    pub line: u32,
    pub depth: u32,
}

impl Parsed {
    pub fn new(_file: &FileChange) -> Result<Self, Unparsed> {
        Err(Unparsed::UnknownLanguage)
    }

    pub fn tree(&self, side: Side) -> &Tree {
        match side {
            Side::New => &self.new,
            Side::Old => &self.old,
        }
    }
}

impl Unparsed {
    pub fn message(self) -> Message {
        Message::new("unparsed.unknown-language")
    }
}

impl Tree {
    /// In source order, so an inner definition follows the one around it.
    pub fn definitions(&self) -> Vec<Definition> {
        Vec::new()
    }

    /// In source order, one a line.
    pub fn boundaries(&self) -> Vec<Boundary> {
        Vec::new()
    }
}

/// What the change adds, changes and removes, by name.
pub fn describe(_file: &FileChange, _parsed: &Parsed) -> Option<Message> {
    None
}
