//! Tries each link between a pull request and its review, for real, and says how to mend it.

mod delivery;
mod forge_pages;
mod machine;
mod pull;

use anyhow::Result;
pub use pull::explain_pull;

use super::{bot, unless_interrupted};
use crate::config::Config;
use crate::forge::Client;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Fine,
    /// Reviews arrive all the same.
    Warning,
    Fault,
    /// It depends on something that is broken.
    Untested,
}

/// Unless all is fine, `text` names the cause and the remedy.
pub struct Verdict {
    pub level: Level,
    pub text: String,
}

impl Verdict {
    fn fine(text: impl Into<String>) -> Self {
        Self { level: Level::Fine, text: text.into() }
    }

    fn warning(text: impl Into<String>) -> Self {
        Self { level: Level::Warning, text: text.into() }
    }

    fn untested(needs: &str) -> Self {
        Self { level: Level::Untested, text: format!("needs {needs}") }
    }
}

impl From<Result<Verdict>> for Verdict {
    fn from(result: Result<Verdict>) -> Self {
        result.unwrap_or_else(|error| Self { level: Level::Fault, text: format!("{error:#}") })
    }
}

/// Hands over each verdict as it is reached, since some take a while.
pub async fn examine(
    config: &Config,
    patience: std::time::Duration,
    mut report: impl FnMut(&'static str, Verdict) -> Result<()>,
) -> Result<()> {
    let forge = config.required_forge()?;
    report("Settings", machine::settings(config).into())?;
    report("Disk", machine::disk(&config.server.data_dir).into())?;

    let health = delivery::health(config).await;
    let is_running = health.is_ok();
    let running = |_| Verdict::fine(format!("runs at {}", config.server.listen));
    report("Service", health.map(running).into())?;

    let sign_in = async {
        let client = Client::from_config(forge)?;
        anyhow::Ok((bot::sign_in(&client).await?, client))
    };
    match sign_in.await {
        Ok((bot, client)) => {
            report(
                "Token",
                if bot.is_admin {
                    Verdict::warning(format!(
                        "{} is a site admin, which the bot should not be; run `proofmark setup`",
                        bot.login
                    ))
                } else {
                    Verdict::fine(format!("is {}'s, has every scope, and is not locked", bot.login))
                },
            )?;
            let (git, webhook) = delivery::probe(config, &client, is_running, patience).await?;
            report("Git", git)?;
            report("Webhook", webhook)?;
            report("Switch", forge_pages::switch(config, &client, &bot, is_running).await.into())?;
        }
        Err(error) => {
            report("Token", Err(error).into())?;
            for name in ["Git", "Webhook", "Switch"] {
                report(name, Verdict::untested("a working token"))?;
            }
        }
    }
    report("Model", unless_interrupted(machine::model(&config.model)).await?.into())
}
