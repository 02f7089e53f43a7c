//! Commits and their messages.

use anyhow::Result;

use super::Repo;
use super::command::run;

/// A commit with exactly one parent.
#[derive(Debug, Clone)]
pub struct Commit {
    pub id: String,
    pub parent: String,
    pub message: String,
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

impl Repo {
    /// The newest commits of a revision or of a range `A..B`, without merges.
    pub fn log(&self, range: &str, limit: usize) -> Result<Vec<Commit>> {
        let options = [
            "-z",
            "--min-parents=1",
            "--max-parents=1",
            "--format=%H %P %B",
            &format!("--max-count={limit}"),
        ];
        let log = run(self.git().arg("log").args(options).args(["--end-of-options", range, "--"]))?;
        let commit = |record: &str| {
            let mut fields = record.splitn(3, ' ').map(str::to_owned);
            Some(Commit { id: fields.next()?, parent: fields.next()?, message: fields.next()? })
        };
        Ok(String::from_utf8_lossy(&log).split('\0').filter_map(commit).collect())
    }
}
