use jiff::Timestamp;
use reqwest::Method;
use serde::Deserialize;

use super::error::found;
use super::{Client, RepoName, Result, User};

#[derive(Debug, Clone, Deserialize)]
pub struct PullRequest {
    pub number: i64,
    pub title: String,
    pub state: PullState,
    #[serde(default)]
    pub draft: bool,
    pub merged: bool,
    /// Absent once the account is deleted.
    pub user: Option<User>,
    pub head: Branch,
    pub base: Branch,
    pub merge_base: String,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PullState {
    Open,
    Closed,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Branch {
    #[serde(rename = "ref")]
    pub name: String,
    pub sha: String,
    #[serde(default)]
    pub repo_id: i64,
}

impl Client {
    pub async fn pull(&self, repo: &RepoName, number: i64) -> Result<Option<PullRequest>> {
        let number = number.to_string();
        let call = self.repo_api(Method::GET, repo, &["pulls", &number]);
        let Some(mut pull): Option<PullRequest> = found(call.read().await)? else {
            return Ok(None);
        };
        // The forge names the tip of the branch, which may have moved on since the merge.
        if pull.merged
            && let Some(head) = self.tip(repo, &["pull", &number, "head"]).await?
        {
            pull.head.sha = head;
        }
        Ok(Some(pull))
    }

    async fn tip(&self, repo: &RepoName, reference: &[&str]) -> Result<Option<String>> {
        #[derive(Deserialize)]
        struct Reference {
            object: Object,
        }
        #[derive(Deserialize)]
        struct Object {
            sha: String,
        }
        let call = self.repo_api(Method::GET, repo, &[&["git", "refs"], reference].concat());
        let matches: Vec<Reference> = found(call.read().await)?.unwrap_or_default();
        Ok(matches.into_iter().next().map(|reference| reference.object.sha))
    }

    /// Whether it was opened, reopened, pushed to or given another base at `since` or later.
    pub async fn has_moved(&self, repo: &RepoName, number: i64, since: Timestamp) -> Result<bool> {
        #[derive(Deserialize)]
        struct Entry {
            #[serde(rename = "type")]
            kind: String,
        }
        let call = self.repo_api(Method::GET, repo, &["issues", &number.to_string(), "timeline"]);
        let entries: Option<Vec<Entry>> =
            found(call.query(&[("since", since)]).read().await)?.flatten();
        Ok(entries.into_iter().flatten().any(|entry| {
            matches!(entry.kind.as_str(), "pull_push" | "reopen" | "change_target_branch")
        }))
    }
}
