//! The switch for many repositories at once, with the token of someone who is their admin.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use globset::GlobBuilder;
use url::Url;

use super::authority::{ADMIN_TOKEN, ask_secret};
use super::bot::DEFAULT_LOGIN;
use crate::config::{Config, ForgeConfig};
use crate::forge::{Client, Credentials, RepoName, Repository};

pub struct Switchboard<'a> {
    admin: Client,
    bot: String,
    /// Absent for someone who does not run the service.
    forge: Option<&'a ForgeConfig>,
}

impl<'a> Switchboard<'a> {
    pub async fn open(config: &'a Config, url: Option<&Url>, bot: Option<&str>) -> Result<Self> {
        let forge = config.forge.as_ref().filter(|forge| url.is_none_or(|url| *url == forge.url));
        let url = url.or(forge.map(|forge| &forge.url)).context("name the forge with --url")?;
        let bot = match (bot, forge) {
            (Some(bot), _) => bot.to_owned(),
            (None, Some(forge)) => Client::from_config(forge)?.me().await?.login,
            (None, None) => DEFAULT_LOGIN.to_owned(),
        };
        let token =
            ask_secret(ADMIN_TOKEN, "your token with the scopes write:repository and read:user")?;
        let ca_file = forge.and_then(|forge| forge.ca_file.as_deref());
        let admin = Client::new(url, Credentials::Token(token), ca_file)?;
        ensure!(
            admin.user_named(&bot).await?.is_some(),
            "the forge has no account named {bot}; name the bot with --bot"
        );
        Ok(Self { admin, bot, forge })
    }

    /// Each pattern has to match, so that a slip stops the command before it changes anything.
    pub async fn find(&self, patterns: &[RepoName]) -> Result<Vec<Repository>> {
        let mut by_owner = BTreeMap::new();
        let mut found = BTreeMap::new();
        for pattern in patterns {
            if !by_owner.contains_key(&pattern.owner) {
                let all = self.admin.repositories_of(&pattern.owner).await?;
                by_owner.insert(&pattern.owner, all.unwrap_or_default());
            }
            let glob = GlobBuilder::new(&pattern.name).case_insensitive(true).build()?;
            let glob = glob.compile_matcher();
            let matches =
                by_owner[&pattern.owner].iter().filter(|repo| glob.is_match(&repo.name.name));
            let matches: Vec<_> =
                matches.map(|repo| (repo.name.to_string(), repo.clone())).collect();
            ensure!(!matches.is_empty(), "you can see no repository like {pattern}; correct it");
            found.extend(matches);
        }
        Ok(found.into_values().collect())
    }

    /// Gives the state afterwards, in words. With no `wanted` state it only looks.
    pub async fn turn(&self, repo: &Repository, wanted: Option<bool>) -> Result<&'static str> {
        let is_on = self.admin.is_collaborator(&repo.name, &self.bot).await?;
        if wanted.is_none_or(|on| on == is_on) {
            return Ok(if is_on { "on" } else { "off" });
        }
        if !is_on && repo.archived {
            return Ok("off (archived)");
        }
        ensure!(repo.permissions.admin, "you are not its admin");
        if is_on {
            self.admin.remove_collaborator(&repo.name, &self.bot).await?;
            return Ok("turned off");
        }
        let owner = &repo.name.owner;
        ensure!(
            self.forge.is_none_or(|forge| forge.allows_owner(owner)),
            "{owner} is not among the `owners` under [forge]"
        );
        self.admin.add_writer(&repo.name, &self.bot).await?;
        Ok("turned on")
    }
}
