//! Questions to an [`Index`](super::Index) that has been brought up to date.

mod calls;
mod overview;
mod passages;
mod symbols;

pub use calls::{Callee, Reference};
pub use overview::{Named, Overview, Part};
pub use passages::Passage;
pub use symbols::Described;
