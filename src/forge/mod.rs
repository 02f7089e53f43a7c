//! The forge's API and webhooks.

pub mod admin;
mod client;
mod comments;
mod error;
mod proposals;
mod pulls;
mod repositories;
mod reviews;
mod search;
mod statuses;
mod users;
pub mod webhook;

pub use client::{Client, Credentials};
pub use comments::{Anchor, Comment};
pub use error::{Error, Result};
pub use proposals::{FileUpdate, NewPull};
pub use pulls::{Branch, PullRequest, PullState};
pub use repositories::{Permissions, RepoName, Repository};
pub use reviews::{NewComment, NewReview, PostedComment, PostedReview, ReviewState};
pub use search::FoundPull;
pub use statuses::StatusState;
pub use users::User;
