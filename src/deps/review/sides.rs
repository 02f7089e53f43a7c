//! The dependency files before and after a change.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::change::{self, Change, ChangeKind, Entry, FileChange, Skip, Text};
use crate::deps::formats::Kind;
use crate::deps::listing::{Hook, HookKind, Package};
use crate::deps::manifest::Manifest;
use crate::deps::shelf::{File, Shelf};

/// Nobody installs what is in these.
const SAMPLE_FOLDERS: &[&str] = &["fixtures", "Fixtures", "__fixtures__", "testdata", "mocks"];

pub struct Reader<'a> {
    base: &'a dyn Fn(&str) -> Option<Text>,
    entries: HashMap<&'a str, &'a Entry>,
    moved_away: HashSet<&'a str>,
}

impl<'a> Reader<'a> {
    pub fn new(change: &'a Change, base: &'a dyn Fn(&str) -> Option<Text>) -> Self {
        let entries = change.entries.iter();
        Self {
            base,
            entries: entries.clone().map(|entry| (entry.file.path.as_str(), entry)).collect(),
            moved_away: entries.filter_map(|entry| entry.file.renamed_from.as_deref()).collect(),
        }
    }

    pub fn old(&self, path: &str) -> Option<Text> {
        (self.base)(path)
    }

    pub fn current(&self, path: &str) -> Option<Text> {
        let Some(Entry { file, skip, .. }) = self.entries.get(path) else {
            return self.old(path).filter(|_| !self.moved_away.contains(path));
        };
        match skip {
            Some(Skip::Renamed | Skip::ModeOnly | Skip::EncodingOnly) => self.old(old_path(file)),
            _ => has_new_text(file).then(|| file.new.clone()),
        }
    }
}

pub fn old_path(file: &FileChange) -> &str {
    file.renamed_from.as_deref().unwrap_or(&file.path)
}

fn is_set_aside(path: &str) -> bool {
    change::is_vendored(path) || path.split('/').any(|step| SAMPLE_FOLDERS.contains(&step))
}

fn has_new_text(file: &FileChange) -> bool {
    file.kind != ChangeKind::Deleted && !file.hunks.is_empty()
}

pub struct Sides<'a> {
    pub change: &'a Change,
    pub reader: &'a Reader<'a>,
    pub old: Shelf<'a>,
    pub new: Shelf<'a>,
    /// The dependency files with changed lines.
    pub edits: Vec<Edit<'a>>,
}

pub struct Edit<'a> {
    pub change: &'a FileChange,
    pub new: Rc<File>,
    /// For a new lock file, that of the package manager used before.
    pub old: Option<Rc<File>>,
}

impl<'a> Sides<'a> {
    pub fn new(change: &'a Change, reader: &'a Reader<'a>, old: Shelf<'a>, new: Shelf<'a>) -> Self {
        let mut sides = Self { change, reader, old, new, edits: Vec::new() };
        sides.edits = sides.files().filter_map(|file| sides.edit(file)).collect();
        sides
    }

    /// The changed files that belong to the project itself.
    pub fn files(&self) -> impl Iterator<Item = &'a FileChange> {
        let files = self.change.entries.iter().map(|entry| &entry.file);
        files.filter(|file| {
            has_new_text(file) && (!is_set_aside(&file.path) || self.is_member(&file.path))
        })
    }

    /// A workspace installs its members, whatever their folders are called.
    fn is_member(&self, path: &str) -> bool {
        let locks = self.new.get(path).map(|file| Manifest::new(&self.new, &file).locks);
        locks.iter().flatten().any(|lock| !is_set_aside(&lock.path))
    }

    fn edit(&self, change: &'a FileChange) -> Option<Edit<'a>> {
        let new = self.new.get(&change.path)?;
        let predecessor = || {
            let mut manifests = self.old.manifests(&new).into_iter();
            manifests
                .find_map(|manifest| Manifest::new(&self.old, &manifest).locks.into_iter().next())
        };
        Some(Edit { change, old: self.old.get(old_path(change)).or_else(predecessor), new })
    }

    pub fn manifests(&self) -> impl Iterator<Item = &Edit<'a>> {
        self.edits.iter().filter(|edit| edit.new.format.is_manifest())
    }

    pub fn locks(&self) -> impl Iterator<Item = &Edit<'a>> {
        self.edits.iter().filter(|edit| edit.new.format.kind == Kind::Lock)
    }

    pub fn hooks(&self, kinds: &[HookKind]) -> impl Iterator<Item = (&Edit<'a>, &Hook)> {
        let hooks = self
            .manifests()
            .flat_map(|edit| edit.new.listing.hooks.iter().map(move |hook| (edit, hook)));
        hooks.filter(|(_, hook)| kinds.contains(&hook.kind))
    }
}

impl Edit<'_> {
    /// What the lock file had under this name before.
    pub fn earlier(&self, name: &str) -> impl Iterator<Item = &Package> {
        self.old.iter().flat_map(move |old| old.named(name))
    }
}
