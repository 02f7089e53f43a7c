//! The files of one state of a repository, and which blob each is.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::sync::{Arc, OnceLock};

use anyhow::Result;

use super::blob::{self, LARGEST_FILE, Outcome};
use super::extract::is_deployment;
use super::store::Store;
use crate::change::{self, Text};
use crate::config::policy::Globs;
use crate::finding::Digest;
use crate::git::{EntryKind, Repo, Version};
use crate::paths;
use crate::syntax::Language;

#[derive(Clone)]
pub struct File {
    /// Names its content, and as much of its name as decides how it is read.
    pub key: String,
    /// By its name alone.
    pub language: Option<Language>,
    pub origin: Origin,
}

#[derive(Clone)]
pub enum Origin {
    Blob(String),
    Edited(Arc<Text>),
    /// That it exists is known, so that nothing is taken for missing which it may define.
    Unread(Outcome),
}

#[derive(Default)]
pub struct Files {
    by_path: BTreeMap<String, File>,
    stored: OnceLock<Stored>,
    by_name: OnceLock<HashMap<String, Vec<String>>>,
}

/// Which files the store has.
pub struct Stored {
    pub paths: HashMap<i64, Vec<String>>,
    pub lacking: Vec<String>,
}

/// What of a file's name decides how it is read.
fn reader(path: &str) -> &str {
    let name = paths::file_name(path);
    let is_special = name.starts_with('.') || is_deployment(paths::stem(name));
    name.rfind('.').filter(|_| !is_special).map_or(name, |dot| &name[dot..])
}

fn reason_not_to_read(path: &str, deny: &Globs) -> Option<Outcome> {
    match deny.matches(path) {
        true => Some(Outcome::Denied),
        false => change::reasons_to_skip(path).next().map(|_| Outcome::NotHandwritten),
    }
}

impl File {
    pub fn edited(path: &str, text: Text, deny: &Globs) -> Self {
        let key = format!("{}{}", Digest::of([text.as_str()]), reader(path));
        let origin = reason_not_to_read(path, deny)
            .map_or_else(|| Origin::Edited(Arc::new(text)), Origin::Unread);
        Self { key, language: Language::of_file(path, ""), origin }
    }

    pub fn unread(path: &str) -> Self {
        Self {
            key: String::new(),
            language: Language::of_file(path, ""),
            origin: Origin::Unread(Outcome::NotHandwritten),
        }
    }

    pub fn moved_to(&self, path: &str, deny: &Globs) -> Self {
        let key = match &self.origin {
            Origin::Blob(id) => [id, reader(path)].concat(),
            _ => self.key.clone(),
        };
        let origin =
            reason_not_to_read(path, deny).map_or_else(|| self.origin.clone(), Origin::Unread);
        Self { key, language: Language::of_file(path, ""), origin }
    }

    pub fn is_denied(&self) -> bool {
        matches!(self.origin, Origin::Unread(Outcome::Denied))
    }

    pub fn is_read(&self) -> bool {
        !matches!(self.origin, Origin::Unread(_))
    }

    pub fn text(&self, repo: &Repo) -> Result<Result<Text, Outcome>> {
        Ok(match &self.origin {
            Origin::Blob(id) => blob::readable(&repo.blob(id, LARGEST_FILE)?),
            Origin::Edited(text) => Ok(blob::masked(Text::clone(text))),
            Origin::Unread(why) => Err(*why),
        })
    }
}

impl Files {
    pub fn of_commit(repo: &Repo, commit: &str, deny: &Globs) -> Result<Self> {
        Self::new(repo, repo.tree(commit)?, deny)
    }

    pub fn of_work_tree(repo: &Repo, deny: &Globs) -> Result<Self> {
        Self::new(repo, repo.work_tree()?, deny)
    }

    fn new(repo: &Repo, versions: Vec<Version>, deny: &Globs) -> Result<Self> {
        let (mut files, mut languages) = (Vec::new(), HashMap::new());
        for version in &versions {
            let path = version.path.as_str();
            let language =
                *languages.entry(reader(path)).or_insert_with(|| Language::of_file(path, ""));
            let file =
                |origin| File { key: [&version.id, reader(path)].concat(), language, origin };
            let is_link = matches!(version.kind, EntryKind::Symlink | EntryKind::Submodule);
            let file = match reason_not_to_read(path, deny).or(is_link.then_some(Outcome::Link)) {
                Some(why) => file(Origin::Unread(why)),
                None if version.id.bytes().any(|digit| digit != b'0') => {
                    file(Origin::Blob(version.id.clone()))
                }
                None => match blob::readable(&repo.version(version, LARGEST_FILE)?) {
                    Ok(text) => File::edited(path, text, deny),
                    Err(why) => file(Origin::Unread(why)),
                },
            };
            files.push((path.to_owned(), file));
        }
        Ok(Self { by_path: files.into_iter().collect(), ..Self::default() })
    }

    /// The same with some files replaced, and some removed.
    pub fn with<'a>(&self, edits: impl Iterator<Item = (&'a str, Option<File>)>) -> Self {
        let mut by_path = self.by_path.clone();
        // One file may take the name that another gives up.
        let (kept, removed): (Vec<_>, Vec<_>) = edits.partition(|(_, file)| file.is_some());
        for (path, file) in removed.into_iter().chain(kept) {
            match file {
                Some(file) => by_path.insert(path.to_owned(), file),
                None => by_path.remove(path),
            };
        }
        Self { by_path, ..Self::default() }
    }

    pub fn get(&self, path: &str) -> Option<&File> {
        self.by_path.get(path)
    }

    pub fn has(&self, path: &str) -> bool {
        self.by_path.contains_key(path)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &File)> {
        self.by_path.iter().map(|(path, file)| (path.as_str(), file))
    }

    /// The paths of the files with this name, in order.
    pub fn called(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::new();
            for path in self.by_path.keys() {
                by_name.entry(paths::file_name(path).to_owned()).or_default().push(path.clone());
            }
            by_name
        });
        by_name.get(name).into_iter().flatten().map(String::as_str)
    }

    /// At any depth.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = (&str, &File)> + use<'_> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from =
            self.by_path.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        from.take_while(move |(path, _)| path.starts_with(&prefix))
            .map(|(path, file)| (path.as_str(), file))
    }

    pub fn stored(&self, store: &Store) -> Result<&Stored> {
        if let Some(stored) = self.stored.get() {
            return Ok(stored);
        }
        let (ids, mut stored) =
            (store.ids()?, Stored { paths: HashMap::new(), lacking: Vec::new() });
        for (path, file) in self.iter().filter(|(_, file)| file.is_read()) {
            match ids.get(&file.key) {
                Some(id) => stored.paths.entry(*id).or_default().push(path.to_owned()),
                None => stored.lacking.push(path.to_owned()),
            }
        }
        Ok(self.stored.get_or_init(|| stored))
    }
}
