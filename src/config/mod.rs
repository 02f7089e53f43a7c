//! The operator's settings.

mod forge;
mod model;
mod server;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
pub use forge::*;
pub use model::*;
use serde::Deserialize;
pub use server::*;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub server: ServerConfig,
    pub forge: Option<ForgeConfig>,
    pub model: ModelConfig,
    /// The file that these settings came from.
    #[serde(skip)]
    pub path: Option<PathBuf>,
}

impl Config {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes =
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let config: Self = toml::from_str(crate::change::Text::decode(&bytes).as_str())
            .map_err(|error| anyhow!("{}", error.message()))?;
        Ok(Self { path: Some(path.to_owned()), ..config })
    }
}
