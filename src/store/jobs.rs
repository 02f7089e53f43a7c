use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Connection, OptionalExtension, Row, ToSql, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::history::record_end;
use super::pulls::note;
use super::statuses::{retire_statuses, set_status};
use super::{Interest, Json, PullKey, Result, Status, Store, json_column, now};

const JOBS: &str = "SELECT id, repository, number, run, name, author, head, base, requested, stage,
                           found FROM jobs";

/// What a job reviews.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub head: String,
    /// The name of a branch.
    pub base: String,
}

/// A pull request has at most one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Job {
    pub id: i64,
    pub key: PullKey,
    pub run: String,
    /// `owner/repo#number`
    pub name: String,
    pub author: i64,
    pub target: Target,
    pub requested: bool,
    pub stage: Stage,
    pub found: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Checks,
    /// In the model's queue, or being read.
    Model,
    Ready,
    /// The review may or may not have reached the forge.
    Posting,
}

pub struct NewJob {
    pub key: PullKey,
    pub name: String,
    pub author: i64,
    pub target: Target,
    pub requested: bool,
    /// The forge's id of an outstanding review request.
    pub request: Option<i64>,
}

/// How a job ends that has run its course, well or badly.
pub struct Ending<'a, M> {
    pub target: &'a Target,
    pub status: &'a Status,
    /// `None` keeps what there is.
    pub memory: Option<&'a M>,
}

impl Store {
    /// Puts the job in the place of the pull request's current one, whose commit gets `replaced`.
    pub fn start_job(&self, job: &NewJob, status: &Status, replaced: &Status) -> Result<()> {
        let NewJob { key, name, author, target, requested, request } = job;
        self.transaction(|db| {
            remove_job(db, *key, replaced)?;
            retire_statuses(db, *key)?;
            db.execute(
                "UPDATE pulls SET followed = 1, settled = NULL, setbacks = 0, failures = 0,
                                  request = coalesce(?3, request), updated = ?4
                 WHERE repository = ?1 AND number = ?2",
                params![key.repository, key.number, request, now()],
            )?;
            db.execute(
                "INSERT INTO jobs (repository, number, noted, name, author, head, base, requested, stage)
                 SELECT repository, number, noted, ?3, ?4, ?5, ?6, ?7, ?8
                 FROM pulls WHERE repository = ?1 AND number = ?2",
                params![
                    key.repository,
                    key.number,
                    name,
                    author,
                    target.head,
                    target.base,
                    requested,
                    Stage::Checks
                ],
            )?;
            set_status(db, *key, &target.head, status)
        })
    }

    /// Moves the job on, and `false` if it has been replaced, dropped or moved meanwhile.
    pub fn advance(&self, job: &Job, stage: Stage, work: &impl Serialize) -> Result<bool> {
        self.transaction(|db| {
            // One that starts over does so at the back of the queue.
            let noted = (stage == Stage::Checks).then(now);
            let moved = db.execute(
                "UPDATE jobs SET stage = ?3, work = ?4, found = ?5, noted = coalesce(?6, noted)
                 WHERE id = ?1 AND stage = ?2",
                params![job.id, job.stage, stage, Json(work), job.found as i64, noted],
            )? > 0;
            // A look takes every stage but the model's.
            if moved && job.stage == Stage::Model {
                note(db, job.key, Interest::Look)?;
            }
            Ok(moved)
        })
    }

    pub fn work<W: DeserializeOwned>(&self, job: &Job) -> Result<Option<W>> {
        self.transaction(|db| {
            let query = "SELECT work FROM jobs WHERE id = ?1";
            let work = db.query_row(query, [job.id], |row| Ok(json_column(row, "work")));
            Ok(work.optional()?.flatten())
        })
    }

    pub fn job(&self, key: PullKey) -> Result<Option<Job>> {
        self.transaction(|db| job_of(db, key))
    }

