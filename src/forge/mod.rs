//! The forge's API and webhooks.

pub mod admin;
mod client;
mod error;
mod repositories;
mod users;

pub use client::{Client, Credentials};
pub use error::{Error, Result};
pub use repositories::{Permissions, RepoName, Repository};
pub use users::User;
