//! The only code that runs `git`. All calls block.

mod command;
mod diff;
mod mirror;
mod objects;
mod repo;

pub use diff::{Delta, EntryKind, Version};
pub use mirror::{Mirror, Remote};
pub use objects::{Content, Objects};
pub use repo::Repo;
