use rusqlite::Connection;
use rusqlite_migration::{M, Migrations, SchemaVersion};

/// Append only. Each comes with sample rows, which the test below carries through all later ones.
const STEPS: &[M<'_>] = &[M::up(include_str!("migrations/1-queue.sql"))];
const MIGRATIONS: Migrations<'_> = Migrations::from_slice(STEPS);

/// `false`, with nothing changed, if the schema is newer than this program.
pub(super) fn migrate(connection: &mut Connection) -> rusqlite_migration::Result<bool> {
    let is_known = !matches!(MIGRATIONS.current_version(connection)?, SchemaVersion::Outside(_));
    if is_known {
        MIGRATIONS.to_latest(connection)?;
    }
    Ok(is_known)
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;
    use crate::finding::Message;
    use crate::store::{FILE_NAME, PullKey, Stage, Store};

    const SAMPLES: [&str; STEPS.len()] = [include_str!("migrations/1-queue.sample.sql")];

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

            let job = store.queue().unwrap().remove(0);
            assert_eq!((job.key, job.stage, job.found), (key(2), Stage::Model, 2));
            assert_eq!(store.work::<Message>(&job).unwrap(), None, "of another shape");
        }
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
