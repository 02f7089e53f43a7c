//! The rights that setup borrows for one run. None of them is stored.

use std::io::IsTerminal;

use anyhow::{Context, Result, bail, ensure};
use secrecy::SecretString;

use super::forge_program::{ForgeProgram, TemporaryAdmin, email};
use super::{Options, random_hex};
use crate::config::ForgeConfig;
use crate::forge::admin::{BOT_SCOPES, lacks_scope};
use crate::forge::{Client, Credentials, Error, User};

pub const ADMIN_TOKEN: &str = "PROOFMARK_ADMIN_TOKEN";
const ADMIN_PASSWORD: &str = "PROOFMARK_ADMIN_PASSWORD";
const TOKEN_NAME_PREFIX: &str = "proofmark-setup-";

pub struct Authority<'a> {
    pub client: Client,
    pub account: User,
    /// The forge manages tokens only for someone who gives a password.
    by_password: Option<Client>,
    local: Option<(&'a ForgeProgram, TemporaryAdmin<'a>)>,
}

impl<'a> Authority<'a> {
    /// In the way that the options ask for.
    pub async fn obtain(
        forge: &ForgeConfig,
        program: Option<&'a ForgeProgram>,
        options: &Options,
    ) -> Result<Self> {
        match (program, &options.admin) {
            (Some(program), _) => Self::through_program(forge, program).await,
            (None, Some(admin)) => Self::by_password(forge, admin).await,
            (None, None) => Self::by_token(forge).await,
        }
    }

    async fn through_program(forge: &ForgeConfig, program: &'a ForgeProgram) -> Result<Self> {
        let admin = program.temporary_admin()?;
        // A token, because the site may have switched passwords off for its API.
        let scopes = ["write:admin", "write:organization", "read:user"];
        let token = program.create_token(&admin.login, "setup", &scopes)?;
        let client = client_for(forge, Credentials::Token(token))?;
        let account = match client.me().await {
            Err(Error::Rejected { .. }) => bail!(
                "the forge at {} is not the one that {} describes; correct --url or --forge-config",
                forge.url,
                program.ini_path.display()
            ),
            other => other?,
        };
        let password =
            Credentials::Password { user: admin.login.clone(), password: admin.password.clone() };
        let by_password = Some(client_for(forge, password)?);
        Ok(Self { client, account, by_password, local: Some((program, admin)) })
    }

    async fn by_password(forge: &ForgeConfig, user: &str) -> Result<Self> {
        let password = ask_secret(ADMIN_PASSWORD, &format!("the password of {user}"))?;
        let client = client_for(forge, Credentials::Password { user: user.to_owned(), password })?;
        let account = match client.me().await {
            Err(Error::Rejected { message }) => bail!(
                "the forge rejected the password of {user} ({message}); correct it, or with \
                 two-factor sign-in leave out --admin and give a token"
            ),
            other => other?,
        };
        Ok(Self { by_password: Some(client.clone()), client, account, local: None })
    }

    async fn by_token(forge: &ForgeConfig) -> Result<Self> {
        let (whose, scope) = match forge.webhook_organisations[..] {
            [] => ("a site admin", "write:admin"),
            _ => ("the organisation's owner", "write:organization"),
        };
        let wanted = format!("a token of {whose} with the scopes {scope} and read:user");
        let client = client_for(forge, Credentials::Token(ask_secret(ADMIN_TOKEN, &wanted)?))?;
        let account = match client.me().await {
            Err(error) if lacks_scope(&error) => bail!("the token lacks a scope; give {wanted}"),
            other => other.context("cannot sign in with the admin's token")?,
        };
        Ok(Self { client, account, by_password: None, local: None })
    }

    pub fn can_make_bot(&self) -> bool {
        self.account.is_admin && self.by_password.is_some()
    }

    /// Gives the name to show for it: an account without the bot badge has to say what it is.
    pub async fn create_bot(&self, login: &str) -> Result<Option<&'static str>> {
        if let Some((program, _)) = &self.local
            && program.has_bot_type()?
        {
            program.create_user(login, &["--user-type", "bot"])?;
            return Ok(Some("Proofmark"));
        }
        // Nobody keeps it. The start meets any rule on password complexity.
        let password = format!("Aa1!{}", random_hex(32)?);
        self.client.create_user(login, &email(login), &password).await?;
        Ok(None)
    }

    /// Also revokes the tokens of earlier runs, which nothing uses any more.
    pub async fn replace_bot_token(&self, login: &str) -> Result<SecretString> {
        let name = format!("{TOKEN_NAME_PREFIX}{}", random_hex(4)?);
        let token = match &self.local {
            Some((program, _)) => program.create_token(login, &name, &BOT_SCOPES)?,
            None => self.client.create_bot_token(login, &name).await?,
        };
        if let Err(error) = self.revoke_tokens(login, Some(&name)).await {
            eprintln!("proofmark: any earlier token of {login} stays valid: {error}");
        }
        Ok(token)
    }

    /// Those that setup made, if it has the right to.
    pub async fn revoke_tokens(&self, login: &str, keep: Option<&str>) -> Result<(), Error> {
        let Some(client) = self.by_password.as_ref().filter(|_| self.account.is_admin) else {
            return Ok(());
        };
        for token in client.tokens(login).await? {
            if token.name.starts_with(TOKEN_NAME_PREFIX) && Some(token.name.as_str()) != keep {
                client.delete_token(login, token.id).await?;
            }
        }
        Ok(())
    }
}

pub fn client_for(forge: &ForgeConfig, credentials: Credentials) -> Result<Client> {
    Client::new(&forge.url, credentials, forge.ca_file.as_deref())
}

pub fn secret_from_environment(variable: &str) -> Option<SecretString> {
    let value = std::env::var(variable).ok()?;
    let value = value.trim_end_matches(['\r', '\n']);
    (!value.is_empty()).then(|| value.into())
}

/// Never from an argument, which other users and the shell's history would see.
pub fn ask_secret(variable: &str, what: &str) -> Result<SecretString> {
    if let Some(secret) = secret_from_environment(variable) {
        return Ok(secret);
    }
    ensure!(
        std::io::stdin().is_terminal(),
        "this needs {what}; set {variable}, or run it in a terminal (see --help)"
    );
    let typed = rpassword::prompt_password(format!("Enter {what}: "));
    Ok(typed.context("cannot read from the terminal")?.into())
}
