//! The pipeline: from a change to a [`Review`].

mod value;

pub use value::{FileRow, FileStatus, ModelUse, Review};
