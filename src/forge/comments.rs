//! What people write on a pull request, and the ways to answer.

use jiff::Timestamp;
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::error::found;
use super::{Client, PostedReview, RepoName, Result, ReviewState, User};
use crate::finding::Side;

/// On the timeline, on a line of code, or the text of a review.
#[derive(Debug, Clone, Deserialize)]
pub struct Comment {
    pub id: i64,
    pub user: Option<User>,
    pub body: String,
    pub html_url: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Set if it was copied from another forge; `user` is then whoever copied it.
    #[serde(default)]
    pub original_author: String,
    #[serde(flatten)]
    pub anchor: Option<Anchor>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Anchor {
    #[serde(rename = "pull_request_review_id")]
    pub review: i64,
    /// The head that this review was of.
    #[serde(skip)]
    pub commit: String,
    pub path: String,
    position: u32,
    original_position: u32,
    diff_hunk: String,
}

impl Anchor {
    /// As it was when the thread began.
    pub fn line(&self) -> (Side, u32) {
        match self.position {
            0 => (Side::Old, self.original_position),
            line => (Side::New, line),
        }
    }

    /// That line's text.
    pub fn code(&self) -> &str {
        self.diff_hunk.lines().next_back().and_then(|line| line.get(1..)).unwrap_or_default()
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct Reaction {
    pub user: Option<User>,
    /// Such as `+1` or `eyes`.
    pub content: String,
}

#[derive(Deserialize)]
struct DatedReview {
    #[serde(flatten)]
    review: PostedReview,
    commit_id: String,
    submitted_at: Timestamp,
}

impl Client {
    /// Everybody's, of all three kinds, oldest first.
    pub async fn comments(&self, repo: &RepoName, number: i64) -> Result<Vec<Comment>> {
        let number = number.to_string();
        let mut all: Vec<Comment> = self.whole_list(repo, &["issues", &number, "comments"]).await?;
        let reviews = self.list(&repo.path(&["pulls", &number, "reviews"]), &[]).await;
        for DatedReview { review, commit_id, submitted_at } in found(reviews)?.unwrap_or_default() {
            if matches!(review.state, ReviewState::Pending | ReviewState::RequestReview) {
                continue;
            }
            if review.comments_count > 0 {
                let path = ["pulls", &number, "reviews", &review.id.to_string(), "comments"];
                let mut comments: Vec<Comment> = self.whole_list(repo, &path).await?;
                for anchor in comments.iter_mut().flat_map(|comment| &mut comment.anchor) {
                    anchor.commit.clone_from(&commit_id);
                }
                all.append(&mut comments);
            }
            // This list never shows an edit of a review's text.
            all.extend(review.summary_comment().map(|id| Comment {
                id,
                user: review.user,
                body: review.body,
                html_url: review.html_url,
                created_at: submitted_at,
                updated_at: submitted_at,
                original_author: String::new(),
                anchor: None,
            }));
        }
        all.sort_by_key(|comment| comment.id);
        Ok(all)
    }

    pub async fn reactions(&self, repo: &RepoName, comment: i64) -> Result<Vec<Reaction>> {
        self.whole_list(repo, &["issues", "comments", &comment.to_string(), "reactions"]).await
    }

    /// Doing it twice changes nothing.
    pub async fn react(&self, repo: &RepoName, comment: i64, content: &str) -> Result<()> {
        let path = ["issues", "comments", &comment.to_string(), "reactions"];
        let call = self.repo_api(Method::POST, repo, &path).json(&json!({ "content": content }));
        call.send().await.map(drop)
    }

    pub async fn post_comment(&self, repo: &RepoName, number: i64, body: &str) -> Result<()> {
        let call = self.repo_api(Method::POST, repo, &["issues", &number.to_string(), "comments"]);
        call.json(&json!({ "body": body })).send().await.map(drop)
    }

    /// `false` if this forge has no way to: Gitea has one from 1.27 on, and Forgejo another.
    pub async fn reply_in_thread(
        &self,
        repo: &RepoName,
        number: i64,
        (comment, anchor): (i64, &Anchor),
        body: &str,
    ) -> Result<bool> {
        let [number, comment, review] = [number, comment, anchor.review].map(|id| id.to_string());
        let on_the_line = json!({
            "body": body, "path": anchor.path,
            "new_position": anchor.position, "old_position": anchor.original_position,
        });
        for (path, payload) in [
            (["pulls", &number, "comments", &comment, "replies"], json!({ "body": body })),
            (["pulls", &number, "reviews", &review, "comments"], on_the_line),
        ] {
            match self.repo_api(Method::POST, repo, &path).json(&payload).send().await {
                Err(error) if error.is_refusal() => {}
                sent => return sent.map(|_| true),
            }
        }
        Ok(false)
    }

    /// For lists that have no pages. One that is gone counts as empty.
    async fn whole_list<T: serde::de::DeserializeOwned>(
        &self,
        repo: &RepoName,
        path: &[&str],
    ) -> Result<Vec<T>> {
        let list: Option<Option<_>> = found(self.repo_api(Method::GET, repo, path).read().await)?;
        Ok(list.flatten().unwrap_or_default())
    }
}
