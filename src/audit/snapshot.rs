//! Reads a repository's dependency files from Git.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use globset::{Glob, GlobMatcher};
use serde::{Deserialize, Serialize};

use crate::change::{self, Text};
use crate::config::policy::Globs;
use crate::deps::{self, Ecosystem, Inventory, InventoryFile};
use crate::finding::Message;
use crate::git::{Content, EntryKind, Repo, Version};

const LARGEST_TOTAL: u64 = 512 << 20;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subject {
    pub name: String,
    /// Nothing before a repository's first commit.
    pub commit: Option<String>,
    /// The dependency files are not those of the commit.
    pub uncommitted: bool,
}

pub struct Snapshot {
    pub subject: Subject,
    pub inventory: Inventory,
    /// Of the files that were read.
    pub(super) contents: HashMap<String, Vec<u8>>,
}

impl Snapshot {
    /// With no `revision`, a checkout as it is on disk, or a bare repository's `HEAD`.
    pub fn new(repo: &Repo, name: &str, revision: Option<&str>, excluded: &[Glob]) -> Result<Self> {
        Self::read(repo, name, revision, excluded, &Globs::default())
    }

    /// As if the denied files were not there, also where a manifest refers to one.
    pub fn without(
        repo: &Repo,
        name: &str,
        revision: Option<&str>,
        denied: &Globs,
    ) -> Result<Self> {
        Self::read(repo, name, revision, &[], denied)
    }

    fn read(
        repo: &Repo,
        name: &str,
        revision: Option<&str>,
        excluded: &[Glob],
        denied: &Globs,
    ) -> Result<Self> {
        let is_on_disk = revision.is_none() && repo.has_work_tree();
        let commit = if is_on_disk {
            repo.find_commit("HEAD")?
        } else {
            Some(repo.resolve(revision.unwrap_or("HEAD"))?)
        };
        let permitted = |mut files: Vec<Version>| {
            files.retain(|file| !denied.matches(&file.path));
            files
        };
        let committed =
            permitted(commit.as_ref().map_or(Ok(Vec::new()), |commit| repo.tree(commit))?);
        let on_disk = if is_on_disk { Some(permitted(repo.work_tree()?)) } else { None };
        let excluded: &Vec<_> = &excluded.iter().map(Glob::compile_matcher).collect();
        let all = on_disk.as_ref().unwrap_or(&committed);
        let (wanted, passed_over) = choose(all, excluded);

        let by_path: HashMap<&str, &Version> =
            all.iter().map(|file| (file.path.as_str(), file)).collect();
        let reader = RefCell::new(Reader { repo, room: LARGEST_TOTAL, results: HashMap::new() });
        let read = |path: &str| {
            let file = by_path.get(path).filter(|_| excluding(excluded, path).is_none())?;
            reader.borrow_mut().text(file)
        };
        let mut inventory = Inventory::new(wanted.iter().map(|file| file.path.as_str()), &read);
        let Reader { results, .. } = reader.into_inner();
        let (mut contents, mut problems) = (HashMap::<_, Vec<u8>>::new(), HashMap::new());
        for (path, result) in results {
            match result? {
                Ok(content) => drop(contents.insert(path, content)),
                Err(problem) => drop(problems.insert(path, problem)),
            }
        }
        for file in &mut inventory.files {
            file.problem = problems.remove(&file.path).or(file.problem.take());
        }
        inventory.files.extend(passed_over);

        let (before, _) = choose(&committed, excluded);
        let is_unchanged = |(old, new): (&&Version, &&Version)| {
            let is_same = |content: &Vec<u8>| matches!(repo.version(old, deps::LARGEST_FILE), Ok(Content::Whole(old)) if old == *content);
            old.path == new.path
                && (old.id == new.id || contents.get(&new.path).is_none_or(is_same))
        };
        let uncommitted =
            before.len() != wanted.len() || !before.iter().zip(&wanted).all(is_unchanged);
        Ok(Self {
            subject: Subject { name: name.to_owned(), commit, uncommitted },
            inventory,
            contents,
        })
    }

    pub fn ecosystems(&self) -> BTreeSet<Ecosystem> {
        self.inventory.components.iter().map(|component| component.release.ecosystem).collect()
    }
}

fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..=at])
}

/// The first pattern that names the file or a folder around it.
fn excluding<'a>(patterns: &'a [GlobMatcher], path: &str) -> Option<&'a str> {
    let names = || folders(path).map(|folder| folder.trim_end_matches('/')).chain([path]);
    let found = patterns.iter().find(|pattern| names().any(|name| pattern.is_match(name)));
    found.map(|pattern| pattern.glob().glob())
}

/// The dependency files to read, and one row for each folder or pattern that hides some.
fn choose<'a>(
    files: &'a [Version],
    excluded: &[GlobMatcher],
) -> (Vec<&'a Version>, Vec<InventoryFile>) {
    let (mut wanted, mut hidden) = (Vec::new(), BTreeMap::<_, usize>::new());
    for file in files.iter().filter(|file| deps::is_dependency_file(&file.path)) {
        let by_pattern = excluding(excluded, &file.path).map(|glob| (glob, "audit.file.excluded"));
        let vendored = || {
            Some((folders(&file.path).find(|it| change::is_vendored(it))?, "audit.file.vendored"))
        };
        match by_pattern.or_else(vendored) {
            Some(cause) => *hidden.entry(cause).or_default() += 1,
            None => wanted.push(file),
        }
    }
    wanted.sort_by_key(|file| &file.path);
    let row = |((place, key), count): ((&str, &str), usize)| {
        InventoryFile::unread(place, Message::new(key).number("count", count))
    };
    (wanted, hidden.into_iter().map(row).collect())
}

struct Reader<'a> {
    repo: &'a Repo,
    room: u64,
    /// A fault of Git's ends the audit. A problem with one file does not.
    results: HashMap<String, Result<Result<Vec<u8>, Message>>>,
}

impl Reader<'_> {
    fn text(&mut self, file: &Version) -> Option<Text> {
        let content = self.content(file);
        let text = content.iter().flatten().next().map(|content| Text::decode(content));
        self.results.insert(file.path.clone(), content);
        text
    }

    fn content(&mut self, file: &Version) -> Result<Result<Vec<u8>, Message>> {
        if matches!(file.kind, EntryKind::Symlink | EntryKind::Submodule) {
            return Ok(Err(Message::new("audit.file.link")));
        }
        Ok(match self.repo.version(file, deps::LARGEST_FILE.min(self.room))? {
            Content::Whole(content) => {
                self.room = self.room.saturating_sub(content.len() as u64);
                Ok(content)
            }
            Content::Beginning(_) => Err(Message::new("audit.file.too-large")),
            Content::Missing => Err(Message::new("skip.missing")),
        })
    }
}
