//! What only the old version beside the new one shows, and what was left in by mistake.

mod conflict_marker;
mod debugger_statement;
mod edited;
mod focused_test;
mod hazards;
mod removed_authorization;
mod removed_cleanup;
mod removed_escape;
mod removed_guard;
mod removed_handler;
mod suppliers;
mod undoes_a_fix;

use super::Family;

pub(super) const FAMILY: Family = Family {
    title: "Before against after",
    rules: &[
        &conflict_marker::RULE,
        &debugger_statement::RULE,
        &focused_test::RULE,
        &removed_authorization::RULE,
        &removed_cleanup::RULE,
        &removed_escape::RULE,
        &removed_guard::RULE,
        &removed_handler::RULE,
        &undoes_a_fix::RULE,
    ],
};
