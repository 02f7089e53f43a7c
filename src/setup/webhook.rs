//! The webhook: where it points, and keeping exactly one.

use anyhow::{Context, Result, bail, ensure};
use secrecy::SecretString;
use url::Url;

use super::app_ini::reachable;
use super::authority::Authority;
use crate::config::{Config, ForgeConfig};
use crate::forge::admin::{Hook, HookScope, lacks_scope};
use crate::forge::{Client, Error};

/// A hook has no name, so a parameter in its address says which bot it was made for.
const MARK: &str = "proofmark";

/// Where the forge reaches the service.
pub fn address(config: &Config) -> Result<Url> {
    let mut url = match &config.required_forge()?.webhook_url {
        Some(url) => url.clone(),
        None => format!("http://{}", reachable(config.server.listen)).parse()?,
    };
    ensure!(
        matches!(url.scheme(), "http" | "https"),
        "the webhook's address must begin with http:// or https://"
    );
    if url.path() == "/" {
        url.set_path("/webhook");
    }
    Ok(url)
}

/// The hooks that exist where ours belong. Listing them proves the right to change them.
pub struct Hooks(Vec<(HookScope, Vec<Hook>)>);

impl Hooks {
    pub async fn list(authority: &Authority<'_>, forge: &ForgeConfig) -> Result<Self> {
        let login = &authority.account.login;
        if forge.webhook_organisations.is_empty() {
            ensure!(
                authority.account.is_admin,
                "{login} is not a site admin; as an organisation's owner, add --org NAME"
            );
            let hooks = authority.client.hooks(&HookScope::Site).await?;
            return Ok(Self(vec![(HookScope::Site, hooks)]));
        }
        let mut all = Vec::new();
        for name in &forge.webhook_organisations {
            let scope = HookScope::Organisation(name.clone());
            match authority.client.hooks(&scope).await {
                Err(error @ (Error::Forbidden { .. } | Error::NotFound { .. }))
                    if !lacks_scope(&error) =>
                {
                    bail!("{login} owns no organisation named {name}; correct --org")
                }
                hooks => all.push((scope, hooks?)),
            }
        }
        Ok(Self(all))
    }

    pub fn were_made_for(&self, bot: &str) -> bool {
        self.0.iter().flat_map(|(_, hooks)| hooks).any(|hook| is_marked(hook, bot))
    }

    /// Gives their number.
    pub async fn remove(&self, client: &Client, bot: &str) -> Result<usize> {
        let mut removed = 0;
        for (scope, hooks) in &self.0 {
            for hook in hooks.iter().filter(|hook| is_marked(hook, bot)) {
                client.delete_hook(scope, hook.id).await.context("cannot remove the webhook")?;
                removed += 1;
            }
        }
        Ok(removed)
    }

    /// The forge neither shows a hook's secret nor lets it be changed, so ours is made anew. The old
    /// one goes last, so that no event falls between the two.
    pub async fn replace(
        &self,
        client: &Client,
        bot: &str,
        address: &Url,
        secret: &SecretString,
    ) -> Result<()> {
        let mut marked = address.clone();
        marked.query_pairs_mut().append_pair(MARK, bot);
        let is_ours = |hook: &&Hook| {
            is_marked(hook, bot) || hook.config.url.split('?').next() == Some(address.as_str())
        };
        for (scope, hooks) in &self.0 {
            client
                .create_hook(scope, &marked, secret)
                .await
                .context("cannot create the webhook")?;
            for hook in hooks.iter().filter(is_ours) {
                client
                    .delete_hook(scope, hook.id)
                    .await
                    .context("cannot remove the old webhook")?;
            }
        }
        Ok(())
    }
}

fn is_marked(hook: &Hook, bot: &str) -> bool {
    Url::parse(&hook.config.url).is_ok_and(|url| {
        url.query_pairs().any(|(key, value)| key == MARK && value.eq_ignore_ascii_case(bot))
    })
}
