//! Which other repositories a review may use: those that every one of its readers could read, or
//! that were shared on purpose. The forge is asked each time, so that a withdrawal holds at once.

use anyhow::{Context, Result, anyhow};
use reqwest::Method;
use serde::Deserialize;

use crate::audit::switched_on;
use crate::change::Text;
use crate::config::policy::{self, Policy, PolicyFile};
use crate::config::{Config, toml_file};
use crate::forge::{self, Client, RepoName};
use crate::graph::Source;

/// Every field must be there: what the forge leaves unsaid is not public.
#[derive(Deserialize)]
struct Visibility {
    private: bool,
    internal: bool,
    owner: Owner,
}

#[derive(Deserialize)]
struct Owner {
    visibility: String,
}

/// It blocks, also inside a runtime: the pipeline that asks is not asynchronous.
pub fn siblings(config: &Config, id: i64) -> Result<Vec<Source>> {
    let ask = || {
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?
            .block_on(choose(config, id))
    };
    std::thread::scope(|scope| scope.spawn(ask).join())
        .map_err(|_| anyhow!("the thread ended early"))?
}

async fn choose(config: &Config, id: i64) -> Result<Vec<Source>> {
    let forge_config = config.required_forge()?;
    let forge = Client::from_config(forge_config)?;
    let own = forge.repository(id).await?.context("the repository is gone")?.name;
    let mut siblings = Vec::new();
    for other in switched_on(&forge, forge_config).await? {
        if other.id == id || other.name.owner != own.owner {
            continue;
        }
        let is_grouped = config.index.are_grouped([&own.to_string(), &other.name.to_string()]);
        if is_grouped
            || is_public(&forge, &other.name).await?
            || shares_with(&forge, &other.name, &own).await?
        {
            siblings.push(super::source(config, &other));
        }
    }
    siblings.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(siblings)
}

async fn is_public(forge: &Client, name: &RepoName) -> Result<bool> {
    let seen: Visibility = forge.repo_api(Method::GET, name, &[]).read().await?;
    Ok(!seen.private && !seen.internal && seen.owner.visibility == "public")
}

/// By the file on its default branch. One that is broken shares nothing.
async fn shares_with(forge: &Client, name: &RepoName, other: &RepoName) -> Result<bool> {
    let bytes = match forge.repo_api(Method::GET, name, &["raw", policy::PATH]).send().await {
        Err(forge::Error::NotFound { .. }) => return Ok(false),
        response => response?.bytes().await?,
    };
    let file = toml_file::parse::<PolicyFile>(&Text::decode(&bytes));
    Ok(file.is_ok_and(|file| Policy::of_operator(&file).access.shares_with(&other.to_string())))
}
