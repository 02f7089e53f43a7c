//! The index's SQLite file. It is a cache: one that is damaged, or of another version, is made anew.

use std::collections::{HashMap, HashSet};
use std::fs::DirBuilder;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};

use super::blob::{Outcome, Record};
use super::extract::identifiers;
use super::facts::Facts;
use crate::cache;
use crate::finding::Digest;
use crate::git::Repo;

/// Raise this when the same blob comes to give other facts.
const FORMAT: &str = "8";
/// Blobs that no longer are in the tree stay up to this number, for other branches.
const SPARE_BLOBS: usize = 5000;

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS blobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        key TEXT NOT NULL UNIQUE,
        outcome TEXT NOT NULL,
        language TEXT NOT NULL,
        definitions INTEGER NOT NULL,
        uses INTEGER NOT NULL,
        is_searchable INTEGER NOT NULL
    );
    CREATE TABLE IF NOT EXISTS facts (id INTEGER PRIMARY KEY, encoded BLOB NOT NULL, encoded_uses BLOB NOT NULL);
    CREATE VIRTUAL TABLE IF NOT EXISTS names USING fts5(
        defined, used,
        content = '', contentless_delete = 1, detail = column, tokenize = \"ascii tokenchars '_'\"
    );
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
        names, body, content = '', contentless_delete = 1, tokenize = 'porter unicode61'
    );
    PRAGMA user_version = 1;";

pub struct Store {
    db: Connection,
    path: Option<PathBuf>,
    /// This process made it.
    pub is_new: bool,
}

/// How much of a blob's facts is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Whole,
    WithoutUses,
}

pub struct Row {
    pub id: i64,
    pub outcome: Outcome,
    pub language: String,
    pub definitions: usize,
    pub references: usize,
    pub is_searchable: bool,
}

pub fn is_damage(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(cache::is_damage)
}

impl Store {
    /// `patience` is how long to wait for another process that writes.
    pub fn open(repo: &Repo, cache_dir: &Path, patience: Duration) -> Result<Self> {
        let folder = cache_dir.join("index");
        let place = repo.dir().canonicalize()?;
        let name = Digest::of([
            place.as_os_str().as_bytes(),
            env!("CARGO_PKG_VERSION").as_bytes(),
            FORMAT.as_bytes(),
        ]);
        let path = folder.join(format!("{name}.sqlite"));
        let open = || {
            // The index holds names and signatures from private code.
            DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
            let db = Connection::open(&path)?;
            db.busy_timeout(patience)?;
            Self::prepare(db, Some(path.clone()))
        };
        let store = match open() {
            Err(error) if is_damage(&error) => {
                cache::remove(&path).map_err(Into::into).and_then(|()| open())
            }
            opened => opened,
        };
        store.with_context(|| {
            format!(
                "cannot keep the index in {}; make it writable, or set XDG_CACHE_HOME",
                folder.display()
            )
        })
    }

    pub fn in_memory() -> Result<Self> {
        Self::prepare(Connection::open_in_memory()?, None)
    }

    fn prepare(db: Connection, path: Option<PathBuf>) -> Result<Self> {
        db.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_size_limit = 4000000;")?;
        let is_new = db.query_row("PRAGMA user_version", [], |row| row.get::<_, i64>(0))? == 0;
        if is_new {
            db.execute_batch(&format!(
                "PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {SCHEMA} COMMIT;"
            ))?;
        }
        Ok(Self { db, path, is_new })
    }

    /// Throws the file away, so that the next to open it starts afresh.
    pub fn discard(&self) -> Result<()> {
        Ok(self.path.as_deref().map_or(Ok(()), cache::remove)?)
    }

