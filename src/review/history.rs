//! The commits around a change, for the checks that look at them.
//!
//! One pass of Git lists the fixes and their files, and later reviews add only newer commits. A
//! fix's edits are worked out when its file is first reviewed. Both are cached, so Git runs again
//! only to confirm a hit.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::OnceLock;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::cache::Store;
use crate::change::{Change, ChangeKind, Entry, FileChange, Text, is_documentation};
use crate::checks::{Edit, History, LineId, PastFix, is_test_path, names_on};
use crate::finding::{Digest, Side};
use crate::git::{Content, Repo, describes_fix};
use crate::paths::file_name;
use crate::syntax::Language;

/// Part of every key, to be raised when what is stored changes its meaning.
const FORMAT: &str = "4";
const KEPT_DAYS: u32 = 90;
const MOST_FIXES: usize = 5_000;
const MOST_FIXES_A_FILE: usize = 200;
const MOST_TIPS: usize = 128;
const MOST_MESSAGES: usize = 1_000;
/// A commit past these sizes does more than fix one bug.
const MOST_FILES_A_FIX: usize = 12;
const MOST_LINES_A_FIX: usize = 100;
const LARGEST_FILE: u64 = 1 << 20;

pub(super) struct GitHistory<'a> {
    repo: &'a Repo,
    change: &'a Change,
    cache_dir: &'a Path,
    fixes: OnceLock<Option<Fixes>>,
    messages: OnceLock<Vec<String>>,
    added_to: OnceLock<HashMap<LineId, HashSet<&'a str>>>,
    removed_from: OnceLock<HashMap<LineId, HashSet<&'a str>>>,
    edited_in: OnceLock<HashMap<&'a str, HashSet<&'a str>>>,
}

/// The fixes of every branch that has been a base.
#[derive(Default, Serialize, Deserialize)]
struct Index {
    /// The commits whose history is listed, latest first.
    tips: Vec<String>,
    /// Commit and path, newest first.
    fixes: Vec<(String, Vec<String>)>,
}

struct Fixes {
    store: Store,
    /// By the name without its folders, since files move.
    by_file_name: HashMap<String, Vec<(String, String)>>,
    /// The commits that edit the code of one file only.
    confined: HashSet<String>,
}

impl<'a> GitHistory<'a> {
    pub fn new(repo: &'a Repo, change: &'a Change, cache_dir: &'a Path) -> Self {
        let (fixes, messages, added_to, removed_from, edited_in) = Default::default();
        Self { repo, change, cache_dir, fixes, messages, added_to, removed_from, edited_in }
    }

    /// Does now what the first edited file would wait for.
    pub fn prepare(&self) {
        let is_edited_code = |Entry { file, skip, .. }: &Entry| {
            skip.is_none()
                && file.kind == ChangeKind::Modified
                && Language::of_file(&file.path, "").is_some()
        };
        if self.change.entries.iter().any(is_edited_code) {
            self.fixes();
        }
    }

    fn fixes(&self) -> Option<&Fixes> {
        self.fixes.get_or_init(|| logged(self.load(self.change.merge_base.as_ref()?))).as_ref()
    }

    fn load(&self, base: &str) -> Result<Fixes> {
        let store = Store::open(self.cache_dir, "history.sqlite");
        let key = Digest::of([FORMAT.as_bytes(), &self.repo.history_identity()]);
        let mut index: Index = store.get(&key).unwrap_or_default();
        if !index.tips.iter().any(|tip| tip == base) {
            let newer = self.repo.fix_commits_after(&index.tips, base, MOST_FIXES)?;
            let newer = newer.into_iter().filter(|fix| fix.modified.len() <= MOST_FILES_A_FIX);
            let (mut seen, older) = (HashSet::new(), index.fixes);
            let all = newer.map(|fix| (fix.commit.id, fix.modified)).chain(older);
            index.fixes = all.filter(|(id, _)| seen.insert(id.clone())).take(MOST_FIXES).collect();
            if index.tips.len().is_multiple_of(MOST_TIPS) {
                store.forget_after(KEPT_DAYS);
                index.tips.truncate(MOST_TIPS / 2);
            }
            index.tips.insert(0, base.to_owned());
            store.put(&key, &index);
        }
        let mut by_file_name = HashMap::<_, Vec<_>>::new();
        let mut confined = HashSet::new();
        for (commit, paths) in index.fixes {
            let mut code = paths.iter().filter(|it| is_code(it));
            confined.extend(code.nth(1).is_none().then(|| commit.clone()));
            for path in paths {
                let fixes = by_file_name.entry(file_name(&path).to_owned()).or_default();
                fixes.push((commit.clone(), path));
            }
        }
        Ok(Fixes { store, by_file_name, confined })
    }

