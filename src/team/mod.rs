//! What a team adds to a review through its policy: rules of its own, and comments on that file.

mod pattern;
mod policy_check;
mod rules;

pub use policy_check::{RULE as POLICY_RULE, findings as policy_findings, language_note};
pub use rules::Rules;
