//! The pipeline: from a change to a [`Review`].

mod value;

pub use value::{ChecksUse, FileRow, FileStatus, ModelUse, Review};
