//! The repositories on the forge for which the bot is switched on.

use std::path::Path;

use anyhow::Result;

use crate::config::ForgeConfig;
use crate::forge::{Client, Repository};
use crate::git::Mirror;

const BRANCH: &str = "refs/heads/audited";

pub async fn switched_on(client: &Client, config: &ForgeConfig) -> Result<Vec<Repository>> {
    let bot = client.me().await?;
    let mut chosen = Vec::new();
    for repository in client.my_repositories().await? {
        let is_candidate = !repository.empty
            && !repository.archived
            && config.allows_owner(&repository.name.owner);
        if is_candidate && client.is_collaborator(&repository.name, &bot.login).await? {
            chosen.push(repository);
        }
    }
    Ok(chosen)
}

/// Into a mirror of its own, since the service may be using or deleting its mirrors at any time.
/// Gives the branch's last commit too.
pub fn fetch_default_branch(
    client: &Client,
    config: &ForgeConfig,
    repository: &Repository,
    dir: &Path,
) -> Result<(Mirror, String)> {
    let mirror = Mirror::open(dir)?;
    let remote = config.remote(client.clone_url(&repository.name))?;
    mirror.fetch(&remote, &[format!("refs/heads/{}:{BRANCH}", repository.default_branch)])?;
    let commit = mirror.repo().resolve(BRANCH)?;
    Ok((mirror, commit))
}
