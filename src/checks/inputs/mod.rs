//! Values that become part of a query or a path, or that stand for a host.

mod loose_host_check;
mod sql_from_values;
mod sql_parameters;
mod sql_text;
mod unescaped_json;
mod unsanitized_file_name;

use super::Family;

pub(super) const FAMILY: Family = Family {
    title: "Queries, paths and hosts",
    rules: &[
        &loose_host_check::RULE,
        &sql_from_values::RULE,
        &unescaped_json::RULE,
        &unsanitized_file_name::RULE,
    ],
};
