//! The commits around a change, for the checks that look at them.

use crate::change::Change;
use crate::checks::{History, PastFix};
use crate::git::Repo;

pub(super) struct GitHistory;

impl GitHistory {
    pub fn new(_repo: &Repo, _change: &Change, _cache_dir: &std::path::Path) -> Self {
        Self
    }
}

impl History for GitHistory {
    fn fixes(&self, _path: &str) -> Vec<PastFix> {
        Vec::new()
    }

    fn messages(&self) -> Vec<String> {
        Vec::new()
    }
}
