//! The deterministic rules. One rule is one file in its family's folder; [`Rule`] says what it holds.

mod basics;
mod beliefs;
mod engine;
mod errors;
#[cfg(test)]
mod examples;
mod external;
mod history;
mod infra;
mod inputs;
mod manual;
mod misuse;
mod names;
mod novelty;
mod regressions;
mod repeats;
mod report;
mod rule;
mod security;
mod slips;
mod suggestion;
mod suppression;
mod test_code;
mod words;

pub use engine::{Scope, accepts_fix, run, run_on_text};
pub use history::*;
pub use manual::manual;
pub use rule::{Example, Family, Rule};
pub use test_code::{is_published, is_test_path};

pub const FAMILIES: &[&Family] = &[
    &basics::FAMILY,
    &slips::FAMILY,
    &names::FAMILY,
    &beliefs::FAMILY,
    &errors::FAMILY,
    &misuse::FAMILY,
    &inputs::FAMILY,
    &security::FAMILY,
    &regressions::FAMILY,
    &infra::FAMILY,
    &crate::graph::FAMILY,
    &external::FAMILY,
    &external::DEPENDENCIES,
];

pub fn catalog() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| family.rules).copied()
}

/// What every rule's file needs.
mod prelude {
    pub(super) use super::report::Report;
    pub(super) use super::rule::{Check, Comparison, Example, Rule};
    pub(super) use crate::analysis::Analysis;
    pub(super) use crate::finding::Severity;
    pub(super) use crate::syntax::{Flag, Kind, Language, Node, Op, Role, is_listed};
}
