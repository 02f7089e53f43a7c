//! The service's SQLite database: what is to be done, and what has been said.
//!
//! Each method is one transaction. The calls block, for well under a millisecond as a rule.

mod backup;
mod commands;
mod conversations;
mod history;
mod jobs;
mod pulls;
mod remarks;
mod repositories;
mod schema;
mod statuses;

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, ensure};
pub use backup::restore;
pub use commands::{Admission, Command, OLDEST_COMMAND};
use jiff::Timestamp;
pub use jobs::{Ending, Job, NewJob, Stage, Target};
pub use pulls::{Interest, PullKey, Tracked};
pub use remarks::{Reception, Remark, StoredRemark};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Connection, OpenFlags, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use statuses::{Status, UnsentStatus};
use tokio::sync::watch;

pub type Error = rusqlite::Error;
pub type Result<T> = rusqlite::Result<T>;

const FILE_NAME: &str = "proofmark.sqlite";
const LONGEST_DELAY_SECONDS: u32 = 64;

pub struct Store {
    connection: Mutex<Connection>,
    changes: watch::Sender<()>,
}

impl Store {
    /// Creates the database or brings it up to date.
    pub fn open(data_dir: &Path) -> anyhow::Result<Self> {
        let path = data_dir.join(FILE_NAME);
        let open = || {
            let mut connection = Connection::open(&path)?;
            // A power cut may cost the last transactions; catching up and the marks restore them.
            connection.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                 PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 1000000;",
            )?;
            Ok((schema::migrate(&mut connection, data_dir)?, connection))
        };
        let (is_known, connection) = open().map_err(|error: anyhow::Error| {
            anyhow::anyhow!(
                "cannot use {} ({}); make room on the disk, or if the file is damaged move it \
                 away: it is rebuilt from the forge",
                path.display(),
                error.root_cause()
            )
        })?;
        ensure!(is_known, "a newer Proofmark wrote {}; use that version", path.display());
        Ok(Self::around(connection))
    }

    /// Beside a running service.
    pub fn open_read_only(data_dir: &Path) -> anyhow::Result<Self> {
        let path = data_dir.join(FILE_NAME);
        let connection = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY)
            .ok()
            .with_context(|| {
                format!(
                    "cannot read {}; run this where the service runs, as its user",
                    path.display()
                )
            })?;
        Ok(Self::around(connection))
    }

    fn around(connection: Connection) -> Self {
        Self { connection: Mutex::new(connection), changes: watch::Sender::new(()) }
    }

    /// Wakes after every transaction that changed something.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    fn transaction<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let changes_before = connection.total_changes();
        let transaction = connection.transaction()?;
        let value = work(&transaction)?;
        transaction.commit()?;
        if connection.total_changes() != changes_before {
            self.changes.send_replace(());
        }
        Ok(value)
    }
}

/// What follows a failure: the next try, after a delay that doubles each time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Retries {
    /// Tries that failed in a row.
    pub setbacks: u32,
    /// Those of them that were not caused from outside.
    pub failures: u32,
}

impl Retries {
    fn due(self) -> i64 {
        let seconds = 2u32.saturating_pow(self.setbacks.saturating_sub(1));
        now() + i64::from(seconds.min(LONGEST_DELAY_SECONDS)) * 1000
    }

    fn from_row(row: &rusqlite::Row<'_>) -> Result<Self> {
        Ok(Self { setbacks: row.get("setbacks")?, failures: row.get("failures")? })
    }
}

fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

fn timestamp(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

struct Json<T>(T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> Result<ToSqlOutput<'_>> {
        let json = serde_json::to_string(&self.0);
        json.map(Into::into).map_err(|error| Error::ToSqlConversionFailure(error.into()))
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_slice(value.as_bytes()?).map(Self).map_err(FromSqlError::other)
    }
}

/// `None` also for JSON of another version's shape. Whatever is read this way can be made again.
fn json_column<T: DeserializeOwned>(row: &rusqlite::Row<'_>, column: &str) -> Option<T> {
    row.get(column).ok().map(|Json(value)| value)
}
