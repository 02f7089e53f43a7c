//! The pipeline: from a change to a [`Review`].

mod checked;
mod filter;
mod history;
mod row;
mod value;

pub use checked::{Checked, Context};
pub use value::{ChecksUse, FileRow, FileStatus, ModelUse, Review};
