//! Which pull requests have comments to be read, and which are paused.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, params};

use super::pulls::note;
use super::{Interest, PullKey, Result, Retries, Stage, Store, now, timestamp};

#[derive(Debug, Clone, Copy, Default)]
pub struct Conversation {
    pub is_paused: bool,
    pub is_due: bool,
    pub ticket: i64,
    pub retries: Retries,
    pub deaf_until: Timestamp,
}

impl Store {
    /// The pull request's next look reads its comments.
    pub fn hear(&self, key: PullKey) -> Result<()> {
        self.transaction(|db| hear(db, key))
    }

    pub fn conversation(&self, key: PullKey) -> Result<Conversation> {
        self.transaction(|db| {
            let query = "SELECT * FROM conversations WHERE repository = ?1 AND number = ?2";
            let found = db.prepare_cached(query)?.query_row([key.repository, key.number], |row| {
                Ok(Conversation {
                    is_paused: row.get("paused")?,
                    is_due: row.get::<_, Option<i64>>("due")? == Some(0),
                    ticket: row.get("ticket")?,
                    retries: Retries::from_row(row)?,
                    deaf_until: timestamp(row.get("deaf_until")?),
                })
            });
            Ok(found.optional()?.unwrap_or_default())
        })
    }

    /// The comments up to `ticket` are dealt with, or with `retries`, put off.
    pub fn listened(&self, key: PullKey, ticket: i64, retries: Option<Retries>) -> Result<()> {
        let Retries { setbacks, failures } = retries.unwrap_or_default();
        self.transaction(|db| {
            db.execute(
                "UPDATE conversations SET due = iif(ticket = ?3, ?4, due), setbacks = ?5, failures = ?6
                 WHERE repository = ?1 AND number = ?2",
                params![key.repository, key.number, ticket, retries.map(Retries::due), setbacks, failures],
            )
            .map(drop)
        })
    }

    /// Takes up those that were put off until now.
    pub fn wake_conversations(&self) -> Result<()> {
        self.transaction(|db| {
            let query = "SELECT repository, number FROM conversations WHERE due BETWEEN 1 AND ?1";
            let due: Vec<_> = db
                .prepare_cached(query)?
                .query_map([now()], PullKey::from_row)?
                .collect::<Result<_>>()?;
            due.into_iter().try_for_each(|key| hear(db, key))
        })
    }

    /// What is said while a repository is switched off is not acted on later.
    pub fn turn_deaf(&self, key: PullKey) -> Result<()> {
        self.transaction(|db| {
            db.execute(
                "UPDATE conversations SET due = NULL, deaf_until = ?3
                 WHERE repository = ?1 AND number = ?2",
                [key.repository, key.number, now()],
            )
            .map(drop)
        })
    }

    /// It stops a review that was asked for, too.
    pub fn pause(&self, key: PullKey) -> Result<()> {
        self.transaction(|db| {
            set_paused(db, key, true)?;
            db.execute(
                "UPDATE jobs SET requested = 0 WHERE repository = ?1 AND number = ?2",
                [key.repository, key.number],
            )
            .map(drop)
        })
    }

    /// The head counts as new again, so what was pushed meanwhile gets its review.
    pub fn resume(&self, key: PullKey) -> Result<()> {
        self.transaction(|db| {
            set_paused(db, key, false)?;
            db.execute(
                "UPDATE pulls SET settled = NULL, followed = 1 WHERE repository = ?1 AND number = ?2",
                [key.repository, key.number],
            )
            .map(drop)
        })
    }
}

pub(super) fn hear(db: &Connection, key: PullKey) -> Result<()> {
    db.prepare_cached(
        "INSERT INTO conversations (repository, number, due) VALUES (?1, ?2, 0)
         ON CONFLICT DO UPDATE SET due = 0, ticket = ticket + 1",
    )?
    .execute([key.repository, key.number])?;
    note(db, key, Interest::Look)
}

/// A job that is under way starts over, and so learns of it.
fn set_paused(db: &Connection, key: PullKey, is_paused: bool) -> Result<()> {
    db.execute(
        "UPDATE conversations SET paused = ?3 WHERE repository = ?1 AND number = ?2",
        params![key.repository, key.number, is_paused],
    )?;
    db.execute(
        "UPDATE jobs SET stage = ?3, work = NULL WHERE repository = ?1 AND number = ?2 AND stage != ?4",
        params![key.repository, key.number, Stage::Checks, Stage::Posting],
    )
    .map(drop)
}
