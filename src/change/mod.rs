//! A diff as files and lines, and what of it is skipped and why.

mod attributes;
mod edit;
mod file;
mod load;
mod names;
mod skip;
mod text;

pub use edit::apply_suggestions;
pub use file::{ChangeKind, FileChange, Hunk};
pub use load::{Change, Entry, Head};
pub use names::{is_documentation, is_manifest, is_vendored, reasons_to_skip};
pub use skip::Skip;
pub use text::Text;
