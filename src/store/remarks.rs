//! The findings that were posted, and which of them a maintainer declined.

use rusqlite::{OptionalExtension, Row, params};

use super::{PullKey, Result, Store, now};

const DAY_MS: i64 = 86_400_000;
/// After this long, reactions are read only when the same finding comes up again.
const POLLED_FOR_MS: i64 = 30 * DAY_MS;
/// Decisions are kept until they are forgotten.
const KEPT_FOR_MS: i64 = 365 * DAY_MS;

#[derive(Debug, Clone)]
pub struct Remark {
    /// Counts the pull request's findings.
    pub finding: u32,
    pub rule: String,
    pub print: String,
    pub context: String,
    pub path: String,
    pub line: u32,
    pub is_by_check: bool,
    pub is_inline: bool,
    pub is_open: bool,
    pub is_fixed: bool,
}

#[derive(Debug, Clone)]
pub struct StoredRemark {
    pub id: i64,
    pub key: PullKey,
    pub repository_name: String,
    pub rule: String,
    pub path: String,
    pub line: u32,
    /// Its reactions decide whether it is declined.
    pub is_polled: bool,
    pub declined_by: Option<String>,
    pub reason: Option<String>,
}

/// How one repository received one rule's comments.
pub struct Reception {
    pub repository_name: String,
    pub rule: String,
    pub all: u32,
    pub fixed: u32,
    pub declined: u32,
}

