//! Code that holds two beliefs about one value, of which one must be wrong.

mod check_then_act;
mod missing_release;
mod null_dereference;
mod short_length_test;
mod unchecked_allocation;
mod use_after_free;
mod used_before_check;
mod uses;

use super::Family;

pub(super) const FAMILY: Family = Family {
    title: "Beliefs that contradict each other",
    rules: &[
        &check_then_act::RULE,
        &missing_release::RULE,
        &null_dereference::RULE,
        &short_length_test::RULE,
        &unchecked_allocation::RULE,
        &use_after_free::RULE,
        &used_before_check::RULE,
    ],
};
