use jiff::Timestamp;
use serde::Deserialize;

use super::{Client, PullState, RepoName, Result};

/// A pull request in any repository that the account can read, switched on or not.
#[derive(Debug, Clone, Deserialize)]
pub struct FoundPull {
    pub number: i64,
    pub state: PullState,
    pub created_at: Timestamp,
    pub repository: FoundRepository,
}

#[derive(Debug, Clone, Deserialize)]
pub struct FoundRepository {
    pub id: i64,
    #[serde(rename = "full_name")]
    pub name: RepoName,
}

impl Client {
    /// Newest first. One call for every 50 results, however many repositories there are.
    pub async fn pulls_updated_since(&self, since: Timestamp) -> Result<Vec<FoundPull>> {
        self.search_pulls(&[("state", "all"), ("since", &since.to_string())]).await
    }

    pub async fn pulls_awaiting_my_review(&self) -> Result<Vec<FoundPull>> {
        self.search_pulls(&[("state", "open"), ("review_requested", "true")]).await
    }

    /// Those updated since then in which the account was ever mentioned.
    pub async fn pulls_mentioning_me(&self, since: Timestamp) -> Result<Vec<FoundPull>> {
        self.search_pulls(&[("state", "all"), ("mentioned", "true"), ("since", &since.to_string())])
            .await
    }

    async fn search_pulls(&self, filters: &[(&str, &str)]) -> Result<Vec<FoundPull>> {
        self.list(&["repos", "issues", "search"], &[&[("type", "pulls")], filters].concat()).await
    }
}
