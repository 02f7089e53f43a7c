//! Well-known traps of single languages and libraries.

mod effect_without_dependencies;
mod loose_equality;
mod mutable_default;
mod range_past_end;
mod unquoted_shell_variable;

use super::Family;

pub(super) const FAMILY: Family = Family {
    title: "Traps of a language",
    rules: &[
        &effect_without_dependencies::RULE,
        &loose_equality::RULE,
        &mutable_default::RULE,
        &range_past_end::RULE,
        &unquoted_shell_variable::RULE,
    ],
};
