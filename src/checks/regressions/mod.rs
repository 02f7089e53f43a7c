//! What only the old version beside the new one shows, and what was left in by mistake.

mod conflict_marker;
mod debugger_statement;
mod edited;
mod focused_test;
mod hazards;
mod ignored_parameter;
mod removed_argument;
mod removed_authorization;
mod removed_await;
mod removed_cleanup;
mod removed_copy;
mod removed_error_check;
mod removed_escape;
mod removed_fallback;
mod removed_guard;
mod removed_handler;
mod removed_lock;
mod removed_normalization;
mod removed_quotes;
mod removed_step;
mod replaced;
mod suppliers;
mod undoes_a_fix;
mod zero_counts_as_missing;

pub(super) use edited::Edited;

use super::Family;

pub(super) const FAMILY: Family = Family {
    title: "Before against after",
    rules: &[
        &conflict_marker::RULE,
        &debugger_statement::RULE,
        &focused_test::RULE,
        &ignored_parameter::RULE,
        &removed_argument::RULE,
        &removed_authorization::RULE,
        &removed_await::RULE,
        &removed_cleanup::RULE,
        &removed_copy::RULE,
        &removed_error_check::RULE,
        &removed_escape::RULE,
        &removed_fallback::RULE,
        &removed_guard::RULE,
        &removed_handler::RULE,
        &removed_lock::RULE,
        &removed_normalization::RULE,
        &removed_quotes::RULE,
        &removed_step::RULE,
        &undoes_a_fix::RULE,
        &zero_counts_as_missing::RULE,
    ],
};
