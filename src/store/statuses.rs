use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::jobs::job_of;
use super::{Job, Json, PullKey, Result, Retries, Store, now};
use crate::finding::Message;
use crate::forge::StatusState;

/// A status costs the forge as much as a small review, so quick steps are told as one.
const PROGRESS_DELAY_MS: i64 = 500;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    pub state: StatusState,
    pub text: Message,
    pub link: Option<String>,
}

impl Status {
    pub fn new(state: StatusState, text: Message) -> Self {
        Self { state, text, link: None }
    }
}

#[derive(Debug, Clone)]
pub struct UnsentStatus {
    pub key: PullKey,
    pub head: String,
    /// The worst of all open pull requests with this head.
    pub status: Status,
    pub retries: Retries,
    own: Status,
}

impl Store {
    /// Does nothing if the job has moved on or gone, so that no last status is overwritten.
    pub fn show_progress(&self, job: &Job, text: Message) -> Result<()> {
        self.transaction(|db| {
            if job_of(db, job.key)?.is_some_and(|now| (now.id, now.stage) == (job.id, job.stage)) {
                let status = Status::new(StatusState::Pending, text);
                set_status_due(db, job.key, &job.target.head, &status, now() + PROGRESS_DELAY_MS)?;
            }
            Ok(())
        })
    }

    pub fn status_of(&self, job: &Job) -> Result<Option<Status>> {
        self.transaction(|db| {
            db.query_row(
                "SELECT status FROM statuses WHERE repository = ?1 AND number = ?2 AND head = ?3",
                params![job.key.repository, job.key.number, job.target.head],
                |row| row.get(0).map(|Json(status)| status),
            )
            .optional()
        })
    }

    /// The pull request is no longer open, so it has no more say in its commit's status.
    pub fn retire_statuses(&self, key: PullKey) -> Result<()> {
        self.transaction(|db| retire_statuses(db, key))
    }

    /// Pull requests that the gate holds, those longest without a look first.
    pub fn failing_pulls(&self, most: u32) -> Result<Vec<PullKey>> {
        self.transaction(|db| {
            db.prepare(
                "SELECT repository, number FROM statuses JOIN pulls USING (repository, number)
                 WHERE is_current AND state = 'failure' ORDER BY noted LIMIT ?1",
            )?
            .query_map([most], PullKey::from_row)?
            .collect()
        })
    }

    /// Last statuses go first: somebody may be waiting to merge.
    pub fn next_status(&self) -> Result<Option<UnsentStatus>> {
        self.transaction(|db| {
            db.prepare_cached(
                "SELECT * FROM statuses WHERE due <= ?1 ORDER BY state = 'pending', due LIMIT 1",
            )?
            .query_row([now()], |row| {
                let (key, head) = (PullKey::from_row(row)?, row.get::<_, String>("head")?);
                let own: Status = row.get::<_, Json<_>>("status")?.0;
                let status = worst_current(db, key, &head)?.unwrap_or_else(|| own.clone());
                Ok(UnsentStatus { key, head, status, own, retries: Retries::from_row(row)? })
            })
            .optional()
        })
    }

    /// It has been sent or given up, or with `retries` is to be tried again. A status that has
    /// taken its place meanwhile stays due.
    pub fn status_tried(&self, tried: &UnsentStatus, retries: Option<Retries>) -> Result<()> {
        let Retries { setbacks, failures } = retries.unwrap_or_default();
        self.transaction(|db| {
            db.execute(
                "UPDATE statuses SET due = ?5, setbacks = ?6, failures = ?7
                 WHERE repository = ?1 AND number = ?2 AND head = ?3 AND status = ?4",
                params![
                    tried.key.repository,
                    tried.key.number,
                    tried.head,
                    Json(&tried.own),
                    retries.map(Retries::due),
                    setbacks,
                    failures
                ],
            )?;
            delete_spent(db, tried.key)
        })
    }
}

pub(super) fn set_status(db: &Connection, key: PullKey, head: &str, status: &Status) -> Result<()> {
    set_status_due(db, key, head, status, now())
}

/// One that it replaces unsent hands on its turn.
fn set_status_due(
    db: &Connection,
    key: PullKey,
    head: &str,
    status: &Status,
    due: i64,
) -> Result<()> {
    db.prepare_cached(
        "INSERT INTO statuses (repository, number, head, status, is_current, due)
         VALUES (?1, ?2, ?3, ?4, 1, ?5)
         ON CONFLICT DO UPDATE SET status = ?4, is_current = 1, due = min(coalesce(due, ?5), ?5),
                                   setbacks = 0, failures = 0
         WHERE status != ?4 OR NOT is_current",
    )?
    .execute(params![key.repository, key.number, head, Json(status), due])
    .map(drop)
}

/// Where another pull request has the same head, that one's status is sent again.
pub(super) fn retire_statuses(db: &Connection, key: PullKey) -> Result<()> {
    db.execute(
        "UPDATE statuses AS own SET is_current = 0, due = coalesce(due,
            (SELECT ?3 FROM statuses WHERE repository = ?1 AND number != ?2 AND head = own.head))
         WHERE repository = ?1 AND number = ?2 AND is_current",
        [key.repository, key.number, now()],
    )?;
    delete_spent(db, key)
}

fn delete_spent(db: &Connection, key: PullKey) -> Result<()> {
    db.prepare_cached(
        "DELETE FROM statuses
         WHERE repository = ?1 AND number = ?2 AND NOT is_current AND due IS NULL",
    )?
    .execute([key.repository, key.number])
    .map(drop)
}

/// Among equals, the pull request's own.
fn worst_current(db: &Connection, key: PullKey, head: &str) -> Result<Option<Status>> {
    let all: Vec<Json<Status>> = db
        .prepare_cached(
            "SELECT status FROM statuses WHERE repository = ?1 AND head = ?3 AND is_current
             ORDER BY number = ?2",
        )?
        .query_map(params![key.repository, key.number, head], |row| row.get(0))?
        .collect::<Result<_>>()?;
    Ok(all.into_iter().map(|Json(status)| status).max_by_key(|status| status.state))
}
