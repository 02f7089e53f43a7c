//! The operator's settings.

mod audit;
mod environment;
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
pub use places::{cache_dir, default_data_dir, default_path};
pub use secret::value_or_file;
use serde::Deserialize;
pub use server::*;

use toml::Table;
use toml_file::Fault;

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
    /// From the named file, else from the one that `setup` writes, with the environment's settings on top.
    pub fn find(named: Option<&Path>) -> Result<Self> {
        let usual = default_path();
        Self::read(named.or(usual.exists().then_some(&usual)), environment::settings()?)
    }

    /// The file alone.
    pub fn load(path: &Path) -> Result<Self> {
        Self::read(Some(path), Table::new())
    }

    fn read(path: Option<&Path>, variables: Table) -> Result<Self> {
        let text = path.map(read_text).transpose()?.unwrap_or_default();
        let in_file = |fault: Fault| {
            anyhow!(
                "{}:{}: {}",
                path.unwrap_or(Path::new("")).display(),
                fault.line,
                fault.explanation
            )
        };
        let settings = environment::overlaid(toml_file::parse(&text).map_err(in_file)?, variables);
        // The merged settings have no lines, so the file alone is asked where the fault is.
        let config = environment::parse(&settings).map_err(|fault| {
            match toml_file::parse::<Self>(&text) {
                Err(own) => in_file(own),
                Ok(_) => anyhow!("the PROOFMARK_ variables are incomplete: {}", fault.explanation),
            }
        })?;
        Ok(Self { path: path.map(Path::to_owned), ..config })
    }
}

fn read_text(path: &Path) -> Result<Text> {
    let bytes = std::fs::read(path)
        .map_err(|error| anyhow!("{error}; pass a readable file with --config"))
        .with_context(|| format!("cannot read the settings in {}", path.display()))?;
    Ok(Text::decode(&bytes))
}
