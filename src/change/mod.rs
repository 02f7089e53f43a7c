//! A diff as files and lines, and what of it is skipped and why.

mod file;
mod text;

pub use file::{ChangeKind, FileChange, Hunk};
pub use text::Text;
