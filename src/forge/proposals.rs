//! A branch of the bot's own, and a pull request from it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::error::found;
use super::{Client, PullRequest, RepoName, Result, User};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileUpdate {
    pub path: String,
    /// The blob that it replaces. The forge refuses if the file is another by now.
    sha: String,
    pub content: String,
}

impl FileUpdate {
    pub fn new(path: &str, blob: &str, content: &[u8]) -> Self {
        Self { path: path.to_owned(), sha: blob.to_owned(), content: STANDARD.encode(content) }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NewPull {
    pub head: String,
    pub base: String,
    pub title: String,
    pub body: String,
}

impl Client {
    pub async fn has_branch(&self, repo: &RepoName, name: &str) -> Result<bool> {
        let path: Vec<_> = std::iter::once("branches").chain(name.split('/')).collect();
        Ok(found(self.repo_api(Method::GET, repo, &path).send().await)?.is_some())
    }

    /// Makes `pull.head` with one commit on top of `pull.base`. The forge refuses if it exists.
    pub async fn commit_on_new_branch(
        &self,
        repo: &RepoName,
        pull: &NewPull,
        files: &[FileUpdate],
    ) -> Result<()> {
        let update = |FileUpdate { path, sha, content }: &FileUpdate| json!({ "operation": "update", "path": path, "sha": sha, "content": content });
        let commit = json!({
            "branch": pull.base, "new_branch": pull.head, "message": pull.title,
            "files": files.iter().map(update).collect::<Vec<_>>(),
        });
        self.repo_api(Method::POST, repo, &["contents"]).json(&commit).send().await.map(drop)
    }

    /// Gives its number, also if `author` has opened it before.
    pub async fn open_pull(&self, repo: &RepoName, author: &User, pull: &NewPull) -> Result<i64> {
        let filter = [("state", "open"), ("poster", &author.login)];
        let open: Vec<PullRequest> = self.list(&repo.path(&["pulls"]), &filter).await?;
        let is_it = |it: &PullRequest| it.head.name == pull.head && it.base.name == pull.base;
        let opened = match open.into_iter().find(is_it) {
            Some(opened) => opened,
            None => self.repo_api(Method::POST, repo, &["pulls"]).json(pull).read().await?,
        };
        Ok(opened.number)
    }
}
