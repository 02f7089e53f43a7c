//! Input that reaches a place where it does harm, and settings that switch protection off.

mod backtracking;
mod code_injection;
mod exponential_regex;
mod flow;
mod html_injection;
mod insecure_temp_file;
mod library;
mod path_traversal;
mod patterns;
mod shell_injection;
mod sources;
mod tls_verification_off;
mod unsafe_deserialization;
mod weak_random_secret;

pub(super) use library::calls;
pub(super) use patterns::pattern_of;
pub(super) use sources::decorator_name;
pub(super) use weak_random_secret::names_secret;

use super::Family;

pub(super) const FAMILY: Family = Family {
    title: "Security",
    rules: &[
        &code_injection::RULE,
        &exponential_regex::RULE,
        &html_injection::RULE,
        &insecure_temp_file::RULE,
        &path_traversal::RULE,
        &shell_injection::RULE,
        &tls_verification_off::RULE,
        &unsafe_deserialization::RULE,
        &weak_random_secret::RULE,
    ],
};
