//! The whole repository before and after a change.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use rayon::prelude::*;

use super::blob::{Reading, Record};
use super::extract::{extract, is_deployment};
use super::files::{File, Files};
use super::source::Source;
use super::store::{Depth, Store, is_damage};
use super::view::{Aftermath, Blobs, PARSING_BUDGET, Unit, View};
use crate::change::{Change, ChangeKind, Entry, FileChange, Skip, Text};
use crate::config::policy::{Globs, PolicyFile};
use crate::cores::CORES;
use crate::finding::Side;
use crate::git::Repo;
use crate::syntax::{Language, Parsed};

/// A review does not wait for whoever is writing the index.
const PATIENCE: Duration = Duration::from_millis(20);
/// A review that has to search this many files outside the index adds them to it.
const WORTH_ADDING: usize = 24;

/// What lies around a change.
pub struct Surroundings<'a> {
    repo: &'a Repo,
    /// The operator's, whose `deny` also holds in siblings.
    pub(super) defaults: &'a PolicyFile,
    /// It may be missing or read-only.
    cache_dir: &'a Path,
    /// The files before and after the change; nothing if it has none that the index reads.
    files: Option<Result<[Files; 2]>>,
}

impl<'a> Surroundings<'a> {
    pub fn new(
        change: &Change,
        repo: &'a Repo,
        deny: &'a Globs,
        defaults: &'a PolicyFile,
        cache_dir: &'a Path,
    ) -> Self {
        let files = change.entries.iter().any(|entry| has_facts(&entry)).then(|| {
            let before = change.merge_base.as_ref().map(|it| Files::of_commit(repo, it, deny));
            let before = before.transpose()?.unwrap_or_default();
            let after = before.with(change.entries.iter().flat_map(|it| edits(it, &before, deny)));
            Ok([before, after])
        });
        Self { repo, defaults, cache_dir, files }
    }
}

/// Gives the other repositories that every reader of the review may see. It is asked only when a
/// shared constant changes.
pub type Siblings<'a> = &'a (dyn Fn() -> Result<Vec<Source>> + Sync);

/// The trees that the checks have already made, by path.
pub type Trees<'t> = &'t dyn Fn(&str) -> Option<&'t Parsed>;

pub struct Sides<'a> {
    pub before: View<'a>,
    pub after: View<'a>,
    pub changed: Vec<Changed<'a>>,
}

pub struct Changed<'a> {
    pub file: &'a FileChange,
    pub old: Option<Rc<Unit>>,
    pub new: Option<Rc<Unit>>,
}

fn old_path(file: &FileChange) -> &str {
    file.renamed_from.as_deref().unwrap_or(&file.path)
}

fn has_facts(entry: &&Entry) -> bool {
    let file = &entry.file;
    let has_language =
        |path| Language::of_file(path, file.new.as_str()).is_some() || is_deployment(path);
    matches!(entry.skip, None | Some(Skip::Deleted | Skip::Renamed))
        && (has_language(&file.path) || has_language(old_path(file)))
}

impl<'a> Sides<'a> {
    pub fn changed(&self, path: &str) -> Option<&Changed<'a>> {
        let found = self.changed.binary_search_by(|it| it.file.path.as_str().cmp(path));
        self.changed.get(found.ok()?)
    }
}

