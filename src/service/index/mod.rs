//! Keeps the symbol index of each repository up to date. What parses code runs in a child process.

mod siblings;

use anyhow::Result;
pub use siblings::siblings;
use url::Url;

use super::Folders;
use crate::config::Config;
use crate::forge::Repository;
use crate::git::{Mirror, Repo};
use crate::graph::{Index, Source, State};

/// The default branch's name in a mirror.
pub const DEFAULT_BRANCH: &str = "refs/proofmark/default";
const LOWEST_PRIORITY: i32 = 19;

/// Must not run beside another fetch into the same mirror.
pub fn fetch(config: &Config, id: i64, url: Url, default_branch: &str) -> Result<()> {
    let remote = config.required_forge()?.remote(url)?;
    Mirror::open(Folders::of(config).mirror(id))?
        .fetch(&remote, &[format!("refs/heads/{default_branch}:{DEFAULT_BRANCH}")])
}

/// From here on, this process gives way to every other.
pub fn update(config: &Config, id: i64) -> Result<()> {
    rustix::process::setpriority_process(None, LOWEST_PRIORITY)?;
    let folders = Folders::of(config);
    let mut index = Index::open(Repo::open(&folders.mirror(id))?, &folders.cache(id))?;
    index.update(&State::Revision(DEFAULT_BRANCH.to_owned()), &config.policy).map(drop)
}

/// Whether its default branch is in its mirror.
pub fn is_fetched(config: &Config, id: i64) -> bool {
    let mirror = Folders::of(config).mirror(id);
    let is_packed = || {
        std::fs::read_to_string(mirror.join("packed-refs"))
            .is_ok_and(|refs| refs.contains(DEFAULT_BRANCH))
    };
    mirror.join(DEFAULT_BRANCH).exists() || is_packed()
}

pub fn source(config: &Config, repository: &Repository) -> Source {
    let folders = Folders::of(config);
    Source {
        name: repository.name.to_string(),
        dir: folders.mirror(repository.id),
        state: State::Revision(DEFAULT_BRANCH.to_owned()),
        cache_dir: folders.cache(repository.id),
    }
}
