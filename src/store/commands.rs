//! The comments that spoke to the bot, and what is left to do about each.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use rusqlite::{OptionalExtension, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::conversations::hear;
use super::{Json, PullKey, Result, Store, json_column, now};

/// An older comment is not acted on, so the record of it can go.
pub const OLDEST_COMMAND: SignedDuration = SignedDuration::from_hours(7 * 24);
const HOUR_MS: i64 = 3_600_000;

#[derive(Debug, Clone, Copy)]
pub struct Command {
    pub key: PullKey,
    pub comment: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Admission {
    Granted,
    Warned,
    Dropped,
}

/// In the last hour.
pub struct Rates {
    pub by_person: u32,
    pub on_pull: u32,
    /// This person, on this pull request.
    pub was_warned: bool,
}

impl Store {
    /// By comment, each with its work unless it is done or waits for the model.
    pub fn commands<W: DeserializeOwned>(&self, key: PullKey) -> Result<BTreeMap<i64, Option<W>>> {
        self.transaction(|db| {
            db.prepare_cached(
                "SELECT comment, iif(awaits_model, NULL, work) AS work FROM commands
                 WHERE repository = ?1 AND number = ?2",
            )?
            .query_map([key.repository, key.number], |row| {
                Ok((row.get(0)?, json_column(row, "work")))
            })?
            .collect()
        })
    }

    pub fn rates(&self, key: PullKey, person: i64) -> Result<Rates> {
        self.transaction(|db| {
            db.query_row(
                "SELECT count(*) FILTER (WHERE admission = 'granted' AND person = ?3),
                        count(*) FILTER (WHERE admission = 'granted' AND is_here),
                        count(*) FILTER (WHERE admission = 'warned' AND person = ?3 AND is_here) > 0
                 FROM (SELECT *, repository = ?1 AND number = ?2 AS is_here FROM commands)
                 WHERE heard > ?4 AND (person = ?3 OR repository = ?1 AND number = ?2)",
                [key.repository, key.number, person, now() - HOUR_MS],
                |row| {
                    Ok(Rates {
                        by_person: row.get(0)?,
                        on_pull: row.get(1)?,
                        was_warned: row.get(2)?,
                    })
                },
            )
        })
    }

    pub fn add_command<W: Serialize>(
        &self,
        Command { key, comment }: Command,
        person: i64,
        admission: Admission,
        work: Option<&W>,
    ) -> Result<()> {
        let admission = match admission {
            Admission::Granted => "granted",
            Admission::Warned => "warned",
            Admission::Dropped => "dropped",
        };
        self.transaction(|db| {
            db.execute(
                "INSERT OR IGNORE INTO commands VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, 0)",
                params![
                    comment,
                    key.repository,
                    key.number,
                    person,
                    now(),
                    admission,
                    work.map(Json)
                ],
            )
            .map(drop)
        })
    }

    /// With no work it is done.
    pub fn move_command<W: Serialize>(&self, comment: i64, work: Option<&W>) -> Result<()> {
        self.transaction(|db| {
            let query = "UPDATE commands SET work = ?2 WHERE comment = ?1 AND work IS NOT NULL";
            db.execute(query, params![comment, work.map(Json)]).map(drop)
        })
    }

    pub fn queue_question(&self, comment: i64, question: &impl Serialize) -> Result<()> {
        self.transaction(|db| {
            db.execute(
                "UPDATE commands SET work = ?2, awaits_model = 1 WHERE comment = ?1 AND work IS NOT NULL",
                params![comment, Json(question)],
            )
            .map(drop)
        })
    }

    pub fn next_question<Q: DeserializeOwned>(&self) -> Result<Option<(Command, Option<Q>)>> {
        self.transaction(|db| {
            db.prepare_cached("SELECT * FROM commands WHERE awaits_model ORDER BY comment LIMIT 1")?
                .query_row([], |row| {
                    let command =
                        Command { key: PullKey::from_row(row)?, comment: row.get("comment")? };
                    Ok((command, json_column(row, "work")))
                })
                .optional()
        })
    }

    pub fn waiting_questions(&self) -> Result<usize> {
        let query = "SELECT count(*) FROM commands WHERE awaits_model";
        let count: u32 = self.transaction(|db| db.query_row(query, [], |row| row.get(0)))?;
        Ok(count as usize)
    }

    /// Hands the question back to its pull request's next look.
    pub fn answered(&self, command: Command, work: &impl Serialize) -> Result<()> {
        self.transaction(|db| {
            let query = "UPDATE commands SET work = ?2, awaits_model = 0 WHERE comment = ?1 AND awaits_model";
            match db.execute(query, params![command.comment, Json(work)])? {
                0 => Ok(()),
                _ => hear(db, command.key),
            }
        })
    }

    pub fn forget_old_commands(&self) -> Result<()> {
        self.transaction(|db| {
            // Twice the age, in case the forge's clock differs.
            let before = now() - 2 * OLDEST_COMMAND.as_millis() as i64;
            db.execute("DELETE FROM commands WHERE heard < ?1", [before])?;
            db.execute(
                "DELETE FROM conversations WHERE NOT paused
                 AND (repository, number) NOT IN (SELECT repository, number FROM pulls)",
                [],
            )
            .map(drop)
        })
    }
}