/// Nothing if the change has no file that the index reads.
pub fn compare<T>(
    change: &Change,
    trees: Trees<'_>,
    around: &Surroundings<'_>,
    look: impl Fn(&Sides<'_>) -> T,
) -> Result<Option<(T, Aftermath)>> {
    let Some(files) = &around.files else { return Ok(None) };
    let files = files.as_ref().map_err(|error| anyhow!("{error:#}"))?;
    let compare_in =
        |store: &Store, files: &_| compare_in(store, change, trees, around.repo, files, &look);
    let kept = Store::open(around.repo, around.cache_dir, PATIENCE).and_then(|store| {
        let seen = compare_in(&store, files);
        match &seen {
            Ok((_, aftermath)) => keep(&store, aftermath),
            Err(error) if is_damage(error) => store.discard()?,
            Err(_) => {}
        }
        seen
    });
    let seen = kept.or_else(|error| {
        tracing::debug!("reading without the index: {error:#}");
        compare_in(&Store::in_memory()?, &files.each_ref().map(|it| it.with(std::iter::empty())))
    });
    seen.map(Some)
}

fn compare_in<T>(
    store: &Store,
    change: &Change,
    trees: Trees<'_>,
    repo: &Repo,
    [before, after]: &[Files; 2],
    look: impl Fn(&Sides<'_>) -> T,
) -> Result<(T, Aftermath)> {
    let versions = |file: &FileChange| {
        [(Side::Old, before.get(old_path(file))), (Side::New, after.get(&file.path))]
            .into_iter()
            .filter_map(|(side, version)| Some((side, version?)))
    };
    let read = change.entries.iter().filter(has_facts).map(|entry| &entry.file);
    let read: Vec<_> = read.filter(|file| versions(file).all(|(_, it)| it.is_read())).collect();
    let at_hand = read.iter().filter(|file| !is_deployment(&file.path)).flat_map(|file| {
        versions(file).filter_map(|(side, version)| {
            let tree = trees(&file.path)?.tree(side);
            (tree.text() == file.text(side)).then_some((version, tree))
        })
    });
    let at_hand: Vec<_> = at_hand.collect();
    let facts: Vec<_> = CORES.install(|| at_hand.par_iter().map(|it| extract(it.1)).collect());

    let (snapshot, blobs) = (store.snapshot()?, Blobs::new(repo, store, Depth::Whole));
    at_hand.iter().zip(facts).for_each(|((version, _), facts)| blobs.know(version, Rc::new(facts)));
    let [before, after] = [before, after].map(|files| View::new(files, blobs.clone()));
    let changed = read.into_iter().map(|file| Changed {
        file,
        old: before.unit(old_path(file)),
        new: after.unit(&file.path),
    });
    let changed = changed.collect();
    let seen = look(&Sides { before, after, changed });
    drop(snapshot);
    let mut aftermath = blobs.aftermath();
    aftermath.failure.take().map_or(Ok((seen, aftermath)), Err)
}

/// Searching a file is much cheaper than parsing it, but every later review would have to search it
/// again. A store that is new may be thrown away after this run, as in CI, so it is not filled.
fn keep(store: &Store, Aftermath { parsed, searched, .. }: &Aftermath) {
    let mut room = if store.is_new || searched.len() < WORTH_ADDING { 0 } else { PARSING_BUDGET };
    let fitting = searched.iter().filter(|(_, (_, text))| {
        room.checked_sub(text.as_str().len() + 1).inspect(|left| room = *left).is_some()
    });
    let fitting: Vec<_> = fitting.collect();
    let record = |(key, (path, text)): (&String, &(String, Text))| {
        Record::new(key, &Reading::of(path, text))
    };
    let added: Vec<_> = CORES.install(|| fitting.into_par_iter().map(record).collect());
    for records in [parsed, &added].into_iter().filter(|records| !records.is_empty()) {
        if let Err(error) = store.put(records) {
            tracing::debug!("the index stays as it is: {error:#}");
        }
    }
}

/// What an entry does to the list of files.
fn edits<'e>(entry: &'e Entry, before: &Files, deny: &Globs) -> Vec<(&'e str, Option<File>)> {
    let file = &entry.file;
    let new = match entry.skip {
        _ if file.kind == ChangeKind::Deleted => None,
        // Moving a file does not lift the ban on its content.
        _ if deny.matches(old_path(file)) => Some(File::unread(&file.path)),
        None | Some(Skip::Empty | Skip::NewlyMarked | Skip::Generated) => {
            Some(File::edited(&file.path, file.new.clone(), deny))
        }
        Some(Skip::Renamed | Skip::ModeOnly | Skip::EncodingOnly) => {
            before.get(old_path(file)).map(|old| old.moved_to(&file.path, deny))
        }
        Some(_) => Some(File::unread(&file.path)),
    };
    let vacated = file.renamed_from.as_deref().map(|path| (path, None));
    vacated.into_iter().chain([(file.path.as_str(), new)]).collect()
}
