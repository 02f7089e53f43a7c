//! The calls that the service never makes: accounts, tokens, webhooks, collaborators, repositories.

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::error::found;
use super::{Client, Error, RepoName, Repository, Result, User};

/// All that the bot's token may do.
pub const BOT_SCOPES: [&str; 4] =
    ["write:repository", "write:issue", "write:user", "read:organization"];
const HOOK_EVENTS: [&str; 4] = ["pull_request", "issue_comment", "push", "repository"];

/// Whose repositories a webhook reports on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HookScope {
    Site,
    Organisation(String),
}

impl HookScope {
    fn path(&self) -> Vec<&str> {
        match self {
            Self::Site => vec!["admin", "hooks"],
            Self::Organisation(name) => vec!["orgs", name, "hooks"],
        }
    }
}

#[derive(Debug, Deserialize)]
pub struct Hook {
    pub id: i64,
    pub config: HookConfig,
}

#[derive(Debug, Deserialize)]
pub struct HookConfig {
    #[serde(default)]
    pub url: String,
}

#[derive(Debug, Deserialize)]
pub struct TokenEntry {
    pub id: i64,
    pub name: String,
}

impl Client {
    pub async fn user_named(&self, login: &str) -> Result<Option<User>> {
        found(self.api(Method::GET, &["users", login]).read().await)
    }

    pub async fn create_user(&self, login: &str, email: &str, password: &str) -> Result<()> {
        let body = json!({
            "username": login, "email": email, "password": password, "must_change_password": false,
        });
        self.api(Method::POST, &["admin", "users"]).json(&body).send().await.map(drop)
    }

    pub async fn delete_user(&self, login: &str) -> Result<()> {
        self.api(Method::DELETE, &["admin", "users", login]).send().await.map(drop)
    }

    /// A new account must change its password first, and until then every call of its own is refused.
    pub async fn lift_first_login_lock(&self, login: &str) -> Result<()> {
        let body = json!({ "login_name": login, "source_id": 0, "must_change_password": false });
        self.api(Method::PATCH, &["admin", "users", login]).json(&body).send().await.map(drop)
    }

    pub async fn set_name_and_picture(&self, full_name: &str, png: &[u8]) -> Result<()> {
        let picture = json!({ "image": BASE64_STANDARD.encode(png) });
        self.api(Method::POST, &["user", "avatar"]).json(&picture).send().await?;
        let name = json!({ "full_name": full_name });
        self.api(Method::PATCH, &["user", "settings"]).json(&name).send().await.map(drop)
    }

    /// The calls on tokens need a password: the forge takes no token for them.
    pub async fn create_bot_token(&self, login: &str, name: &str) -> Result<SecretString> {
        #[derive(Deserialize)]
        struct Created {
            sha1: SecretString,
        }
        let body = json!({ "name": name, "scopes": BOT_SCOPES });
        let call = self.api(Method::POST, &["users", login, "tokens"]).json(&body);
        Ok(call.read::<Created>().await?.sha1)
    }

    pub async fn tokens(&self, login: &str) -> Result<Vec<TokenEntry>> {
        self.list(&["users", login, "tokens"], &[]).await
    }

    pub async fn delete_token(&self, login: &str, id: i64) -> Result<()> {
        let path = ["users", login, "tokens", &id.to_string()];
        self.api(Method::DELETE, &path).send().await.map(drop)
    }

