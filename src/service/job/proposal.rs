//! The edited files for `apply` and `fix`.

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::Commits;
use super::errand::Attempt;
use super::loaded::Loaded;
use crate::audit::{Audit, Fix, Scanner, Snapshot};
use crate::change::apply_suggestions;
use crate::config::Config;
use crate::finding::{self, Finding, Message};
use crate::forge::FileUpdate;
use crate::git::{Content, Mirror, Repo};
use crate::report::Wording;
use crate::review::{Checked, ModelUse};
use crate::service::Folders;
use crate::service::logic::Print;

const LARGEST_FILE: u64 = 16 << 20;
/// In the description of a pull request.
const MOST_ITEMS: usize = 100;

/// A finding whose suggestion is to be applied.
#[derive(Debug, Serialize, Deserialize)]
pub struct Wanted {
    pub path: String,
    pub line: u32,
    pub print: String,
    /// Its comment showed a suggestion.
    pub was_shown: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Proposal {
    pub title: Message,
    pub items: Vec<Message>,
    pub notes: Vec<Message>,
    pub files: Vec<FileUpdate>,
}

pub(super) struct Site<'a> {
    pub config: &'a Config,
    pub mirror: &'a Mirror,
    pub repository: i64,
}

impl Site<'_> {
    /// The checks run again, so a suggestion is made for the line as it is, or not at all.
    pub fn apply(
        &self,
        commits: &Commits,
        wanted: &[Wanted],
        is_in_thread: bool,
    ) -> anyhow::Result<Attempt<Proposal>> {
        let loaded = Loaded::new(self.config, self.mirror, commits)?;
        let cache_dir = Folders::of(self.config).cache(self.repository);
        let context = loaded.context(self.config, self.mirror, &cache_dir);
        let mut found = Checked::new(&loaded.change, context).without_model(ModelUse::Off).findings;
        found.retain(|it| it.source == finding::Source::Check && it.suggestion.is_some());
        let (chosen, mut left_out) = choose(found, wanted);

        let (mut files, mut items) = (Vec::new(), Vec::new());
        for findings in chosen.chunk_by(|a, b| a.path == b.path) {
            let path = &findings[0].path;
            let Content::Whole(old) = self.mirror.repo().file(&commits.head, path, LARGEST_FILE)?
            else {
                left_out += findings.len();
                continue;
            };
            let (new, applied) = apply_suggestions(&old, findings);
            left_out += findings.len() - applied.len();
            files.extend((new != old).then(|| (path.clone(), new)));
            items.extend(applied.iter().map(|finding| {
                let place = format!("{path}:{}", finding.line);
                Message::new("chat.propose.applied")
                    .code("rule", &finding.rule)
                    .code("place", place)
            }));
        }
        let say =
            |key: &str, count| Message::new(format!("chat.propose.{key}")).number("count", count);
        if items.is_empty() {
            let none = if is_in_thread { "not-this-one" } else { "no-suggestion" };
            return Ok(Err(vec![say(if left_out > 0 { "lines-changed" } else { none }, left_out)]));
        }
        let title = say("apply-title", items.len());
        items.truncate(MOST_ITEMS);
        let notes = Vec::from_iter((left_out > 0).then(|| say("left-out", left_out)));
        Ok(Ok(Proposal {
            title,
            items,
            notes,
            files: updates(self.mirror.repo(), &commits.head, files)?,
        }))
    }

    pub fn fix(&self, commits: &Commits, package: &str) -> anyhow::Result<Attempt<Proposal>> {
        let (repo, head) = (self.mirror.repo(), &commits.head);
        let snapshot = Snapshot::new(repo, "", Some(head), &[])?;
        let audit = Audit::new(snapshot, &Scanner::new(&self.config.audit), &Wording::english());
        let Fix { files, version, messages } = match audit.fix(package) {
            Ok(fix) => fix,
            Err(why) => {
                return Ok(Err(vec![Message::new("chat.propose.no-fix").message("why", why)]));
            }
        };
        if files.is_empty() {
            return Ok(Err(messages));
        }
        let title = Message::new("chat.propose.fix-title")
            .code("package", package)
            .code("version", version);
        Ok(Ok(Proposal {
            title,
            items: Vec::new(),
            notes: messages,
            files: updates(repo, head, files)?,
        }))
    }
}

/// The findings that are wanted, by path, and how many shown suggestions no longer have their line.
fn choose(mut found: Vec<Finding>, wanted: &[Wanted]) -> (Vec<Finding>, usize) {
    let (mut chosen, mut lost) = (Vec::new(), 0);
    for wanted in wanted {
        let is_same = |it: &Finding| {
            it.path == wanted.path && Print::from(&it.fingerprint()).as_str() == wanted.print
        };
        let same = found.iter().enumerate().filter(|(_, finding)| is_same(finding));
        match same.min_by_key(|(_, finding)| finding.line.abs_diff(wanted.line)) {
            Some((at, _)) => chosen.push(found.swap_remove(at)),
            None => lost += usize::from(wanted.was_shown),
        }
    }
    chosen.sort_by(|a, b| a.path.cmp(&b.path));
    (chosen, lost)
}

fn updates(
    repo: &Repo,
    commit: &str,
    files: impl IntoIterator<Item = (String, Vec<u8>)>,
) -> anyhow::Result<Vec<FileUpdate>> {
    let tree = repo.tree(commit)?;
    let update = |(path, content): (String, Vec<u8>)| {
        let old =
            tree.iter().find(|file| file.path == path).context("a file to edit is missing")?;
        Ok(FileUpdate::new(&path, &old.id, &content))
    };
    files.into_iter().map(update).collect()
}
