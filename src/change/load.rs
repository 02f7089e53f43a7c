//! Reads a change from Git.

use std::collections::HashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};

use anyhow::{Result, ensure};

use super::attributes::{Attributes, Marks};
use super::{ChangeKind, FileChange, Skip, Text, names, skip};
use crate::finding::Digest;
use crate::git::{Content, Delta, EntryKind, Repo, Version};

const MOST_FILES: usize = 20_000;
const LARGEST_FILE: u64 = 16 << 20;
const LARGEST_CHANGE: u64 = 256 << 20;

#[derive(Debug, Clone)]
pub enum Head {
    Commit(String),
    /// The checked-out commit with its uncommitted edits and new files.
    WorkTree,
}

#[derive(Debug)]
pub struct Change {
    /// The tip of the base branch.
    pub base: Option<String>,
    /// The commit that the change starts from; none before a repository's first commit.
    pub merge_base: Option<String>,
    /// The change's last commit.
    pub head: Option<String>,
    /// Of its pull request, if it has one.
    pub title: Option<String>,
    /// In the order of their paths.
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub struct Entry {
    /// Without text where there is none to read.
    pub file: FileChange,
    pub skip: Option<Skip>,
    /// Equal for equal edits.
    pub digest: Digest,
}

impl Change {
    /// What `head` changed since it left `base`. Attributes are those of `base` itself.
    pub fn load(repo: &Repo, base: &str, head: Head) -> Result<Self> {
        let base = repo.resolve(base)?;
        let commit =
            repo.resolve(if let Head::Commit(revision) = &head { revision } else { "HEAD" })?;
        let merge_base = repo.merge_base(&base, &commit)?;
        let deltas = match head {
            Head::Commit(_) => repo.diff(&merge_base, &commit)?,
            Head::WorkTree => repo.diff_work_tree(Some(&merge_base))?,
        };
        Ok(Self {
            entries: entries(repo, Some(&base), &deltas)?,
            merge_base: Some(merge_base),
            head: Some(commit),
            base: Some(base),
            title: None,
        })
    }

    pub fn file(&self, path: &str) -> Option<&FileChange> {
        let index =
            self.entries.binary_search_by(|entry| entry.file.path.as_str().cmp(path)).ok()?;
        Some(&self.entries[index].file)
    }

    /// The files of a checkout that has no commit yet.
    pub fn load_first_commit(repo: &Repo) -> Result<Self> {
        Ok(Self {
            entries: entries(repo, None, &repo.diff_work_tree(None)?)?,
            merge_base: None,
            head: None,
            base: None,
            title: None,
        })
    }
}

fn entries(repo: &Repo, base: Option<&str>, deltas: &[Delta]) -> Result<Vec<Entry>> {
    let count = deltas.len();
    ensure!(
        count <= MOST_FILES,
        "the change has {count} files and the limit is {MOST_FILES}; review it in parts"
    );
    let mut loader = Loader { repo, base, attributes: HashMap::new(), room: LARGEST_CHANGE };
    let mut entries: Vec<Entry> =
        deltas.iter().filter_map(|delta| loader.entry(delta).transpose()).collect::<Result<_>>()?;
    entries.sort_by(|a, b| a.file.path.cmp(&b.file.path));
    Ok(entries)
}

struct Loader<'a> {
    repo: &'a Repo,
    base: Option<&'a str>,
    /// By folder, which is empty or ends in a slash.
    attributes: HashMap<String, Attributes>,
    room: u64,
}

