use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Client, RepoName, Result};

/// The name of the status line.
const CONTEXT: &str = "Proofmark";

/// The states that mean the same on every version of both forges, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StatusState {
    Success,
    Pending,
    /// The review could not be done.
    Error,
    /// The review found what the policy does not let pass.
    Failure,
}

impl Client {
    pub async fn set_status(
        &self,
        repo: &RepoName,
        commit: &str,
        state: StatusState,
        description: &str,
        link: Option<&str>,
    ) -> Result<()> {
        let body = json!({
            "context": CONTEXT, "state": state, "description": description,
            "target_url": link.unwrap_or_default(),
        });
        self.repo_api(Method::POST, repo, &["statuses", commit]).json(&body).send().await.map(drop)
    }
}
