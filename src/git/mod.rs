//! The only code that runs `git`. All calls block.

mod command;
mod diff;
mod log;
mod mirror;
mod objects;
mod repo;
mod tree;

pub use diff::{Delta, EntryKind, Version};
pub use log::{Commit, FixCommit, describes_fix};
pub use mirror::{Mirror, Remote};
pub use objects::Content;
pub use repo::Repo;
