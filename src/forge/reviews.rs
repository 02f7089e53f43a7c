use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::error::found;
use super::{Client, RepoName, Result, User};
use crate::finding::Side;

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct PostedReview {
    pub id: i64,
    /// Absent from a request to a team.
    pub user: Option<User>,
    pub state: ReviewState,
    pub body: String,
    pub comments_count: usize,
    /// The public address.
    pub html_url: String,
}

impl PostedReview {
    /// The comment that shows the body on the timeline. Only the address gives it away.
    pub fn summary_comment(&self) -> Option<i64> {
        self.html_url.rsplit_once("#issuecomment-")?.1.parse().ok()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ReviewState {
    Comment,
    /// Begun and not submitted. Its comments would join the account's next review.
    Pending,
    /// Not a review, but somebody's wish for one.
    RequestReview,
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct PostedComment {
    pub id: i64,
    pub user: Option<User>,
    pub path: String,
    pub body: String,
    /// The line on the new side, or 0.
    #[serde(default)]
    pub position: u32,
    /// The line on the old side, or 0.
    #[serde(default)]
    pub original_position: u32,
    /// Who resolved the thread.
    pub resolver: Option<User>,
}

/// Always of the kind COMMENT: there is no way to approve or to request changes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NewReview {
    pub commit: String,
    pub body: String,
    pub comments: Vec<NewComment>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NewComment {
    pub path: String,
    pub side: Side,
    pub line: u32,
    pub body: String,
}

impl NewComment {
    fn to_json(&self) -> Value {
        let position = if self.side == Side::New { "new_position" } else { "old_position" };
        json!({ "path": self.path, "body": self.body, position: self.line })
    }
}

fn is_by(author: Option<&User>, user: &User) -> bool {
    author.is_some_and(|author| author.id == user.id)
}

impl Client {
    /// The user's reviews and the requests to them, oldest first.
    pub async fn reviews_by(
        &self,
        user: &User,
        repo: &RepoName,
        number: i64,
    ) -> Result<Vec<PostedReview>> {
        let all = self.list(&repo.path(&["pulls", &number.to_string(), "reviews"]), &[]).await;
        let mut reviews: Vec<PostedReview> = found(all)?.unwrap_or_default();
        reviews.retain(|review| is_by(review.user.as_ref(), user));
        reviews.sort_by_key(|review| review.id);
        Ok(reviews)
    }

    /// Without other people's replies, which the forge counts to the same review.
    pub async fn comments_by(
        &self,
        user: &User,
        repo: &RepoName,
        number: i64,
        review: i64,
    ) -> Result<Vec<PostedComment>> {
        let path = ["pulls", &number.to_string(), "reviews", &review.to_string(), "comments"];
        let all: Option<Vec<PostedComment>> =
            self.repo_api(Method::GET, repo, &path).read().await?;
        Ok(all.into_iter().flatten().filter(|it| is_by(it.user.as_ref(), user)).collect())
    }

    pub async fn post_review(
        &self,
        repo: &RepoName,
        number: i64,
        review: &NewReview,
    ) -> Result<PostedReview> {
        let comments: Vec<_> = review.comments.iter().map(NewComment::to_json).collect();
        let body = json!({
            "event": "COMMENT", "commit_id": review.commit, "body": review.body, "comments": comments,
        });
        let path = ["pulls", &number.to_string(), "reviews"];
        self.repo_api(Method::POST, repo, &path).json(&body).read().await
    }

    pub async fn delete_review(&self, repo: &RepoName, number: i64, review: i64) -> Result<()> {
        let path = ["pulls", &number.to_string(), "reviews", &review.to_string()];
        found(self.repo_api(Method::DELETE, repo, &path).send().await).map(drop)
    }

    pub async fn edit_comment(&self, repo: &RepoName, comment: i64, body: &str) -> Result<()> {
        let path = ["issues", "comments", &comment.to_string()];
        let call = self.repo_api(Method::PATCH, repo, &path).json(&json!({ "body": body }));
        call.send().await.map(drop)
    }

    /// A request that is left standing can block the merge, and swallows the next one.
    pub async fn clear_request(&self, user: &User, repo: &RepoName, number: i64) -> Result<()> {
        let path = ["pulls", &number.to_string(), "requested_reviewers"];
        let body = json!({ "reviewers": [user.login] });
        self.repo_api(Method::DELETE, repo, &path).json(&body).send().await.map(drop)
    }
}
