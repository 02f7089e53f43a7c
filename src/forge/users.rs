use reqwest::Method;
use serde::Deserialize;

use super::{Client, Result};

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct User {
    pub id: i64,
    pub login: String,
    pub full_name: String,
    pub description: String,
    pub is_admin: bool,
}

impl Client {
    /// The account that the credentials belong to.
    pub async fn me(&self) -> Result<User> {
        self.api(Method::GET, &["user"]).read().await
    }

    /// Replaces the biography in the account's own profile.
    pub async fn set_description(&self, description: &str) -> Result<()> {
        let body = serde_json::json!({ "description": description });
        self.api(Method::PATCH, &["user", "settings"]).json(&body).send().await.map(drop)
    }
}
