//! Names, calls and formats that do not fit what the file says about them.

mod format_mismatch;
mod missing_interpolation;
mod override_mismatch;
mod removed_but_used;
mod syntax_error;
mod text_for_bytes;
mod undefined_name;
mod used_before_assignment;
mod wrong_arguments;

use super::Family;

pub(super) const FAMILY: Family = Family {
    title: "Names and calls",
    rules: &[
        &format_mismatch::RULE,
        &missing_interpolation::RULE,
        &override_mismatch::RULE,
        &removed_but_used::RULE,
        &syntax_error::RULE,
        &text_for_bytes::RULE,
        &undefined_name::RULE,
        &used_before_assignment::RULE,
        &wrong_arguments::RULE,
    ],
};
