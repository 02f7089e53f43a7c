//! The pipeline: from a change to a [`Review`].

mod checked;
mod context;
mod file;
mod filter;
mod history;
mod row;
mod value;

pub use checked::Checked;
pub use context::Context;
pub use value::{ChecksUse, FileRow, FileStatus, ModelUse, Review};
