//! What a check may know of the commits around a change.

use crate::change::FileChange;

/// An earlier commit whose message says that it fixes a bug, as it changed one file.
pub struct PastFix {
    pub commit: String,
    pub subject: String,
    pub change: FileChange,
}

pub trait History {
    /// The fixes to this file on the base side, newest first.
    fn fixes(&self, path: &str) -> Vec<PastFix>;

    /// The messages of the commits under review.
    fn messages(&self) -> Vec<String>;
}

pub struct NoHistory;

impl History for NoHistory {
    fn fixes(&self, _path: &str) -> Vec<PastFix> {
        Vec::new()
    }

    fn messages(&self) -> Vec<String> {
        Vec::new()
    }
}
