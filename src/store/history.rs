//! What `proofmark status` tells of jobs: those that wait, those that ended and those that fail.

use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Connection, params};

use super::{Job, Json, PullKey, Result, Status, Store, json_column, now, timestamp};
use crate::finding::Message;

const KEPT_JOBS: u32 = 1000;

pub struct WaitingJob {
    pub name: String,
    pub head: String,
    pub status: Option<Status>,
}

pub struct EndedJob {
    pub name: String,
    pub head: String,
    pub ended: Timestamp,
    /// With its time in the queue.
    pub took: Duration,
    pub model_time: Duration,
    pub tokens_in: i64,
    pub tokens_out: i64,
    pub outcome: Option<Message>,
}

pub struct FailedLook {
    pub name: String,
    pub is_retried: bool,
    pub cause: String,
}

impl Store {
    pub fn spent(&self, job: &Job, time: Duration, tokens_in: u64, tokens_out: u64) -> Result<()> {
        self.transaction(|db| {
            db.execute(
                "UPDATE jobs SET model_ms = model_ms + ?2, tokens_in = tokens_in + ?3,
                                 tokens_out = tokens_out + ?4 WHERE id = ?1",
                [job.id, time.as_millis() as i64, tokens_in as i64, tokens_out as i64],
            )
            .map(drop)
        })
    }

    pub fn waiting_jobs(&self) -> Result<Vec<WaitingJob>> {
        self.transaction(|db| {
            db.prepare(
                "SELECT name, head, status FROM jobs LEFT JOIN statuses USING (repository, number, head)
                 ORDER BY noted, id",
            )?
            .query_map([], |row| {
                Ok(WaitingJob { name: row.get(0)?, head: row.get(1)?, status: json_column(row, "status") })
            })?
            .collect()
        })
    }

    /// Newest first.
    pub fn ended_jobs(&self) -> Result<Vec<EndedJob>> {
        let duration = |ms: i64| Duration::from_millis(ms.try_into().unwrap_or_default());
        self.transaction(|db| {
            db.prepare("SELECT *, ended - noted AS took FROM history ORDER BY id DESC")?
                .query_map([], |row| {
                    Ok(EndedJob {
                        name: row.get("name")?,
                        head: row.get("head")?,
                        ended: timestamp(row.get("ended")?),
                        took: duration(row.get("took")?),
                        model_time: duration(row.get("model_ms")?),
                        tokens_in: row.get("tokens_in")?,
                        tokens_out: row.get("tokens_out")?,
                        outcome: json_column(row, "outcome"),
                    })
                })?
                .collect()
        })
    }

    /// Newest first. A pull request that never got a job goes by its repository's id.
    pub fn failed_looks(&self) -> Result<Vec<FailedLook>> {
        self.transaction(|db| {
            db.prepare(
                "SELECT coalesce(jobs.name, history.name, repository || '#' || number), setbacks > 0, error
                 FROM pulls LEFT JOIN jobs USING (repository, number)
                 LEFT JOIN (SELECT repository, number, name, max(id) FROM history
                            GROUP BY repository, number) AS history USING (repository, number)
                 WHERE error IS NOT NULL ORDER BY updated DESC",
            )?
            .query_map([], |row| {
                let (name, is_retried, cause) = row.try_into()?;
                Ok(FailedLook { name, is_retried, cause })
            })?
            .collect()
        })
    }
}

/// Before the job is removed; with no job it does nothing.
pub(super) fn record_end(db: &Connection, key: PullKey, status: &Status) -> Result<()> {
    db.execute(
        "INSERT INTO history SELECT NULL, repository, number, name, head, noted, ?3, model_ms,
                                    tokens_in, tokens_out, ?4
         FROM jobs WHERE repository = ?1 AND number = ?2",
        params![key.repository, key.number, now(), Json(&status.text)],
    )?;
    db.execute("DELETE FROM history WHERE id <= (SELECT max(id) FROM history) - ?1", [KEPT_JOBS])
        .map(drop)
}
