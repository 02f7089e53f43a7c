//! Where settings, data and caches live when nobody says.

use std::path::PathBuf;

pub fn default_path() -> PathBuf {
    own_folder("XDG_CONFIG_HOME", ".config", "/etc").join("config.toml")
}

/// What `setup` chooses.
pub fn default_data_dir() -> PathBuf {
    own_folder("XDG_DATA_HOME", ".local/share", "/var/lib")
}

/// For every command but `serve`.
pub fn cache_dir() -> PathBuf {
    user_folder("XDG_CACHE_HOME", ".cache").join("proofmark")
}

fn own_folder(variable: &str, under_home: &str, for_root: &str) -> PathBuf {
    let is_system = rustix::process::geteuid().is_root() && named_folder(variable).is_none();
    let folder = if is_system { for_root.into() } else { user_folder(variable, under_home) };
    folder.join("proofmark")
}

fn named_folder(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute())
}

fn user_folder(variable: &str, under_home: &str) -> PathBuf {
    named_folder(variable)
        .unwrap_or_else(|| std::env::home_dir().unwrap_or_else(|| "/".into()).join(under_home))
}
