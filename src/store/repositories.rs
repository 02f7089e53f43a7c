use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};

use super::jobs::pass_over;
use super::{Json, PullKey, Result, Status, Store, json_column, now, timestamp};

impl Store {
    pub fn seen_switched_on(&self, repository: i64) -> Result<()> {
        self.transaction(|db| {
            db.prepare_cached(
                "INSERT INTO repositories (id, first_seen, last_seen) VALUES (?1, ?2, ?2)
                 ON CONFLICT DO UPDATE SET last_seen = ?2",
            )?
            .execute([repository, now()])
            .map(drop)
        })
    }

    /// Since when it is known to be switched on.
    pub fn first_seen(&self, repository: i64) -> Result<Option<Timestamp>> {
        self.transaction(|db| {
            db.prepare_cached("SELECT first_seen FROM repositories WHERE id = ?1")?
                .query_row([repository], |row| row.get(0).map(timestamp))
                .optional()
        })
    }

    pub fn language(&self, repository: i64) -> Result<Option<String>> {
        self.transaction(|db| {
            let mut query = db.prepare_cached("SELECT language FROM repositories WHERE id = ?1")?;
            Ok(query.query_row([repository], |row| row.get(0)).optional()?.flatten())
        })
    }

    pub fn set_language(&self, repository: i64, language: &str) -> Result<()> {
        self.transaction(|db| {
            db.execute(
                "UPDATE repositories SET language = ?2 WHERE id = ?1",
                (repository, language),
            )
            .map(drop)
        })
    }

    pub fn maintainers(&self, repository: i64) -> Result<Vec<String>> {
        self.transaction(|db| {
            let query = "SELECT maintainers FROM repositories WHERE id = ?1";
            let found =
                db.query_row(query, [repository], |row| Ok(json_column(row, "maintainers")));
            Ok(found.optional()?.flatten().unwrap_or_default())
        })
    }

    pub fn set_maintainers(&self, repository: i64, maintainers: &[String]) -> Result<()> {
        self.transaction(|db| {
            let query =
                "UPDATE repositories SET maintainers = ?2 WHERE id = ?1 AND maintainers IS NOT ?2";
            db.execute(query, params![repository, Json(maintainers)]).map(drop)
        })
    }

    pub fn indexed(&self, repository: i64) -> Result<Option<Timestamp>> {
        self.transaction(|db| {
            db.prepare_cached(
                "SELECT indexed FROM repositories WHERE id = ?1 AND indexed NOT NULL",
            )?
            .query_row([repository], |row| row.get(0).map(timestamp))
            .optional()
        })
    }

    pub fn set_indexed(&self, repository: i64, as_of: Timestamp) -> Result<()> {
        self.transaction(|db| {
            let query = "UPDATE repositories SET indexed = ?2 WHERE id = ?1";
            db.execute(query, [repository, as_of.as_millisecond()]).map(drop)
        })
    }

    pub fn last_activity(&self, repository: i64) -> Result<Option<Timestamp>> {
        self.transaction(|db| {
            let query = "SELECT max(updated) FROM pulls WHERE repository = ?1";
            db.query_row(query, [repository], |row| Ok(row.get::<_, Option<_>>(0)?.map(timestamp)))
        })
    }

    pub fn has_jobs(&self, repository: i64) -> Result<bool> {
        self.transaction(|db| {
            db.prepare("SELECT 1 FROM jobs WHERE repository = ?1")?.exists([repository])
        })
    }

    /// All that have a job, and the `idle` others that were seen longest ago.
    pub fn repositories_to_recheck(&self, idle: u32) -> Result<Vec<i64>> {
        self.transaction(|db| {
            db.prepare(
                "SELECT repository FROM jobs
                 UNION SELECT * FROM (SELECT id FROM repositories ORDER BY last_seen LIMIT ?1)",
            )?
            .query_map([idle], |row| row.get(0))?
            .collect()
        })
    }

    /// Drops its jobs and all that is known of its code. Its pull requests become backlog, except
    /// those that nobody has looked at yet.
    pub fn leave_repository(&self, repository: i64, why: &Status) -> Result<()> {
        self.transaction(|db| {
            let dropped: Vec<_> = db
                .prepare("SELECT repository, number FROM jobs WHERE repository = ?1")?
                .query_map([repository], PullKey::from_row)?
                .collect::<Result<_>>()?;
            for key in dropped {
                pass_over(db, key, why)?;
            }
            db.execute("DELETE FROM statuses WHERE repository = ?1 AND due IS NULL", [repository])?;
            db.execute(
                "UPDATE pulls SET followed = due IS NOT NULL, settled = NULL, memory = NULL
                 WHERE repository = ?1 AND followed",
                [repository],
            )?;
            db.execute("DELETE FROM repositories WHERE id = ?1", [repository]).map(drop)
        })
    }

    /// It was seen while its repository was not switched on.
    pub fn make_backlog(&self, key: PullKey, why: &Status) -> Result<()> {
        self.transaction(|db| {
            pass_over(db, key, why)?;
            db.execute(
                "UPDATE pulls SET followed = 0 WHERE repository = ?1 AND number = ?2",
                [key.repository, key.number],
            )
            .map(drop)
        })
    }

    pub fn last_catch_up(&self) -> Result<Option<Timestamp>> {
        self.transaction(|db| {
            db.query_row("SELECT began FROM catch_up", [], |row| row.get(0).map(timestamp))
                .optional()
        })
    }

    pub fn caught_up(&self, began: Timestamp) -> Result<()> {
        self.transaction(|db| {
            db.execute("REPLACE INTO catch_up VALUES (1, ?1)", [began.as_millisecond()]).map(drop)
        })
    }
}
