//! The forge's API and webhooks.

pub mod admin;
mod client;
mod error;
mod pulls;
mod repositories;
mod reviews;
mod search;
mod statuses;
mod users;
pub mod webhook;

pub use client::{Client, Credentials};
pub use error::{Error, Result};
pub use pulls::{Branch, PullRequest, PullState};
pub use repositories::{Permissions, RepoName, Repository};
pub use reviews::{NewComment, NewReview, PostedComment, PostedReview, ReviewState};
pub use search::FoundPull;
pub use statuses::StatusState;
pub use users::User;
