//! The symbol index and its queries. `docs/index.md` describes what it holds.
//!
//! [`extract`] turns a blob into [`facts`], which [`store`] keeps. A [`view`] puts them at their
//! paths for one state of a repository, and [`resolve`] follows names across them.

mod blob;
mod broken;
mod callees;
mod drift;
mod extract;
mod facts;
mod files;
mod index;
mod query;
mod resolve;
mod review;
mod rules;
mod sides;
mod source;
mod store;
mod view;

pub use blob::Outcome;
pub use callees::callees;
pub use index::{Coverage, Index, State};
pub use query::*;
pub use review::{Seen, review};
pub use rules::{BROKEN_CALLER, CROSS_REPO_DRIFT, FAMILY};
pub use sides::{Siblings, Surroundings};
pub use source::Source;