impl Loader<'_> {
    /// Nothing for a file on disk that was only touched.
    fn entry(&mut self, delta: &Delta) -> Result<Option<Entry>> {
        let Some(new) = &delta.new else { return self.deleted(delta) };
        let renamed_from = renamed_from(delta);
        let old = delta.old.as_ref();
        let same_but_for = |old: &Version| match () {
            () if renamed_from.is_some() => Some(Skip::Renamed),
            () if old.kind != new.kind => Some(Skip::ModeOnly),
            () => new.is_committed().then_some(Skip::EncodingOnly),
        };
        if let Some(old) = old.filter(|old| old.id == new.id) {
            return Ok(same_but_for(old).and_then(|skip| unread(delta, skip)));
        }
        let new_text = match self.text(new)? {
            Ok(text) => text,
            Err(skip) => return Ok(unread(delta, skip)),
        };
        let old_text = match old.map(|old| self.text(old)).transpose()?.transpose() {
            Ok(text) => text,
            Err(skip) if skip.is_gap() => return Ok(unread(delta, skip)),
            // It was not text before, so all of it is new.
            Err(_) => None,
        };
        let file = FileChange {
            renamed_from: renamed_from.clone(),
            ..FileChange::new(&new.path, old_text, Some(new_text))
        };
        let skip = match old {
            Some(old) if file.hunks.is_empty() => {
                return Ok(same_but_for(old).and_then(|skip| unread(delta, skip)));
            }
            None if file.hunks.is_empty() => Some(Skip::Empty),
            _ => skip::not_written_by_hand(&file, self.marks(&old.unwrap_or(new).path)?)
                .or_else(|| file.new.lacks_line_feeds().then_some(Skip::CarriageReturns)),
        };
        Ok(Some(Entry { digest: file.digest(), file, skip }))
    }

    /// It is not reviewed, but other files may have taken over its code or still depend on it.
    fn deleted(&mut self, delta: &Delta) -> Result<Option<Entry>> {
        let Some((old, entry)) = delta.old.as_ref().zip(unread(delta, Skip::Deleted)) else {
            return Ok(None);
        };
        // Throwing out a vendored tree must not use up the room for files that are read.
        let is_worth_reading =
            names::reasons_to_skip(&old.path).next().is_none() && self.room > LARGEST_CHANGE / 2;
        let text =
            if is_worth_reading { self.text(old)?.unwrap_or_default() } else { Text::default() };
        Ok(Some(Entry { file: FileChange::new(&old.path, Some(text), None), ..entry }))
    }

    fn text(&mut self, version: &Version) -> Result<Result<Text, Skip>> {
        let is_binary = |text: &Text| text.as_str().bytes().take(8000).any(|byte| byte == 0);
        let limit = LARGEST_FILE.min(self.room);
        let (bytes, too_large) = match version.kind {
            EntryKind::Symlink => return Ok(Err(Skip::Symlink)),
            EntryKind::Submodule => return Ok(Err(Skip::Submodule)),
            EntryKind::File | EntryKind::Executable => match self.repo.version(version, limit)? {
                Content::Whole(bytes) => (bytes, None),
                Content::Beginning(bytes) if limit == LARGEST_FILE => (bytes, Some(Skip::TooLarge)),
                Content::Beginning(bytes) => (bytes, Some(Skip::ChangeTooLarge)),
                Content::Missing => return Ok(Err(Skip::Missing)),
            },
        };
        let text = Text::decode(&bytes);
        if let Some(skip) = is_binary(&text).then_some(Skip::Binary).or(too_large) {
            return Ok(Err(skip));
        }
        self.room = self.room.saturating_sub(bytes.len() as u64);
        Ok(Ok(text))
    }

    fn marks(&mut self, path: &str) -> Result<Marks> {
        let mut marks = Marks::default();
        let Some(base) = self.base else { return Ok(marks) };
        for split in std::iter::once(0).chain(path.match_indices('/').map(|(at, _)| at + 1)) {
            let (folder, rest) = path.split_at(split);
            let attributes = match self.attributes.entry(folder.to_owned()) {
                Occupied(known) => known.into_mut(),
                Vacant(slot) => slot.insert(
                    match self.repo.file(base, &format!("{folder}.gitattributes"), LARGEST_FILE)? {
                        Content::Whole(bytes) => Attributes::parse(Text::decode(&bytes).as_str()),
                        Content::Beginning(_) | Content::Missing => Attributes::default(),
                    },
                ),
            };
            attributes.apply(rest, &mut marks);
        }
        Ok(marks)
    }
}

fn renamed_from(delta: &Delta) -> Option<String> {
    let (old, new) = delta.old.as_ref().zip(delta.new.as_ref())?;
    (old.path != new.path).then(|| old.path.clone())
}

fn unread(delta: &Delta, skip: Skip) -> Option<Entry> {
    let empty = |version: &Option<Version>| version.as_ref().map(|_| Text::default());
    let path = &delta.new.as_ref().or(delta.old.as_ref())?.path;
    let file = FileChange {
        renamed_from: renamed_from(delta),
        ..FileChange::new(path, empty(&delta.old), empty(&delta.new))
    };
    // The base may change a file that is only moved or deleted here, and the edit is still the same.
    let is_about_content = file.kind != ChangeKind::Deleted
        && !matches!(skip, Skip::Renamed | Skip::ModeOnly | Skip::EncodingOnly);
    let content = delta.new.iter().filter(|_| is_about_content).map(|new| new.id.clone());
    Some(Entry { digest: Digest::of(content.chain([skip.message().key])), file, skip: Some(skip) })
}
