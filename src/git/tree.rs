//! All the files of a commit, or of a checkout.

use anyhow::Result;

use super::command::run;
use super::diff::version;
use super::{Repo, Version};

impl Repo {
    pub fn tree(&self, commit: &str) -> Result<Vec<Version>> {
        let listing = run(self.git().args([
            "ls-tree",
            "-r",
            "-z",
            "--full-tree",
            "--end-of-options",
            commit,
        ]))?;
        let file = |record: &[u8]| {
            let (header, path) = record.split_at(record.iter().position(|&byte| byte == b'\t')?);
            let mut fields = str::from_utf8(header).ok()?.split(' ');
            version(fields.next()?, fields.nth(1)?, &path[1..], None)
        };
        Ok(listing.split(|&byte| byte == 0).filter_map(file).collect())
    }

    /// With uncommitted edits and new files. The `id` of an edited or new file is all zeros.
    pub fn work_tree(&self) -> Result<Vec<Version>> {
        Ok(self.diff_work_tree(None)?.into_iter().filter_map(|delta| delta.new).collect())
    }
}
