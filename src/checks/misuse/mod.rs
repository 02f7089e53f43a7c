//! A library or language feature that does something else than it appears to.

mod bytes_for_count;
mod constant_clamp;
mod header_after_status;
mod ineffective_break;
mod listener_never_removed;
mod logical_or_of_flags;
mod lost_update;
mod malformed_struct_tag;
mod mistaken_regex;
mod part_of_duration;
mod positions_for_elements;
mod stale_exit_status;
mod strip_takes_characters;
mod unprotected_yield;

use super::Family;

pub(super) const FAMILY: Family = Family {
    title: "Misused features",
    rules: &[
        &bytes_for_count::RULE,
        &constant_clamp::RULE,
        &header_after_status::RULE,
        &ineffective_break::RULE,
        &listener_never_removed::RULE,
        &logical_or_of_flags::RULE,
        &lost_update::RULE,
        &malformed_struct_tag::RULE,
        &mistaken_regex::RULE,
        &part_of_duration::RULE,
        &positions_for_elements::RULE,
        &stale_exit_status::RULE,
        &strip_takes_characters::RULE,
        &unprotected_yield::RULE,
    ],
};
