//! Source files, parsed and lowered to one common form.
//!
//! A language is a table of its grammar's node kinds ([`table`]) and a function for what a table
//! cannot say. [`Kind`] describes the result.

#[cfg(test)]
mod conformance;
mod draft;
mod language;
mod languages;
mod lower;
mod node;
mod normalize;
mod outline;
mod parse;
mod scanners;
mod table;
mod tree;
mod view;
mod vocabulary;

pub use language::{Assignment, Language, Traits};
pub use node::Node;
pub use outline::{Boundary, Definition, describe};
pub use scanners::safe_to_scan;
pub use tree::Tree;
pub use view::is_listed;
pub use vocabulary::{Flag, Kind, Op, Role};

use crate::change::{ChangeKind, FileChange};
use crate::cores::CORES;
use crate::finding::{Message, Side};
use language::Spec;
use parse::Concrete;

const MAX_BYTES: usize = 8 << 20;
/// Low enough that a function may recurse over any tree.
const MAX_DEPTH: u32 = 500;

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

impl Parsed {
    pub fn new(file: &FileChange) -> Result<Self, Unparsed> {
        let text = if file.kind == ChangeKind::Deleted { &file.old } else { &file.new };
        let spec = Spec::detect(&file.path, text.as_str()).ok_or(Unparsed::UnknownLanguage)?;
        let concrete = Concrete::parse(spec, &file.new)?;
        let (new, old) = CORES.join(|| Tree::of(&concrete), || Tree::of(&concrete.before(file)?));
        let new = new?;
        // A change may be what brings a file within the limits; then all of it counts as new.
        let old = old.or_else(|_| new.reparse(Default::default()))?;
        Ok(Self { old, new })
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
        match self {
            Self::UnknownLanguage => Message::new("unparsed.unknown-language"),
            Self::TooLarge => {
                Message::new("unparsed.too-large").number("mebibytes", MAX_BYTES >> 20)
            }
            Self::TooDeep => Message::new("unparsed.too-deep").number("levels", MAX_DEPTH as usize),
            Self::TooSlow => Message::new("unparsed.too-slow"),
        }
    }
}
