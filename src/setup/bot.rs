//! The bot's account and token.

use anyhow::{Context, Result, bail, ensure};
use secrecy::SecretString;

use super::Options;
use super::authority::{Authority, ask_secret, client_for, secret_from_environment};
use super::webhook::Hooks;
use crate::config::ForgeConfig;
use crate::forge::admin::{BOT_SCOPES, is_first_login_lock};
use crate::forge::{Client, Credentials, Error, User};

const BOT_TOKEN: &str = "PROOFMARK_BOT_TOKEN";
pub const DEFAULT_LOGIN: &str = "proofmark";
/// For an account that has no bot badge.
const FULL_NAME: &str = "Proofmark (bot)";
const PICTURE: &[u8] = include_bytes!("../../forge-hooks/avatar.png");

pub struct Bot {
    pub login: String,
    /// `None` when the token in the settings is still good.
    pub new_token: Option<SecretString>,
    /// What was done, in a few words.
    pub outcome: &'static str,
}

/// Uses a token that is given or stored if it is fit, and else makes what is missing.
pub async fn provide(
    authority: &Authority<'_>,
    forge: &ForgeConfig,
    hooks: &Hooks,
    options: &Options,
) -> Result<Bot> {
    let account_of = async |token: &SecretString, full_name| {
        let client = client_for(forge, Credentials::Token(token.clone()))?;
        let account = fit_account(&client, authority, options).await?;
        if account.full_name.is_empty() {
            // No reason to lose a token that was just made.
            if let Err(error) = client.set_name_and_picture(full_name, PICTURE).await {
                eprintln!("proofmark: the bot is left without a name and picture: {error}");
            }
        }
        anyhow::Ok(account.login)
    };

    let given = secret_from_environment(BOT_TOKEN);
    if given.is_none()
        && let Ok(stored) = forge.token()
    {
        match account_of(&stored, FULL_NAME).await {
            Ok(login) => return Ok(Bot { login, new_token: None, outcome: "its token is kept" }),
            Err(error) => eprintln!("The stored token is replaced: {error:#}"),
        }
    }

    if given.is_some() || !authority.can_make_bot() {
        let wanted =
            format!("a token of the bot's account with the scopes {}", BOT_SCOPES.join(", "));
        let token = ask_secret(BOT_TOKEN, &wanted)?;
        let login = account_of(&token, FULL_NAME).await.context("cannot use the bot's token")?;
        return Ok(Bot { login, new_token: Some(token), outcome: "with the token that you gave" });
    }

    let login = options.bot.as_deref().unwrap_or(DEFAULT_LOGIN);
    let (full_name, outcome) = match authority.client.user_named(login).await? {
        None => (authority.create_bot(login).await?, "created, with a new token"),
        Some(account) => {
            refuse_people(&account, authority)?;
            // Whoever registered that name would get write access wherever the switch is turned on.
            ensure!(
                options.adopt_bot || hooks.were_made_for(login),
                "the forge already has an account named {login}; choose another name with --bot, \
                 or add --adopt-bot if that account is yours"
            );
            (None, "with a new token")
        }
    };
    authority.client.lift_first_login_lock(login).await?;
    let token = authority.replace_bot_token(login).await?;
    let login = account_of(&token, full_name.unwrap_or(FULL_NAME)).await?;
    Ok(Bot { login, new_token: Some(token), outcome })
}

async fn fit_account(
    client: &Client,
    authority: &Authority<'_>,
    options: &Options,
) -> Result<User> {
    let account = sign_in(client).await?;
    refuse_people(&account, authority)?;
    if let Some(wanted) = &options.bot {
        ensure!(
            wanted.eq_ignore_ascii_case(&account.login),
            "it belongs to {}, but --bot names {wanted}",
            account.login
        );
    }
    Ok(account)
}

pub fn refuse_people(account: &User, authority: &Authority<'_>) -> Result<()> {
    ensure!(
        !account.is_admin && account.id != authority.account.id,
        "{} is an admin or your own account; the bot needs an ordinary account of its own",
        account.login
    );
    Ok(())
}

/// The account behind the bot's token, if the token can do all that the bot does.
pub async fn sign_in(client: &Client) -> Result<User> {
    let missing = match client.missing_scopes().await {
        Err(error) if is_first_login_lock(&error) => bail!(
            "the account is locked until it changes its password; lift that with `gitea admin user \
             must-change-password --unset BOT`, or run `proofmark setup` again"
        ),
        Err(Error::Rejected { .. }) => bail!(
            "the forge does not know the token; it was mistyped or deleted, so make a new one with \
             `proofmark setup`"
        ),
        other => other?,
    };
    ensure!(
        missing.is_empty(),
        "the token lacks {}; make one with the scopes {}",
        missing.join(", "),
        BOT_SCOPES.join(", ")
    );
    Ok(client.me().await?)
}