    /// Those of [`BOT_SCOPES`] that this token lacks. A token cannot read its own scopes, but the
    /// forge checks them before it looks for the thing named, and nothing can be named `-`.
    pub async fn missing_scopes(&self) -> Result<Vec<&'static str>> {
        let probes: [(Method, &[&str]); 4] = [
            (Method::POST, &["repos", "-", "-", "statuses", "0"]),
            (Method::POST, &["repos", "-", "-", "issues"]),
            (Method::DELETE, &["user", "following", "-"]),
            (Method::GET, &["orgs", "-"]),
        ];
        let mut missing = Vec::new();
        for (scope, (method, path)) in BOT_SCOPES.into_iter().zip(probes) {
            match found(self.api(method, path).send().await) {
                Err(error @ Error::Forbidden { .. }) if lacks_scope(&error) => missing.push(scope),
                other => drop(other?),
            }
        }
        Ok(missing)
    }

    pub async fn hooks(&self, scope: &HookScope) -> Result<Vec<Hook>> {
        match scope {
            // This route ignores `page`, so paging through it might never end.
            HookScope::Site => {
                self.api(Method::GET, &scope.path()).query(&[("limit", 50)]).read().await
            }
            HookScope::Organisation(_) => self.list(&scope.path(), &[]).await,
        }
    }

    pub async fn create_hook(
        &self,
        scope: &HookScope,
        url: &Url,
        secret: &SecretString,
    ) -> Result<()> {
        let mut config =
            json!({ "url": url, "content_type": "json", "secret": secret.expose_secret() });
        if *scope == HookScope::Site {
            // Without this string it would be a default hook, only copied into new repositories.
            config["is_system_webhook"] = "true".into();
        }
        let body =
            json!({ "type": "gitea", "active": true, "events": HOOK_EVENTS, "config": config });
        self.api(Method::POST, &scope.path()).json(&body).send().await.map(drop)
    }

    pub async fn delete_hook(&self, scope: &HookScope, id: i64) -> Result<()> {
        let id = id.to_string();
        let path = [scope.path(), vec![&id]].concat();
        self.api(Method::DELETE, &path).send().await.map(drop)
    }

    /// Those of a user or an organisation that this account can see; `None` if there is no such owner.
    pub async fn repositories_of(&self, owner: &str) -> Result<Option<Vec<Repository>>> {
        found(self.list(&["users", owner, "repos"], &[]).await)
    }

    pub async fn add_writer(&self, repo: &RepoName, login: &str) -> Result<()> {
        let call = self.repo_api(Method::PUT, repo, &["collaborators", login]);
        call.json(&json!({ "permission": "write" })).send().await.map(drop)
    }

    pub async fn remove_collaborator(&self, repo: &RepoName, login: &str) -> Result<()> {
        self.repo_api(Method::DELETE, repo, &["collaborators", login]).send().await.map(drop)
    }

    /// A private repository with one commit on `main`: the account's own, or an organisation's.
    pub async fn create_scratch_repository(
        &self,
        organisation: Option<&str>,
        name: &str,
    ) -> Result<Repository> {
        let path = organisation.map_or(vec!["user", "repos"], |name| vec!["orgs", name, "repos"]);
        let body = json!({
            "name": name, "private": true, "auto_init": true, "readme": "Default",
            "default_branch": "main",
        });
        self.api(Method::POST, &path).json(&body).read().await
    }

    pub async fn open_scratch_pull(&self, repo: &RepoName) -> Result<()> {
        let file = json!({ "branch": "main", "new_branch": "probe", "content": "Cg==" });
        self.repo_api(Method::POST, repo, &["contents", "probe"]).json(&file).send().await?;
        let pull = json!({ "base": "main", "head": "probe", "title": "Webhook test" });
        self.repo_api(Method::POST, repo, &["pulls"]).json(&pull).send().await.map(drop)
    }

    pub async fn delete_repository(&self, repo: &RepoName) -> Result<()> {
        self.repo_api(Method::DELETE, repo, &[]).send().await.map(drop)
    }
}

/// The forge has several reasons for a 403, and tells them apart only in its message.
pub fn lacks_scope(error: &Error) -> bool {
    matches!(error, Error::Forbidden { message, .. } if message.contains("scope"))
}

pub fn is_first_login_lock(error: &Error) -> bool {
    matches!(error, Error::Forbidden { message, .. } if message.contains("change your password"))
}