impl Store {
    /// A declined one stays with the code that the decision was about.
    pub fn record_remarks(
        &self,
        key: PullKey,
        repository_name: &str,
        remarks: &[Remark],
    ) -> Result<()> {
        self.transaction(|db| {
            let mut upsert = db.prepare_cached(
                "INSERT INTO remarks (repository, number, finding, repository_name, rule, print,
                                      context, path, line, fixed, posted, polled)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, iif(?12, ?11, NULL))
                 ON CONFLICT DO UPDATE SET print = ?6, context = ?7, path = ?8, line = ?9, fixed = ?10
                 WHERE declined_by IS NULL",
            )?;
            for Remark { finding, rule, print, context, path, line, is_inline, is_fixed, .. } in remarks {
                upsert.execute(params![
                    key.repository, key.number, finding, repository_name, rule, print, context, path,
                    line, is_fixed, now(), is_inline
                ])?;
            }
            db.execute(
                "UPDATE remarks SET repository_name = ?2 WHERE repository = ?1 AND repository_name != ?2",
                params![key.repository, repository_name],
            )
            .map(drop)
        })
    }

    /// On the same line, in the same file or among the same lines. Newest first.
    pub fn remarks_like(
        &self,
        repository: i64,
        print: &str,
        path: &str,
        context: &str,
    ) -> Result<Vec<StoredRemark>> {
        self.remarks(
            "repository = ?1 AND print = ?2 AND (path = ?3 OR context = ?4) ORDER BY id DESC",
            params![repository, print, path, context],
        )
    }

    /// Each is due again when its age has doubled.
    pub fn remarks_to_poll(&self, most: u32) -> Result<Vec<StoredRemark>> {
        self.remarks(
            "2 * polled - posted <= ?1 AND polled - posted < ?2
             AND repository IN (SELECT id FROM repositories) ORDER BY polled LIMIT ?3",
            params![now(), POLLED_FOR_MS, most],
        )
    }

    /// Newest first.
    pub fn decisions(&self) -> Result<Vec<StoredRemark>> {
        self.remarks("declined_by IS NOT NULL ORDER BY id DESC", [])
    }

    pub fn remark_comment(&self, id: i64) -> Result<Option<i64>> {
        self.transaction(|db| {
            let query = "SELECT comment FROM remarks WHERE id = ?1";
            Ok(db.query_row(query, [id], |row| row.get(0)).optional()?.flatten())
        })
    }

    /// Each finding's number, with the forge's id of its comment.
    pub fn set_remark_comments(&self, key: PullKey, comments: &[(u32, i64)]) -> Result<()> {
        self.transaction(|db| {
            let mut update = db.prepare("UPDATE remarks SET comment = ?4 WHERE repository = ?1 AND number = ?2 AND finding = ?3")?;
            comments.iter().try_for_each(|(finding, comment)| {
                update.execute(params![key.repository, key.number, finding, comment]).map(drop)
            })
        })
    }

    /// `by` names the maintainer who gave it a thumbs-down.
    pub fn set_thumb(&self, id: i64, by: Option<&str>) -> Result<()> {
        self.transaction(|db| {
            let query = "UPDATE remarks SET declined_by = ?2 WHERE id = ?1 AND polled IS NOT NULL";
            db.execute(query, params![id, by]).map(drop)
        })
    }

    pub fn stop_polling(&self, id: i64) -> Result<()> {
        self.transaction(|db| {
            db.execute("UPDATE remarks SET polled = NULL WHERE id = ?1", [id]).map(drop)
        })
    }

    pub fn put_off_poll(&self, id: i64) -> Result<()> {
        self.transaction(|db| {
            let query = "UPDATE remarks SET polled = ?2 WHERE id = ?1 AND polled IS NOT NULL";
            db.execute(query, [id, now()]).map(drop)
        })
    }

    pub fn ignore(&self, key: PullKey, finding: u32, person: &str, reason: &str) -> Result<()> {
        self.transaction(|db| {
            db.execute(
                "UPDATE remarks SET declined_by = ?4, reason = ?5, polled = NULL
                 WHERE repository = ?1 AND number = ?2 AND finding = ?3",
                params![key.repository, key.number, finding, person, reason],
            )
            .map(drop)
        })
    }

    /// Also every other decision on the same code, which would go on holding it back.
    pub fn forget_decision(&self, id: i64) -> Result<()> {
        self.transaction(|db| {
            db.execute(
                "UPDATE remarks SET declined_by = NULL, reason = NULL, polled = NULL
                 FROM (SELECT repository, print, path, context FROM remarks WHERE id = ?1) AS one
                 WHERE (remarks.repository, remarks.print) = (one.repository, one.print)
                 AND (remarks.path = one.path OR remarks.context = one.context)",
                [id],
            )
            .map(drop)
        })
    }

    pub fn receptions(&self) -> Result<Vec<Reception>> {
        self.transaction(|db| {
            db.prepare(
                "SELECT repository_name, rule, count(*), sum(fixed AND declined_by IS NULL), count(declined_by)
                 FROM remarks GROUP BY repository, rule ORDER BY repository_name, rule",
            )?
            .query_map([], |row| {
                let (repository_name, rule, all, fixed, declined) = row.try_into()?;
                Ok(Reception { repository_name, rule, all, fixed, declined })
            })?
            .collect()
        })
    }

    pub fn forget_old_remarks(&self) -> Result<()> {
        self.transaction(|db| {
            let query = "DELETE FROM remarks WHERE declined_by IS NULL AND posted < ?1";
            db.execute(query, [now() - KEPT_FOR_MS]).map(drop)
        })
    }

    fn remarks(&self, condition: &str, values: impl rusqlite::Params) -> Result<Vec<StoredRemark>> {
        self.transaction(|db| {
            db.prepare_cached(&format!("SELECT * FROM remarks WHERE {condition}"))?
                .query_map(values, StoredRemark::from_row)?
                .collect()
        })
    }
}

impl StoredRemark {
    fn from_row(row: &Row<'_>) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            key: PullKey::from_row(row)?,
            repository_name: row.get("repository_name")?,
            rule: row.get("rule")?,
            path: row.get("path")?,
            line: row.get("line")?,
            is_polled: row.get::<_, Option<i64>>("polled")?.is_some(),
            declined_by: row.get("declined_by")?,
            reason: row.get("reason")?,
        })
    }
}
