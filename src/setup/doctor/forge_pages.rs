//! Whether the forge serves the switch, and the state that the switch shows.

use anyhow::{Result, ensure};
use reqwest::Method;

use super::Verdict;
use crate::config::Config;
use crate::forge::{Client, Error, User};
use crate::setup::advice::RELOAD_TEMPLATES;
use crate::setup::beacon::expiry;
use crate::setup::switch::{FOOTER, Switch};

pub async fn switch(
    config: &Config,
    client: &Client,
    bot: &User,
    is_running: bool,
) -> Result<Verdict> {
    let switch = Switch::new(&bot.login, config)?;
    // Every page has the footer, and this one is open even where sign-in is required.
    let page = page(client, "user/login").await?;
    let has_footer = page.as_ref().map(|page| page.contains("data-proofmark-version"));
    let mut served = Vec::new();
    for (path, _) in &switch.assets {
        served.push(self::page(client, path).await?);
    }
    if has_footer != Some(true) && served.iter().all(Option::is_none) {
        return Ok(Verdict::warning(
            "not installed; `proofmark setup` writes its files and says where they go. Adding the \
             bot as a collaborator does the same as the switch",
        ));
    }
    for ((path, ours), served) in switch.assets.iter().zip(&served) {
        let state = if served.is_some() { "is out of date" } else { "is missing" };
        ensure!(
            served.as_ref() == Some(ours),
            "public/{path} in the forge's custom folder {state}; run `proofmark setup` again"
        );
    }
    ensure!(
        page.is_none_or(|page| page.contains(&switch.version)),
        "the forge's pages lack the current lines of {FOOTER}; run `proofmark setup` again, then \
         {RELOAD_TEMPLATES}"
    );
    if is_running {
        let now = jiff::Timestamp::now();
        ensure!(
            expiry(&bot.description).is_some_and(|until| until > now),
            "it says that the service is down, which has not written its state into the profile of \
             {}; restart the service, and read its log",
            bot.login
        );
    }
    Ok(Verdict::fine("its files are served and up to date"))
}

/// `None` if it is not there, or somewhere else.
async fn page(client: &Client, path: &str) -> Result<Option<String>> {
    match client.call(Method::GET, &path.split('/').collect::<Vec<_>>()).send().await {
        Err(Error::NotFound { .. } | Error::Moved { .. }) => Ok(None),
        response => Ok(Some(response?.text().await?)),
    }
}
