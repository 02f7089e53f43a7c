use std::io::ErrorKind;
use std::path::Path;
use std::sync::PoisonError;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags};
use tempfile::NamedTempFile;

use super::{FILE_NAME, Store, schema};

impl Store {
    pub fn back_up(&self, file: &Path) -> Result<()> {
        copy(&self.connection.lock().unwrap_or_else(PoisonError::into_inner), file)
    }
}

/// The service must not be running. Nothing is changed unless the backup is sound.
pub fn restore(backup: &Path, data_dir: &Path) -> Result<()> {
    let sound = || {
        let db = Connection::open_with_flags(backup, OpenFlags::SQLITE_OPEN_READ_ONLY).ok()?;
        let query =
            "SELECT integrity_check, (SELECT count(*) FROM pulls) FROM pragma_integrity_check";
        let verdict: String = db.query_row(query, [], |row| row.get(0)).ok()?;
        (verdict == "ok").then_some(db)
    };
    let name = backup.display();
    let db = sound().with_context(|| {
        format!("{name} is missing or damaged; name a file that `proofmark backup` wrote")
    })?;
    ensure!(schema::is_known(&db)?, "a newer Proofmark wrote {name}; use that version");
    let whole = copy_into(&db, data_dir).with_context(|| cannot_write(data_dir))?;
    // The old database's log would be played into the new one.
    for ending in ["-wal", "-shm"] {
        match std::fs::remove_file(data_dir.join(format!("{FILE_NAME}{ending}"))) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
    }
    Ok(whole.persist(data_dir.join(FILE_NAME)).map(drop)?)
}

/// A consistent copy, whoever is writing meanwhile. It appears whole or not at all.
pub(super) fn copy(db: &Connection, file: &Path) -> Result<()> {
    let write = || {
        let file = std::path::absolute(file)?;
        ensure!(
            db.path().map(Path::new) != file.canonicalize().ok().as_deref(),
            "it is the database"
        );
        Ok(copy_into(db, file.parent().unwrap_or(&file))?.persist(&file).map(drop)?)
    };
    write().with_context(|| cannot_write(file))
}

/// Only its owner can read it.
fn copy_into(db: &Connection, dir: &Path) -> Result<NamedTempFile> {
    let copy = NamedTempFile::new_in(dir)?;
    db.execute("VACUUM INTO ?1", [copy.path().to_str().context("its path is not UTF-8")?])?;
    copy.as_file().sync_all()?;
    Ok(copy)
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}; choose a place with room that this user may write to", path.display())
}
