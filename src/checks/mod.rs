//! The deterministic rules.

mod history;

pub use history::*;

use crate::change::FileChange;
use crate::finding::{Finding, Severity};
use crate::syntax::Parsed;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    All,
    SecurityOnly,
}

pub struct Rule {
    pub id: &'static str,
    pub severity: Severity,
    /// One line.
    pub summary: &'static str,
    /// Why it matters and where the rule stays silent, in Markdown.
    pub reason: &'static str,
}

pub fn catalog() -> impl Iterator<Item = &'static Rule> {
    [].iter()
}

/// What the change brought into this file.
pub fn run(
    _file: &FileChange,
    _parsed: &Parsed,
    _scope: Scope,
    _history: &dyn History,
) -> Vec<Finding> {
    Vec::new()
}

/// Whether the new version, with this line in place of that one, parses and trips no further check.
pub fn accepts_fix(_file: &FileChange, _parsed: &Parsed, _line: u32, _fixed: &str) -> bool {
    false
}

pub fn is_test_path(_path: &str) -> bool {
    false
}
