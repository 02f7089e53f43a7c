//! What to review, what to post, what is fixed and what is a repeat. Nothing here does I/O.

mod decide;
mod draft;
mod marks;
mod matching;
mod memory;
mod pass;
mod plan;
mod scope;
mod steering;
#[cfg(test)]
mod tests;

pub use decide::{Decision, Situation, decide};
pub use draft::{marked_fixed, new_review, updated_summary};
pub use marks::run_of;
pub use memory::{Memory, Print};
pub use pass::{Checkpoint, Manners, Pass, Sighting, Watched, sightings};
pub use plan::{Outcome, Post, plan};
pub use scope::{Occasion, Scope};
pub use steering::{Stated, Steering, marked_ignored, marked_reply, read_reply, stated};