    fn edits(&self, store: &Store, commit: &str, path: &str) -> Option<Vec<Edit>> {
        let key = Digest::of([FORMAT, commit, path]);
        store.get(&key).or_else(|| {
            let mut edits =
                match [self.read(&format!("{commit}^"), path)?, self.read(commit, path)?] {
                    [Content::Whole(old), Content::Whole(new)] => {
                        let [old, new] = [old, new].map(|bytes| Some(Text::decode(&bytes)));
                        Edit::all(&FileChange::new(path, old, new))
                    }
                    _ => Vec::new(),
                };
            if edits.iter().map(Edit::size).sum::<usize>() > MOST_LINES_A_FIX {
                edits.clear();
            }
            store.put(&key, &edits);
            Some(edits)
        })
    }

    /// The files in which each line is added, or on the old side removed.
    fn changed_lines(&self, side: Side) -> HashMap<LineId, HashSet<&'a str>> {
        let mut paths = HashMap::<_, HashSet<_>>::new();
        for file in self.change.entries.iter().map(|entry| &entry.file) {
            let text = file.text(side);
            for id in file.changed_lines(side).filter_map(|at| LineId::of(text.line(at))) {
                paths.entry(id).or_default().insert(file.path.as_str());
            }
        }
        paths
    }

    fn read(&self, commit: &str, path: &str) -> Option<Content> {
        logged(self.repo.file(commit, path, LARGEST_FILE))
    }
}

impl History for GitHistory<'_> {
    fn find_fix(&self, file: &FileChange, wanted: &dyn Fn(&[Edit]) -> bool) -> Option<PastFix> {
        let base = self.change.merge_base.as_deref()?;
        let fixes = self.fixes()?;
        let path = file.renamed_from.as_ref().unwrap_or(&file.path);
        let namesakes = fixes.by_file_name.get(file_name(path))?;
        let (here, elsewhere): (Vec<_>, Vec<_>) = namesakes.iter().partition(|fix| fix.1 == *path);
        here.into_iter().chain(elsewhere).take(MOST_FIXES_A_FILE).find_map(|(commit, fixed)| {
            let edits = self.edits(&fixes.store, commit, fixed).filter(|edits| wanted(edits))?;
            let is_this_file = fixed == path || self.read(base, fixed)?.bytes().is_none();
            // The commit may be on another branch, or gone with a rewritten one.
            if !is_this_file || !self.repo.is_ancestor(commit, base).ok()? {
                return None;
            }
            let subject = logged(self.repo.log(commit, 1))?.first()?.subject().to_owned();
            let is_confined = fixes.confined.contains(commit);
            Some(PastFix { commit: commit.clone(), subject, edits, is_confined })
        })
    }

    fn messages(&self) -> Vec<String> {
        let read = || {
            let (base, head) = self.change.merge_base.as_ref().zip(self.change.head.as_ref())?;
            let commits = logged(self.repo.log(&format!("{base}..{head}"), MOST_MESSAGES))?;
            let messages = commits.into_iter().map(|commit| commit.message);
            Some(messages.chain(self.change.title.clone()).collect())
        };
        self.messages.get_or_init(|| read().unwrap_or_default()).clone()
    }

    fn is_fix(&self) -> bool {
        self.messages().iter().any(|message| describes_fix(message))
    }

    fn adds_elsewhere(&self, path: &str, line: LineId) -> bool {
        let added_to = self.added_to.get_or_init(|| self.changed_lines(Side::New));
        added_to.get(&line).is_some_and(|paths| paths.iter().any(|other| *other != path))
    }

    fn removes_elsewhere(&self, path: &str, line: LineId) -> bool {
        let removed_from = self.removed_from.get_or_init(|| self.changed_lines(Side::Old));
        removed_from.get(&line).is_some_and(|paths| paths.iter().any(|other| *other != path))
    }

    fn edits_elsewhere(&self, path: &str, name: &str) -> bool {
        let edited_in = self.edited_in.get_or_init(|| {
            let mut edited_in = HashMap::<_, HashSet<_>>::new();
            let files = self.change.entries.iter().map(|entry| &entry.file);
            for file in files.filter(|it| is_code(&it.path)) {
                let lines = |side| file.changed_lines(side).map(move |at| file.text(side).line(at));
                for name in lines(Side::Old).chain(lines(Side::New)).flat_map(names_on) {
                    edited_in.entry(name).or_default().insert(file.path.as_str());
                }
            }
            edited_in
        });
        edited_in.get(name).is_some_and(|paths| paths.iter().any(|other| *other != path))
    }
}

fn is_code(path: &str) -> bool {
    !is_test_path(path) && !is_documentation(path)
}

/// A clone with part of its history missing is still worth a review.
fn logged<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| tracing::warn!("cannot read earlier commits: {error:#}")).ok()
}
