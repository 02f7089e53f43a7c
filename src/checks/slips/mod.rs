//! Code that cannot be what its author meant.

mod compared_by_identity;
mod constant_condition;
mod dropped_result;
mod endless_recursion;
mod jump_outside_loop;
mod mismatched_range;
mod misplaced_parenthesis;
mod missing_comma;
mod operator_precedence;
mod repeated_condition;
mod repeated_definition;
mod repeated_key;
mod same_branches;
mod same_operand;
mod self_assignment;
mod size_of_pointer;
mod stalled_loop;
mod stray_semicolon;
mod swapped_arguments;
mod unreachable_code;
mod unrenamed_copy;
mod wrong_delegate;
mod wrong_loop_counter;

use super::Family;

pub(super) const FAMILY: Family = Family {
    title: "Slips",
    rules: &[
        &compared_by_identity::RULE,
        &constant_condition::RULE,
        &dropped_result::RULE,
        &endless_recursion::RULE,
        &jump_outside_loop::RULE,
        &mismatched_range::RULE,
        &misplaced_parenthesis::RULE,
        &missing_comma::RULE,
        &operator_precedence::RULE,
        &repeated_condition::RULE,
        &repeated_definition::RULE,
        &repeated_key::RULE,
        &same_branches::RULE,
        &same_operand::RULE,
        &self_assignment::RULE,
        &size_of_pointer::RULE,
        &stalled_loop::RULE,
        &stray_semicolon::RULE,
        &swapped_arguments::RULE,
        &unreachable_code::RULE,
        &unrenamed_copy::RULE,
        &wrong_delegate::RULE,
        &wrong_loop_counter::RULE,
    ],
};
