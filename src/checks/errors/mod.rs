//! Things that happen later or elsewhere than the code expects: promises, errors and iteration.

mod async_callback;
mod changed_while_iterated;
mod loop_variable_closure;
mod missing_await;
mod null_task;
mod overwritten_error;
mod swallowed_error;
mod wrong_error;

use super::Family;
use super::prelude::*;

pub(super) const FAMILY: Family = Family {
    title: "Async, errors and iteration",
    rules: &[
        &async_callback::RULE,
        &changed_while_iterated::RULE,
        &loop_variable_closure::RULE,
        &missing_await::RULE,
        &null_task::RULE,
        &overwritten_error::RULE,
        &swallowed_error::RULE,
        &wrong_error::RULE,
    ],
};

/// A variable named as Go names its errors.
fn is_error(name: Node) -> bool {
    name.is(Kind::Name)
        && (name.text().ends_with("Err")
            || name.text().trim_end_matches(char::is_numeric).ends_with("err")
                && name.text() != "stderr")
}

/// The last of the values that a Go function returns, by custom its error.
fn last_result(exit: Node<'_>) -> Option<Node<'_>> {
    let value = exit.of(Kind::Return)?.value()?;
    if value.grammar() == "expression_list" { value.last_child() } else { Some(value) }
}
