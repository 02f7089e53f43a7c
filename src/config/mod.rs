//! The operator's settings.

mod audit;
mod forge;
mod index;
mod model;
mod places;
pub mod policy;
mod secret;
mod server;
pub mod toml_file;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
pub use audit::*;
pub use forge::*;
pub use index::*;
pub use model::*;
pub use places::{cache_dir, default_path};
pub use secret::value_or_file;
use serde::Deserialize;
pub use server::*;

use crate::change::Text;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub server: ServerConfig,
    pub forge: Option<ForgeConfig>,
    pub model: ModelConfig,
    pub index: IndexConfig,
    pub audit: AuditConfig,
    /// Defaults for every repository.
    pub policy: policy::PolicyFile,
    pub wording: WordingConfig,
    /// The file that these settings came from.
    #[serde(skip)]
    pub path: Option<PathBuf>,
}

/// `[wording]`
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WordingConfig {
    /// Holds a folder of TOML files for each language, whose entries replace the built-in ones.
    pub dir: Option<PathBuf>,
}

impl Config {
    /// From the named file, else from the one that `setup` writes, else the defaults.
    pub fn find(named: Option<&Path>) -> Result<Self> {
        let usual = default_path();
        named.or(usual.exists().then_some(&usual)).map_or_else(|| Ok(Self::default()), Self::load)
    }

    pub fn load(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path)
            .map_err(|error| anyhow!("{error}; pass a readable file with --config"))
            .with_context(|| format!("cannot read the settings in {}", path.display()))?;
        let config = toml_file::parse(&Text::decode(&bytes))
            .map_err(|fault| anyhow!("{}:{}: {}", path.display(), fault.line, fault.explanation))?;
        Ok(Self { path: Some(path.to_owned()), ..config })
    }
}
