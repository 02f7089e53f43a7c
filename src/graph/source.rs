//! Where a repository and its index are.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::index::{Index, State};
use crate::git::Repo;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Source {
    pub name: String,
    pub dir: PathBuf,
    pub state: State,
    pub cache_dir: PathBuf,
}

impl Source {
    /// It goes by the name of its folder.
    pub fn at(dir: &Path, state: &State, cache_dir: &Path) -> Result<Self> {
        let dir = Repo::open(dir)?.dir().canonicalize()?;
        let name = dir
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .trim_end_matches(".git")
            .to_owned();
        Ok(Self { name, dir, state: state.clone(), cache_dir: cache_dir.to_owned() })
    }

    /// Each once. Folders of one name are told apart by their parents.
    pub fn local(dirs: &[PathBuf], state: &State, cache_dir: &Path) -> Result<Vec<Self>> {
        let mut sources: Vec<Self> = Vec::new();
        for dir in dirs {
            let source = Self::at(dir, state, cache_dir)?;
            sources.extend(sources.iter().all(|it| it.dir != source.dir).then_some(source));
        }
        let names: Vec<_> = sources.iter().map(|it| it.name.clone()).collect();
        for source in sources
            .iter_mut()
            .filter(|it| names.iter().filter(|name| **name == it.name).count() > 1)
        {
            let parent = source.dir.parent().and_then(Path::file_name).unwrap_or_default();
            source.name = format!("{}/{}", parent.display(), source.name);
        }
        Ok(sources)
    }

    /// For answers, which an index that cannot be kept only slows down.
    pub fn open(&self) -> Result<Index> {
        Index::open_or_in_memory(Repo::open(&self.dir)?, &self.cache_dir)
    }
}
