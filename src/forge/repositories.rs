use std::fmt;

use jiff::Timestamp;
use reqwest::Method;
use serde::{Deserialize, Serialize};
use url::Url;

use super::client::Call;
use super::error::found;
use super::{Client, Result};

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Repository {
    /// Unlike the name, it survives a rename or a transfer.
    pub id: i64,
    #[serde(rename = "full_name")]
    pub name: RepoName,
    /// The public address.
    pub html_url: String,
    pub default_branch: String,
    /// Every push moves it.
    pub updated_at: Timestamp,
    pub private: bool,
    #[serde(default)]
    pub archived: bool,
    #[serde(default)]
    pub empty: bool,
    /// Those of the account that asked.
    #[serde(default)]
    pub permissions: Permissions,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub struct Permissions {
    pub admin: bool,
    pub push: bool,
}

/// `owner/name`
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RepoName {
    pub owner: String,
    pub name: String,
}

impl TryFrom<String> for RepoName {
    type Error = &'static str;

    fn try_from(full_name: String) -> Result<Self, Self::Error> {
        match full_name.split('/').collect::<Vec<_>>()[..] {
            [owner, name] if !owner.is_empty() && !name.is_empty() => {
                Ok(Self { owner: owner.to_owned(), name: name.to_owned() })
            }
            _ => Err("a repository is named OWNER/REPO"),
        }
    }
}

impl From<RepoName> for String {
    fn from(name: RepoName) -> Self {
        name.to_string()
    }
}

impl fmt::Display for RepoName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.name)
    }
}

impl RepoName {
    /// The segments of an API path below this repository.
    pub(super) fn path<'a>(&'a self, segments: &[&'a str]) -> Vec<&'a str> {
        [&["repos", &self.owner, &self.name], segments].concat()
    }
}

impl Client {
    /// A call to `/api/v1/repos/OWNER/REPO/SEGMENTS`.
    pub fn repo_api(&self, method: Method, repo: &RepoName, segments: &[&str]) -> Call<'_> {
        self.api(method, &repo.path(segments))
    }

    /// `None` when it is gone, or private and closed to this account.
    pub async fn repository(&self, id: i64) -> Result<Option<Repository>> {
        found(self.api(Method::GET, &["repositories", &id.to_string()]).read().await)
    }

    pub async fn repository_named(&self, repo: &RepoName) -> Result<Option<Repository>> {
        found(self.repo_api(Method::GET, repo, &[]).read().await)
    }

    /// Those that the account owns or was given access to.
    pub async fn my_repositories(&self) -> Result<Vec<Repository>> {
        self.list(&["user", "repos"], &[]).await
    }

    /// For the bot, this is the switch: access through a team, or to a public repository, is not.
    pub async fn is_collaborator(&self, repo: &RepoName, login: &str) -> Result<bool> {
        let call = self.repo_api(Method::GET, repo, &["collaborators", login]);
        Ok(found(call.send().await)?.is_some())
    }

    /// At the configured address, whatever the forge calls itself in public.
    pub fn clone_url(&self, repo: &RepoName) -> Url {
        self.address(&[&repo.owner, &format!("{}.git", repo.name)])
    }
}
