//! What a rule is made of. The same text is its help, its page in the docs and its tests.

use std::cell::OnceCell;

use super::History;
use super::regressions::Edited;
use super::report::Report;
use crate::analysis::Analysis;
use crate::change::FileChange;
use crate::finding::Severity;
use crate::syntax::{Kind, Language, Node};

pub struct Family {
    pub title: &'static str,
    pub rules: &'static [&'static Rule],
}

pub struct Rule {
    pub id: &'static str,
    pub severity: Severity,
    /// One line, without a full stop.
    pub summary: &'static str,
    /// Why it matters and where the rule stays silent, in Markdown.
    pub reason: &'static str,
    /// Empty for a rule that reads any file.
    pub languages: &'static [Language],
    /// Runs also on a file that the change marks as generated, and yields to `nosec`.
    pub is_security: bool,
    /// Runs also on test code.
    pub in_tests: bool,
    /// Other tools' names for the same thing, separated by spaces. A comment that silences one of
    /// them silences this rule.
    pub aliases: &'static str,
    /// Earlier rules of the catalog that say the same more surely, separated by spaces. This one is silent in a hunk where
    /// one of them speaks.
    pub yields_to: &'static str,
    /// Runs also on code that comes from another file, since the move may be what breaks it.
    pub on_moved_code: bool,
    /// Many findings in the same words have one cause, and get one comment.
    pub folds_repeats: bool,
    /// Whether the file shows that its authors write this on purpose.
    pub is_habit: fn(&Comparison) -> bool,
    /// Each gives one finding. The first is shown to people.
    pub bad: &'static [Example],
    /// Each gives none. The first is shown to people.
    pub good: &'static [Example],
    pub check: Check,
}

pub enum Check {
    /// Asked of each node of these kinds, in both versions; what the old one had is not reported.
    Node(&'static [Kind], for<'t> fn(&Analysis<'t>, Node<'t>) -> Option<Report<'t>>),
    /// The same, for a node that can hold several faults.
    Nodes(&'static [Kind], for<'t> fn(&Analysis<'t>, Node<'t>) -> Vec<Report<'t>>),
    /// Asked once for a file, and itself decides what is new.
    Change(for<'t> fn(&Comparison<'_, 't>) -> Vec<Report<'t>>),
    /// The same, and needs no tree.
    Text(fn(&FileChange, &dyn History) -> Vec<Report<'static>>),
    /// Run by another part of the pipeline.
    External,
}

pub struct Comparison<'a, 't> {
    pub file: &'a FileChange,
    pub old: &'a Analysis<'t>,
    pub new: &'a Analysis<'t>,
    pub history: &'a dyn History,
    pub(super) edited: OnceCell<Vec<Edited<'t>>>,
}

impl Rule {
    /// The fields that most rules leave as they are.
    pub const DEFAULT: Self = Self {
        id: "",
        severity: Severity::Warning,
        summary: "",
        reason: "",
        languages: Language::CODE,
        is_security: false,
        in_tests: false,
        aliases: "",
        yields_to: "",
        on_moved_code: false,
        folds_repeats: false,
        is_habit: |_| false,
        bad: &[],
        good: &[],
        check: Check::External,
    };
}

/// A small change to one file.
#[derive(Debug, Clone, Copy)]
pub struct Example {
    pub path: &'static str,
    /// None for a new file.
    pub before: Option<&'static str>,
    pub code: &'static str,
    /// The suggested line, without its indentation.
    pub fixed: Option<&'static str>,
}

impl Example {
    pub const fn new(path: &'static str, code: &'static str) -> Self {
        Self { path, before: None, code, fixed: None }
    }

    pub const fn was(self, before: &'static str) -> Self {
        Self { before: Some(before), ..self }
    }

    pub const fn fixed(self, line: &'static str) -> Self {
        Self { fixed: Some(line), ..self }
    }
}