    /// The jobs that the model has yet to finish, first to last.
    pub fn queue(&self) -> Result<Vec<Job>> {
        self.transaction(|db| {
            db.prepare_cached(&format!("{JOBS} WHERE stage = ?1 ORDER BY noted, id"))?
                .query_map([Stage::Model], Job::from_row)?
                .collect()
        })
    }

    pub fn end_job<M: Serialize>(&self, key: PullKey, ending: &Ending<'_, M>) -> Result<()> {
        self.transaction(|db| {
            record_end(db, key, ending.status)?;
            remove_job(db, key, ending.status)?;
            set_status(db, key, &ending.target.head, ending.status)?;
            record_outcome(db, key, ending.status)?;
            db.execute(
                "UPDATE pulls SET settled = ?3, error = NULL, memory = coalesce(?4, memory)
                 WHERE repository = ?1 AND number = ?2",
                params![key.repository, key.number, Json(ending.target), ending.memory.map(Json)],
            )
            .map(drop)
        })
    }

    /// The pull request is not to be reviewed as it stands. Only a job's commit gets the status.
    pub fn pass_over(&self, key: PullKey, why: &Status) -> Result<()> {
        self.transaction(|db| pass_over(db, key, why))
    }

    /// The last outcome stands, and a reopening starts a job.
    pub fn shelve(&self, key: PullKey) -> Result<()> {
        self.transaction(|db| shelve(db, key))
    }
}

pub(super) fn job_of(db: &Connection, key: PullKey) -> Result<Option<Job>> {
    db.prepare_cached(&format!("{JOBS} WHERE repository = ?1 AND number = ?2"))?
        .query_row([key.repository, key.number], Job::from_row)
        .optional()
}

pub(super) fn pass_over(db: &Connection, key: PullKey, why: &Status) -> Result<()> {
    remove_job(db, key, why)?;
    shelve(db, key)?;
    record_outcome(db, key, why)
}

fn shelve(db: &Connection, key: PullKey) -> Result<()> {
    db.execute(
        "UPDATE pulls SET settled = NULL WHERE repository = ?1 AND number = ?2",
        [key.repository, key.number],
    )?;
    retire_statuses(db, key)
}

/// The only way that a job goes, so that none leaves its commit pending.
fn remove_job(db: &Connection, key: PullKey, last: &Status) -> Result<()> {
    let query = "DELETE FROM jobs WHERE repository = ?1 AND number = ?2 RETURNING head";
    let head: Option<String> =
        db.query_row(query, [key.repository, key.number], |row| row.get(0)).optional()?;
    head.map_or(Ok(()), |head| set_status(db, key, &head, last))
}

fn record_outcome(db: &Connection, key: PullKey, status: &Status) -> Result<()> {
    db.execute(
        "UPDATE pulls SET outcome = ?3, updated = ?4 WHERE repository = ?1 AND number = ?2",
        params![key.repository, key.number, Json(&status.text), now()],
    )
    .map(drop)
}

impl Job {
    fn from_row(row: &Row<'_>) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            key: PullKey::from_row(row)?,
            run: row.get("run")?,
            name: row.get("name")?,
            author: row.get("author")?,
            target: Target { head: row.get("head")?, base: row.get("base")? },
            requested: row.get("requested")?,
            stage: row.get("stage")?,
            found: row.get::<_, u32>("found")? as usize,
        })
    }
}

impl Stage {
    fn name(self) -> &'static str {
        match self {
            Self::Checks => "checks",
            Self::Model => "model",
            Self::Ready => "ready",
            Self::Posting => "posting",
        }
    }
}

impl ToSql for Stage {
    fn to_sql(&self) -> Result<ToSqlOutput<'_>> {
        Ok(self.name().into())
    }
}

impl FromSql for Stage {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let name = value.as_str()?;
        let all = [Self::Checks, Self::Model, Self::Ready, Self::Posting];
        all.into_iter().find(|stage| stage.name() == name).ok_or(FromSqlError::InvalidType)
    }
}
