//! The whole index of one repository, brought up to date.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::blob::{Outcome, Record};
use super::files::{File, Files, Origin};
use super::store::{Depth, Row, Store, is_damage};
use super::view::{Blobs, View};
use crate::config::policy::{Access, Globs, Policy, PolicyFile};
use crate::cores::CORES;
use crate::git::Repo;

/// For another process that is indexing the same repository.
const PATIENCE: Duration = Duration::from_secs(30);
/// Bytes of facts in one transaction.
const BATCH: usize = 2 << 20;
/// Enough that parsing goes on while a batch is written.
const WAITING_FILES: usize = 1024;

/// Which state of a repository.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum State {
    /// With uncommitted edits and new files. In a bare repository, `HEAD`.
    WorkTree,
    Revision(String),
}

pub struct Index {
    repo: Repo,
    pub(super) store: Store,
    pub(super) files: Files,
    deny: Globs,
}

/// What was parsed and what was not.
#[derive(Debug, Default, Serialize)]
pub struct Coverage {
    pub files: usize,
    pub definitions: usize,
    pub references: usize,
    /// Blobs that were not in the index before.
    pub newly_read: usize,
    pub languages: BTreeMap<String, Tally>,
    pub outcomes: BTreeMap<Outcome, usize>,
    /// The files that should have been parsed in full, and were not.
    pub shortfalls: BTreeMap<String, Outcome>,
}

#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub files: usize,
    pub definitions: usize,
}

impl Index {
    pub fn open(repo: Repo, cache_dir: &Path) -> Result<Self> {
        let store = Store::open(&repo, cache_dir, PATIENCE)?;
        Ok(Self { repo, store, files: Files::default(), deny: Globs::everything() })
    }

    pub fn open_or_in_memory(repo: Repo, cache_dir: &Path) -> Result<Self> {
        let store = Store::open(&repo, cache_dir, PATIENCE).or_else(|error| {
            tracing::warn!("{error:#}");
            Store::in_memory()
        })?;
        Ok(Self { repo, store, files: Files::default(), deny: Globs::everything() })
    }

    /// Looks at another state without reading it: look-ups then parse what the store lacks.
    pub fn turn_to(&mut self, state: &State, defaults: &PolicyFile) -> Result<()> {
        let repo = &self.repo;
        let commit = match state {
            State::Revision(revision) => Some(repo.resolve(revision)?),
            State::WorkTree => repo.find_commit("HEAD")?,
        };
        let deny = self.denied_at(commit.as_deref(), defaults)?;
        self.files = match (state, commit) {
            (State::WorkTree, _) if repo.has_work_tree() => Files::of_work_tree(repo, &deny)?,
            (_, Some(commit)) => Files::of_commit(repo, &commit, &deny)?,
            (_, None) => Files::default(),
        };
        self.deny = deny;
        Ok(())
    }

    /// What the default branch denies stays denied on every other.
    fn denied_at(&self, commit: Option<&str>, defaults: &PolicyFile) -> Result<Globs> {
        let mut deny = Policy::of_operator(defaults).access.deny;
        let Some(commit) = commit else { return Ok(deny) };
        let default = self.repo.default_base(commit).ok().filter(|base| base != commit);
        for revision in default.as_deref().into_iter().chain([commit]) {
            deny = deny.and(&Access::load(&self.repo, revision, defaults)?.deny);
        }
        Ok(deny)
    }

    /// Turns to the state and reads the blobs that the index lacks.
    pub fn update(&mut self, state: &State, defaults: &PolicyFile) -> Result<Coverage> {
        self.turn_to(state, defaults)?;
        let filled = self.fill();
        if filled.as_ref().is_err_and(is_damage) {
            self.store.discard()?;
            return filled.context("the index was damaged and has been removed; try again");
        }
        filled
    }

    fn fill(&self) -> Result<Coverage> {
        let mut rows = self.store.rows()?;
        let mut wanted = HashSet::new();
        let lacks = |file: &File| !rows.get(&file.key).is_some_and(|row| row.is_searchable);
        let read = self.files.iter().filter(|(_, file)| file.is_read());
        let lacking: Vec<_> =
            read.filter(|&(_, file)| wanted.insert(file.key.as_str()) && lacks(file)).collect();
        let denied = self.files.iter().filter(|(_, file)| file.is_denied());
        self.store.prune(&rows, &wanted, &denied.map(|(_, file)| file.key.as_str()).collect())?;
        if !lacking.is_empty() {
            self.read_all(&lacking)?;
            rows = self.store.rows()?;
        }
        Ok(Coverage { newly_read: lacking.len(), ..self.coverage(&rows) })
    }

    fn read_all(&self, files: &[(&str, &File)]) -> Result<()> {
        let repo = &self.repo;
        CORES.in_place_scope(|scope| {
            let (sender, records) = mpsc::sync_channel(WAITING_FILES);
            scope.spawn(move |_| {
                // Sending fails only when the store has, and that error is given below.
                let _ = files.par_iter().try_for_each_with(sender, |sender, (path, file)| {
                    let record = file.text(repo).map(|it| Record::searchable(&file.key, path, it));
                    sender.send(record).map_err(drop)
                });
            });
            let (mut batch, mut size) = (Vec::new(), 0);
            for record in records {
                let record: Record = record?;
                size += record.facts.len()
                    + record.uses.len()
                    + record.words.iter().flatten().map(String::len).sum::<usize>();
                batch.push(record);
                if size > BATCH {
                    self.store.put(&std::mem::take(&mut batch))?;
                    size = 0;
                }
            }
            self.store.put(&batch)
        })
    }

    fn coverage(&self, rows: &HashMap<String, Row>) -> Coverage {
        let mut coverage = Coverage::default();
        for (path, file) in self.files.iter() {
            let row = rows.get(&file.key).filter(|_| file.is_read());
            let outcome = match file.origin {
                Origin::Unread(why) => why,
                _ => row.map_or(Outcome::Missing, |row| row.outcome),
            };
            coverage.files += 1;
            *coverage.outcomes.entry(outcome).or_default() += 1;
            if outcome.is_gap() || outcome == Outcome::Damaged {
                coverage.shortfalls.insert(path.to_owned(), outcome);
            }
            let Some(row) = row else { continue };
            coverage.definitions += row.definitions;
            coverage.references += row.references;
            if !row.language.is_empty() {
                let tally = coverage.languages.entry(row.language.clone()).or_default();
                tally.files += 1;
                tally.definitions += row.definitions;
            }
        }
        coverage
    }

    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    pub fn denied_paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter(|(_, file)| file.is_denied()).map(|(path, _)| path)
    }

    pub fn deny(&self) -> &Globs {
        &self.deny
    }

    /// Gives `look` the state that the index has turned to, and fails if it could not be read.
    pub(super) fn look<'s, T>(&'s self, look: impl FnOnce(&View<'s>) -> Result<T>) -> Result<T> {
        self.look_at(Depth::Whole, look)
    }

    pub(super) fn look_at<'s, T>(
        &'s self,
        depth: Depth,
        look: impl FnOnce(&View<'s>) -> Result<T>,
    ) -> Result<T> {
        // One transaction also spares each query its own locking.
        let _snapshot = self.store.snapshot()?;
        let blobs = Blobs::new(&self.repo, &self.store, depth);
        let seen = look(&View::new(&self.files, blobs.clone()));
        blobs.aftermath().failure.map_or(seen, Err)
    }
}
