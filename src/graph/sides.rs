//! The whole repository before and after a change.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;

use super::extract::{extract, is_deployment};
use super::files::{File, Files};
use super::source::Source;
use super::store::{Store, is_damage};
use super::view::{Aftermath, Blobs, Unit, View};
use crate::change::{Change, ChangeKind, Entry, FileChange, Skip};
use crate::config::policy::{Globs, PolicyFile};
use crate::finding::Side;
use crate::git::Repo;
use crate::syntax::{Language, Parsed};

/// A review does not wait for whoever is writing the index.
const PATIENCE: Duration = Duration::from_millis(20);

/// What lies around a change.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub repo: &'a Repo,
    pub deny: &'a Globs,
    /// The operator's, whose `deny` also holds in siblings.
    pub defaults: &'a PolicyFile,
    /// It may be missing or read-only.
    pub cache_dir: &'a Path,
}

/// Gives the other repositories that every reader of the review may see. It is asked only when a
/// shared constant changes.
pub type Siblings<'a> = &'a dyn Fn() -> Result<Vec<Source>>;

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
    around: Surroundings<'_>,
    look: impl Fn(&Sides<'_>) -> T,
) -> Result<Option<(T, Aftermath)>> {
    if !change.entries.iter().any(|entry| has_facts(&entry)) {
        return Ok(None);
    }
    let kept = Store::open(around.repo, around.cache_dir, PATIENCE).and_then(|store| {
        let seen = compare_in(&store, change, trees, around, &look);
        if seen.as_ref().is_err_and(is_damage) {
            store.discard()?;
        }
        seen
    });
    let seen = kept.or_else(|error| {
        tracing::debug!("reading without the index: {error:#}");
        compare_in(&Store::in_memory()?, change, trees, around, &look)
    });
    seen.map(Some)
}

fn compare_in<T>(
    store: &Store,
    change: &Change,
    trees: Trees<'_>,
    around: Surroundings<'_>,
    look: impl Fn(&Sides<'_>) -> T,
) -> Result<(T, Aftermath)> {
    let before =
        change.merge_base.as_ref().map(|commit| Files::of_commit(around.repo, commit, around.deny));
    let before = before.transpose()?.unwrap_or_default();
    let after =
        before.with(change.entries.iter().flat_map(|entry| edits(entry, &before, around.deny)));
    let (snapshot, blobs) = (store.snapshot()?, Blobs::new(around.repo, store));
    let mut sides = Sides {
        before: View::new(&before, blobs.clone()),
        after: View::new(&after, blobs.clone()),
        changed: Vec::new(),
    };
    for Entry { file, .. } in change.entries.iter().filter(has_facts) {
        let versions =
            [(Side::Old, before.get(old_path(file))), (Side::New, after.get(&file.path))];
        if versions.iter().any(|(_, version)| version.is_some_and(|it| !it.is_read())) {
            continue;
        }
        for (side, version) in versions {
            let tree = trees(&file.path).map(|parsed| parsed.tree(side));
            let tree =
                tree.filter(|tree| tree.text() == file.text(side) && !is_deployment(&file.path));
            if let Some((version, tree)) = version.zip(tree) {
                blobs.know(version, Rc::new(extract(tree)));
            }
        }
        let (old, new) = (sides.before.unit(old_path(file)), sides.after.unit(&file.path));
        sides.changed.push(Changed { file, old, new });
    }
    let seen = look(&sides);
    drop(snapshot);
    let mut aftermath = blobs.aftermath();
    if let Some(failure) = aftermath.failure.take() {
        return Err(failure);
    }
    if !aftermath.parsed.is_empty()
        && let Err(error) = store.put(&aftermath.parsed)
    {
        tracing::debug!("the index stays as it is: {error:#}");
    }
    Ok((seen, aftermath))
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
