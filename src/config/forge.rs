use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use secrecy::SecretString;
use serde::Deserialize;
use url::Url;

use super::{Config, value_or_file};
use crate::git::Remote;

/// `[forge]`
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ForgeConfig {
    /// Where this machine reaches the forge. Links for people come from the forge itself.
    pub url: Url,
    token: Option<SecretString>,
    token_file: Option<PathBuf>,
    webhook_secret: Option<SecretString>,
    webhook_secret_file: Option<PathBuf>,
    /// Where the forge reaches the service, if not at `listen`.
    pub webhook_url: Option<Url>,
    /// Organisations that carry the webhook; empty means it is site-wide.
    #[serde(default)]
    pub webhook_organisations: Vec<String>,
    /// Certificates of a private authority, in PEM form.
    pub ca_file: Option<PathBuf>,
    /// Only these owners' repositories are reviewed; empty means everyone's.
    #[serde(default)]
    pub owners: Vec<String>,
}

impl ForgeConfig {
    pub fn token(&self) -> Result<SecretString> {
        secret("token", self.token.as_ref(), self.token_file.as_deref())
    }

    pub fn webhook_secret(&self) -> Result<SecretString> {
        secret("webhook_secret", self.webhook_secret.as_ref(), self.webhook_secret_file.as_deref())
    }

    /// How Git reaches the repository at `url`, as the bot.
    pub fn remote(&self, url: Url) -> Result<Remote> {
        Ok(Remote { url, token: self.token()?, ca_file: self.ca_file.clone() })
    }

    pub fn allows_owner(&self, owner: &str) -> bool {
        self.owners.is_empty() || self.owners.iter().any(|name| name.eq_ignore_ascii_case(owner))
    }
}

impl Config {
    /// For the commands that talk to a forge.
    pub fn required_forge(&self) -> Result<&ForgeConfig> {
        self.forge.as_ref().context(
            "the settings name no forge; pass the file that `proofmark setup` wrote with --config",
        )
    }
}

fn secret(key: &str, value: Option<&SecretString>, file: Option<&Path>) -> Result<SecretString> {
    value_or_file("forge", key, value, file)?
        .with_context(|| format!("[forge] has no `{key}`; add it, or run `proofmark setup`"))
}
