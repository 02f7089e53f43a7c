use std::path::PathBuf;

use serde::Deserialize;

/// OSV-Scanner's own variable, so that both programs find one database.
pub const DATABASE_VARIABLE: &str = "OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY";

/// `[audit]`
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AuditConfig {
    /// OSV-Scanner: a name on the PATH, or a path.
    pub scanner: PathBuf,
    /// The folder that holds `osv-scanner/ECOSYSTEM/all.zip`.
    pub database_dir: PathBuf,
}

impl Default for AuditConfig {
    fn default() -> Self {
        let named = std::env::var_os(DATABASE_VARIABLE).filter(|folder| !folder.is_empty());
        let users_cache = || super::cache_dir().with_file_name("");
        Self {
            scanner: "osv-scanner".into(),
            database_dir: named.map_or_else(users_cache, PathBuf::from),
        }
    }
}
