use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::de::DeserializeOwned;

use super::jobs::job_of;
use super::{Job, Result, Retries, Store, Target, json_column, now, timestamp};
use crate::finding::Message;

/// An untouched pull request is forgotten after this long; the marks on the forge remain.
const KEPT_FOR: Duration = Duration::from_hours(90 * 24);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PullKey {
    pub repository: i64,
    pub number: i64,
}

impl PullKey {
    pub(super) fn from_row(row: &Row<'_>) -> Result<Self> {
        Ok(Self { repository: row.get("repository")?, number: row.get("number")? })
    }
}

/// Why a pull request is worth a look.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interest {
    /// It has new code: review that, and all that comes later.
    Follow,
    /// The bot may have been requested.
    Look,
    /// Something happened that matters only if it is followed.
    LookIfFollowed,
}

#[derive(Debug, Clone)]
pub struct Tracked {
    pub followed: bool,
    pub ticket: i64,
    pub is_due: bool,
    pub retries: Retries,
    pub error: Option<String>,
    pub request: Option<i64>,
    pub settled: Option<Target>,
    pub outcome: Option<Message>,
    pub updated: Timestamp,
    pub job: Option<Job>,
}

impl Store {
    pub fn note(&self, key: PullKey, interest: Interest) -> Result<()> {
        self.transaction(|db| note(db, key, interest))
    }

    /// In the order of arrival.
    pub fn due_pulls(&self) -> Result<Vec<PullKey>> {
        self.transaction(|db| {
            db.prepare_cached(
                "SELECT repository, number FROM pulls WHERE due <= ?1 ORDER BY noted, number",
            )?
            .query_map([now()], PullKey::from_row)?
            .collect()
        })
    }

    /// Until the next look or status that has been put off.
    pub fn time_to_next_retry(&self) -> Result<Option<Duration>> {
        let now = now();
        let due: Option<i64> = self.transaction(|db| {
            db.prepare_cached(
                "SELECT min(due) FROM (SELECT due FROM pulls WHERE due > ?1
                                       UNION ALL SELECT due FROM statuses WHERE due > ?1)",
            )?
            .query_row([now], |row| row.get(0))
        })?;
        Ok(due.map(|due| Duration::from_millis(due.abs_diff(now))))
    }

    /// Pull requests with a look, a job or a status outstanding.
    pub fn unfinished(&self) -> Result<u32> {
        self.transaction(|db| {
            db.prepare_cached(
                "SELECT count(*) FROM (SELECT repository, number FROM pulls WHERE due IS NOT NULL
                 UNION SELECT repository, number FROM jobs
                 UNION SELECT repository, number FROM statuses WHERE due IS NOT NULL)",
            )?
            .query_row([], |row| row.get(0))
        })
    }

    pub fn tracked(&self, key: PullKey) -> Result<Option<Tracked>> {
        self.transaction(|db| {
            let job = job_of(db, key)?;
            let query = "SELECT followed, ticket, due, setbacks, failures, error, request, settled,
                                outcome, updated
                         FROM pulls WHERE repository = ?1 AND number = ?2";
            db.query_row(query, [key.repository, key.number], |row| {
                Ok(Tracked {
                    followed: row.get("followed")?,
                    ticket: row.get("ticket")?,
                    is_due: row.get::<_, Option<i64>>("due")?.is_some(),
                    retries: Retries::from_row(row)?,
                    error: row.get("error")?,
                    request: row.get("request")?,
                    settled: json_column(row, "settled"),
                    outcome: json_column(row, "outcome"),
                    updated: timestamp(row.get("updated")?),
                    job,
                })
            })
            .optional()
        })
    }

    pub fn memory<M: DeserializeOwned>(&self, key: PullKey) -> Result<Option<M>> {
        self.transaction(|db| {
            let query = "SELECT memory FROM pulls WHERE repository = ?1 AND number = ?2";
            db.query_row(query, [key.repository, key.number], |row| Ok(json_column(row, "memory")))
        })
    }

    /// The look is over. Another is due if a reason has arrived since `ticket` was read.
    /// If its last job was given up, `given_up` says why.
    pub fn looked(&self, key: PullKey, ticket: i64, given_up: Option<&str>) -> Result<()> {
        self.transaction(|db| {
            db.execute(
                "UPDATE pulls SET due = iif(ticket = ?3, NULL, due), setbacks = 0, failures = 0,
                                  error = ?4
                 WHERE repository = ?1 AND number = ?2",
                params![key.repository, key.number, ticket, given_up],
            )
            .map(drop)
        })
    }

    /// The look has failed. It is put off, unless another reason has arrived meanwhile.
    pub fn put_off(&self, key: PullKey, ticket: i64, retries: Retries, error: &str) -> Result<()> {
        self.transaction(|db| {
            db.execute(
                "UPDATE pulls SET due = iif(ticket = ?3, ?4, due), setbacks = ?5, failures = ?6,
                                  error = ?7
                 WHERE repository = ?1 AND number = ?2",
                params![
                    key.repository,
                    key.number,
                    ticket,
                    retries.due(),
                    retries.setbacks,
                    retries.failures,
                    error
                ],
            )
            .map(drop)
        })
    }

    pub fn forget_old_pulls(&self) -> Result<()> {
        self.transaction(|db| {
            db.execute(
                "DELETE FROM pulls WHERE updated < ?1 AND due IS NULL
                 AND (repository, number) NOT IN (SELECT repository, number FROM jobs)",
                [now() - KEPT_FOR.as_millis() as i64],
            )?;
            db.execute(
                "DELETE FROM statuses
                 WHERE (repository, number) NOT IN (SELECT repository, number FROM pulls)",
                [],
            )
            .map(drop)
        })
    }
}

pub(super) fn note(db: &Connection, key: PullKey, interest: Interest) -> Result<()> {
    let (now, is_certain) = (now(), interest != Interest::LookIfFollowed);
    if is_certain {
        db.prepare_cached(
            "INSERT OR IGNORE INTO pulls (repository, number, noted, updated) VALUES (?1, ?2, ?3, ?3)",
        )?
        .execute([key.repository, key.number, now])?;
    }
    db.prepare_cached(
        "UPDATE pulls SET followed = followed OR ?4, ticket = ticket + 1, due = 0,
                          noted = iif(due IS NULL, ?3, noted)
         WHERE repository = ?1 AND number = ?2 AND (followed OR ?5)",
    )?
    .execute(params![key.repository, key.number, now, interest == Interest::Follow, is_certain])
    .map(drop)
}
