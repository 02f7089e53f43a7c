//! Values kept by the digest of what led to them. Losing them costs only time, so trouble with the
//! file is logged and the review goes on.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rusqlite::{Connection, ErrorCode, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::finding::Digest;

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS entries (
        key TEXT PRIMARY KEY,
        value TEXT NOT NULL,
        stored_at INTEGER NOT NULL DEFAULT (unixepoch())
    ) WITHOUT ROWID;";

pub struct Store(Option<(Mutex<Connection>, PathBuf)>);

impl Store {
    /// Remembers nothing.
    pub fn none() -> Self {
        Self(None)
    }

    pub fn open(dir: &Path, name: &str) -> Self {
        let path = dir.join(name);
        let connection = connect(dir, &path)
            .inspect_err(|error| tracing::warn!("cannot use {}: {error}", path.display()));
        Self(connection.ok().map(|db| (Mutex::new(db), path)))
    }

    pub fn get<T: DeserializeOwned>(&self, key: &Digest) -> Option<T> {
        let select = "SELECT value FROM entries WHERE key = ?";
        let value: String =
            self.run(|db| db.query_row(select, [key.as_str()], |row| row.get(0)).optional())??;
        serde_json::from_str(&value).ok()
    }

    pub fn put(&self, key: &Digest, value: &impl Serialize) {
        let value = serde_json::json!(value).to_string();
        let insert = "INSERT OR REPLACE INTO entries (key, value) VALUES (?, ?)";
        self.run(|db| db.execute(insert, [key.as_str(), &value]));
    }

    pub fn forget_after(&self, days: u32) {
        let delete = "DELETE FROM entries WHERE stored_at < unixepoch() - ? * 86400";
        self.run(|db| db.execute(delete, [days]));
    }

    fn run<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Option<T> {
        let (db, path) = self.0.as_ref()?;
        let result = query(&db.lock().unwrap_or_else(PoisonError::into_inner));
        if result.as_ref().is_err_and(is_damage) {
            // As after a power cut. The next to open it starts afresh.
            let _ = remove(path);
        }
        result.inspect_err(|error| tracing::warn!("the cache failed: {error}")).ok()
    }
}

pub fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
}

/// A database with its side files.
pub fn remove(path: &Path) -> std::io::Result<()> {
    for extension in ["sqlite-wal", "sqlite-shm"] {
        // They are there only while the file is open, or after a crash.
        let _ = std::fs::remove_file(path.with_extension(extension));
    }
    std::fs::remove_file(path)
}

fn connect(dir: &Path, path: &Path) -> anyhow::Result<Connection> {
    // Values may quote private code.
    DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
    let open = || Connection::open(path).and_then(|db| db.execute_batch(SCHEMA).map(|()| db));
    match open() {
        Err(error) if is_damage(&error) => {
            remove(path)?;
            Ok(open()?)
        }
        other => Ok(other?),
    }
}
