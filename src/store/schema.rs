use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;
use rusqlite_migration::{M, Migrations, SchemaVersion};

use super::backup;

/// Append only. Each comes with sample rows, which the test below carries through all later ones.
const STEPS: &[M<'_>] = &[
    M::up(include_str!("migrations/1-queue.sql")),
    M::up(include_str!("migrations/2-conversation.sql")),
];
const MIGRATIONS: Migrations<'_> = Migrations::from_slice(STEPS);

/// `false`, with nothing changed, if the schema is newer than this program.
pub(super) fn migrate(connection: &mut Connection, data_dir: &Path) -> Result<bool> {
    if !is_known(connection)? {
        return Ok(false);
    }
    apply(&MIGRATIONS, connection, data_dir).map(|()| true)
}

pub(super) fn is_known(connection: &Connection) -> Result<bool> {
    Ok(!matches!(MIGRATIONS.current_version(connection)?, SchemaVersion::Outside(_)))
}

/// Keeps a copy for the way back to the older program.
fn apply(migrations: &Migrations<'_>, connection: &mut Connection, data_dir: &Path) -> Result<()> {
    if let SchemaVersion::Inside(version) = migrations.current_version(connection)?
        && migrations.pending_migrations(connection)? > 0
    {
        backup::copy(connection, &data_dir.join(format!("proofmark-schema-{version}.sqlite")))?;
    }
    Ok(migrations.to_latest(connection)?)
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;
    use crate::finding::Message;
    use crate::store::{FILE_NAME, PullKey, Stage, Store};

    const SAMPLES: [&str; STEPS.len()] = [
        include_str!("migrations/1-queue.sample.sql"),
        include_str!("migrations/2-conversation.sample.sql"),
    ];

    fn filled_up_to(version: usize) -> TempDir {
        let dir = TempDir::new().unwrap();
        let mut connection = Connection::open(dir.path().join(FILE_NAME)).unwrap();
        for (step, rows) in SAMPLES.iter().enumerate().take(version) {
            MIGRATIONS.to_version(&mut connection, step + 1).unwrap();
            connection.execute_batch(rows).unwrap();
        }
        dir
    }

    #[test]
    fn a_filled_database_of_every_version_keeps_its_rows() {
        for version in 1..=STEPS.len() {
            let dir = filled_up_to(version);
            let store = Store::open(dir.path()).unwrap();
            let key = |number| PullKey { repository: 7, number };

            let closed = store.tracked(key(1)).unwrap().unwrap();
            assert_eq!(closed.settled.unwrap().head, "aaaa");
            assert_eq!(closed.outcome, Some(Message::new("status.closed")));
            assert_eq!(store.due_pulls().unwrap(), [key(2)]);
            assert_eq!(store.next_status().unwrap().unwrap().head, "aaaa");
            assert_eq!(store.last_catch_up().unwrap().unwrap().as_second(), 2);
            assert!(store.first_seen(7).unwrap().is_some());

            assert_eq!(store.conversation(key(1)).unwrap().is_paused, version > 1);
            assert_eq!(store.decisions().unwrap().len(), usize::from(version > 1));

            let job = store.queue().unwrap().remove(0);
            assert_eq!((job.key, job.stage, job.found), (key(2), Stage::Model, 2));
            assert_eq!(store.work::<Message>(&job).unwrap(), None, "of another shape");
        }
    }

    #[test]
    fn the_copy_from_before_a_migration_leads_back() {
        let dir = filled_up_to(STEPS.len());
        let mut connection = Connection::open(dir.path().join(FILE_NAME)).unwrap();
        let later = Migrations::new([STEPS, &[M::up("DELETE FROM jobs")]].concat());
        apply(&later, &mut connection, dir.path()).unwrap();
        drop(connection);

        let copy = dir.path().join(format!("proofmark-schema-{}.sqlite", STEPS.len()));
        backup::restore(&copy, dir.path()).unwrap();
        assert_eq!(Store::open(dir.path()).unwrap().queue().unwrap().len(), 1);
    }

    #[test]
    fn a_newer_schema_is_refused() {
        let dir = filled_up_to(STEPS.len());
        let connection = Connection::open(dir.path().join(FILE_NAME)).unwrap();
        connection.pragma_update(None, "user_version", 1000).unwrap();
        let refusal = Store::open(dir.path()).err().unwrap().to_string();
        assert!(refusal.starts_with("a newer Proofmark wrote"), "{refusal}");
    }
}
