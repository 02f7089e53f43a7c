use std::path::PathBuf;

use secrecy::SecretString;
use serde::Deserialize;
use url::Url;

/// `[forge]`
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ForgeConfig {
    pub url: Url,
    pub token: Option<SecretString>,
    pub token_file: Option<PathBuf>,
    pub webhook_secret: Option<SecretString>,
    pub webhook_secret_file: Option<PathBuf>,
    /// Only these owners' repositories are reviewed; empty means everyone's.
    #[serde(default)]
    pub owners: Vec<String>,
}