    /// Until it is dropped, what other processes write or prune stays unseen.
    pub fn snapshot(&self) -> Result<Transaction<'_>> {
        Ok(self.db.unchecked_transaction()?)
    }

    pub fn ids(&self) -> Result<HashMap<String, i64>> {
        let mut select = self.db.prepare_cached("SELECT key, id FROM blobs")?;
        Ok(select.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_, _>>()?)
    }

    pub fn rows(&self) -> Result<HashMap<String, Row>> {
        let mut select = self.db.prepare(
            "SELECT key, id, outcome, language, definitions, uses, is_searchable FROM blobs",
        )?;
        let rows = select.query_map([], |row| {
            let stored = Row {
                id: row.get(1)?,
                outcome: Outcome::from_name(&row.get::<_, String>(2)?).unwrap_or(Outcome::Missing),
                language: row.get(3)?,
                definitions: row.get::<_, u32>(4)? as usize,
                references: row.get::<_, u32>(5)? as usize,
                is_searchable: row.get(6)?,
            };
            Ok((row.get(0)?, stored))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn facts(&self, key: &str, depth: Depth) -> Result<Option<(Outcome, Facts)>> {
        let mut select = self.db.prepare_cached(
            "SELECT outcome, encoded, iif(?, encoded_uses, NULL) FROM blobs JOIN facts USING (id) WHERE key = ?",
        )?;
        let row: Option<(String, Vec<u8>, Option<Vec<u8>>)> =
            select.query_row((depth == Depth::Whole, key), |row| row.try_into()).optional()?;
        Ok(row.and_then(|(outcome, facts, uses)| {
            let uses = uses.map_or(Ok(Vec::new()), |it| postcard::from_bytes(&it)).ok()?;
            let facts = postcard::from_bytes(&facts).ok()?;
            Some((Outcome::from_name(&outcome)?, Facts { uses, ..facts }))
        }))
    }

    /// The blobs that may define the name, or also use it. Case is ignored.
    pub fn naming(&self, name: &str, only_defining: bool) -> Result<Vec<i64>> {
        let Some(word) = identifiers(name).max_by_key(|word| word.len()) else {
            return Ok(Vec::new());
        };
        let query = format!("{}\"{word}\"", if only_defining { "defined:" } else { "" });
        let mut select = self.db.prepare_cached("SELECT rowid FROM names WHERE names MATCH ?")?;
        Ok(select.query_map([query], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The blobs whose definitions have words that begin with each of these.
    pub fn with_name_words(&self, words: &[&str]) -> Result<Vec<i64>> {
        let terms: Vec<_> = words.iter().map(|word| format!("names:\"{word}\"*")).collect();
        let mut select = self
            .db
            .prepare_cached("SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words)")?;
        Ok(select.query_map([terms.join(" AND ")], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The blobs with this word, each with BM25's weight for how often it occurs there.
    pub fn with_word(&self, word: &str, names_weight: f64) -> Result<Vec<(i64, f64)>> {
        let mut select = self
            .db
            .prepare_cached("SELECT rowid, -bm25(words, ?2, 1) FROM words WHERE words MATCH ?1")?;
        let rows = select.query_map(params![format!("\"{word}\""), names_weight], |row| {
            Ok((row.get(0)?, row.get(1)?))
        })?;
        let rows: Vec<(i64, f64)> = rows.collect::<Result<_, _>>()?;
        // FTS5 counts blobs of other branches, and gives no weight to a word in half of them.
        let mut count = self.db.prepare_cached("SELECT count(*) FROM blobs WHERE is_searchable")?;
        let (all, some) = (count.query_row([], |row| row.get::<_, f64>(0))?, rows.len() as f64);
        let rarity = ((all - some + 0.5) / (some + 0.5)).ln().max(1e-6);
        Ok(rows.into_iter().map(|(id, score)| (id, score / rarity)).collect())
    }

    pub fn put(&self, records: &[Record]) -> Result<()> {
        let db = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        // A blob that is missing today may be fetched tomorrow.
        for record in records.iter().filter(|record| record.outcome != Outcome::Missing) {
            let mut known =
                db.prepare_cached("SELECT id, is_searchable FROM blobs WHERE key = ?")?;
            let known: Option<(i64, bool)> =
                known.query_row([&record.key], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
            let (id, is_searchable) =
                known.map_or_else(|| insert(&db, record).map(|id| (id, false)), Ok)?;
            if let Some([names, body]) = record.words.as_ref().filter(|_| !is_searchable) {
                db.prepare_cached("INSERT INTO words (rowid, names, body) VALUES (?, ?, ?)")?
                    .execute(params![id, names, body])?;
                db.prepare_cached("UPDATE blobs SET is_searchable = 1 WHERE id = ?")?
                    .execute([id])?;
            }
        }
        Ok(db.commit()?)
    }

    /// Forgets the oldest blobs that are not wanted, once there are too many, and all that are banned.
    pub fn prune(
        &self,
        rows: &HashMap<String, Row>,
        wanted: &HashSet<&str>,
        banned: &HashSet<&str>,
    ) -> Result<()> {
        let unwanted = || rows.iter().filter(|(key, _)| !wanted.contains(key.as_str()));
        let mut spare: Vec<_> = unwanted().map(|(_, row)| row.id).collect();
        spare.sort_unstable();
        spare.truncate(if spare.len() > SPARE_BLOBS { spare.len() - SPARE_BLOBS / 2 } else { 0 });
        spare.extend(
            unwanted().filter(|(key, _)| banned.contains(key.as_str())).map(|(_, row)| row.id),
        );
        if spare.is_empty() {
            return Ok(());
        }
        let db = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        for table in ["blobs", "facts", "names", "words"] {
            let mut delete = db.prepare(&format!("DELETE FROM {table} WHERE rowid = ?"))?;
            spare.iter().try_for_each(|id| delete.execute([id]).map(drop))?;
        }
        Ok(db.commit()?)
    }
}

fn insert(db: &Connection, record: &Record) -> rusqlite::Result<i64> {
    let Record { key, outcome, language, definitions, references, .. } = record;
    let mut blob = db.prepare_cached("INSERT INTO blobs VALUES (NULL, ?, ?, ?, ?, ?, 0)")?;
    let id = blob.insert(params![
        key,
        outcome.name(),
        language,
        *definitions as i64,
        *references as i64
    ])?;
    db.prepare_cached("INSERT INTO facts VALUES (?, ?, ?)")?.execute(params![
        id,
        record.facts,
        record.uses
    ])?;
    db.prepare_cached("INSERT INTO names (rowid, defined, used) VALUES (?, ?, ?)")?
        .execute(params![id, record.defined, record.used])?;
    Ok(id)
}
