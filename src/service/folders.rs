//! The data folder.

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::config::Config;

#[derive(Debug, Clone, Copy)]
pub struct Folders<'a> {
    root: &'a Path,
}

impl<'a> Folders<'a> {
    pub fn of(config: &'a Config) -> Self {
        Self { root: &config.server.data_dir }
    }

    /// Makes the folder and keeps other instances out of it for as long as the file is open.
    pub fn claim(self) -> Result<File> {
        let root = self.root.display();
        let unusable = || format!("cannot write to {root}; correct `data_dir` under [server]");
        let made = DirBuilder::new().recursive(true).mode(0o700).create(self.repositories());
        let lock =
            made.and_then(|()| File::create(self.root.join("lock"))).with_context(unusable)?;
        match lock.try_lock() {
            Ok(()) => Ok(lock),
            Err(TryLockError::WouldBlock) => {
                bail!("another Proofmark is using {root}; stop it, or choose another `data_dir`")
            }
            Err(TryLockError::Error(error)) => Err(error).with_context(unusable),
        }
    }

    fn repositories(self) -> PathBuf {
        self.root.join("repositories")
    }

    /// Holds all that is kept of a repository's content.
    pub fn repository(self, id: i64) -> PathBuf {
        self.repositories().join(id.to_string())
    }

    pub fn repository_ids(self) -> impl Iterator<Item = i64> {
        let entries = std::fs::read_dir(self.repositories()).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
    }

    pub fn mirror(self, repository: i64) -> PathBuf {
        self.repository(repository).join("mirror.git")
    }

    /// The model's answers, and what the checks have learnt of the history.
    pub fn cache(self, repository: i64) -> PathBuf {
        self.repository(repository).join("cache")
    }

    pub fn calibration(self) -> PathBuf {
        self.root.join("calibration")
    }
}
