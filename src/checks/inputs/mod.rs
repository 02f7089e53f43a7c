//! Values that become part of a query or a path.

mod sql_from_values;
mod sql_parameters;
mod sql_text;
mod unsanitized_file_name;

use super::Family;

pub(super) const FAMILY: Family = Family {
    title: "Values in queries and paths",
    rules: &[&sql_from_values::RULE, &unsanitized_file_name::RULE],
};
