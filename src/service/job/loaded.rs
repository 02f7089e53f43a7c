//! A pull request's change and policy, and what the service needs to know besides their review.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;

use super::{Commits, Subject};
use crate::change::{Change, FileChange, Head, Skip, Text};
use crate::checks;
use crate::config::Config;
use crate::config::policy::Policy;
use crate::finding::{Finding, Message, Side};
use crate::git::Mirror;
use crate::model::Tokens;
use crate::review::{Checked, Context, Review};
use crate::service::index;
use crate::service::logic::{Checkpoint, Manners, Pass, Steering, sightings};

/// An earlier version that is larger counts as unknown.
const LARGEST_FILE: u64 = 4 << 20;

pub struct Loaded {
    pub change: Change,
    pub policy: Policy,
}

impl Loaded {
    pub fn new(config: &Config, mirror: &Mirror, commits: &Commits) -> Result<Self> {
        let Commits { head, base, default } = commits;
        Ok(Self {
            change: Change::load(mirror.repo(), base, Head::Commit(head.clone()))?,
            policy: Policy::load(mirror.repo(), base, default, &config.policy)?,
        })
    }

    pub fn titled(mut self, subject: &Subject) -> Self {
        self.change.title = Some(subject.title.clone());
        self
    }

    pub fn is_whole(&self) -> bool {
        self.change.entries.iter().all(|entry| entry.skip != Some(Skip::Missing))
    }

    pub fn context<'a>(
        &'a self,
        config: &'a Config,
        mirror: &'a Mirror,
        cache_dir: &'a Path,
    ) -> Context<'a> {
        Context { repo: mirror.repo(), policy: &self.policy, config, cache_dir }
    }

    pub fn check<'a>(&'a self, context: Context<'a>, subject: &Subject) -> Checked<'a> {
        let siblings = || index::siblings(context.config, subject.repository);
        Checked::with_siblings(&self.change, context, &siblings)
    }

    pub fn pass(&self, review: Review, subject: &Subject, mirror: &Mirror) -> Pass {
        let policy = &self.policy;
        let mut branches = [&subject.base_branch, &subject.head_branch].into_iter();
        let held_back = match branches.find(|branch| policy.skips_branch(branch)) {
            Some(branch) => Some(Message::new("status.skipped-branch").code("branch", branch)),
            None => policy.on_request_only.then(|| Message::new("status.on-request-only")),
        };
        let manners = Manners {
            language: policy.language.clone(),
            max_comments: policy.max_comments,
            fail_on: policy.fail_on,
            quiet_pushes: policy.quiet_pushes,
            checks_only: policy.is_checks_only_author(&subject.author),
            maintainers: policy.access.maintainers(),
            held_back,
        };
        let files = self.change.entries.iter().map(|entry| &entry.file);
        let sightings = sightings(files, &review.findings, &subject.watched);
        let checked = Checkpoint {
            head: self.change.head.clone().unwrap_or_default(),
            rules: checks::catalog().map(|rule| rule.id.to_owned()).collect(),
        };
        let afterthoughts = subject.watched.checked.as_ref().map_or_else(BTreeSet::new, |before| {
            self.afterthoughts(
                &review.findings,
                &(&checked.rules - &before.rules),
                &before.head,
                mirror,
            )
        });
        let (steering, tokens) = (Steering::default(), Tokens::default());
        Pass { review, sightings, manners, checked, afterthoughts, steering, tokens }
    }

    /// Findings of the new rules on lines that `earlier` had, if the mirror still holds it.
    fn afterthoughts(
        &self,
        findings: &[Finding],
        new_rules: &BTreeSet<String>,
        earlier: &str,
        mirror: &Mirror,
    ) -> BTreeSet<usize> {
        let mut pushes = HashMap::new();
        let mut is_old = |finding: &Finding| {
            let since = pushes.entry(finding.path.clone()).or_insert_with(|| {
                let then = mirror
                    .repo()
                    .file(earlier, &finding.path, LARGEST_FILE)
                    .ok()?
                    .bytes()
                    .map(Text::decode)?;
                let now = self.change.file(&finding.path)?.new.clone();
                Some(FileChange::new(&finding.path, Some(then), Some(now)))
            });
            since.as_ref().is_some_and(|since| {
                finding.side == Side::New && !since.is_changed(Side::New, finding.line)
            })
        };
        let all = findings.iter().enumerate();
        all.filter(|(_, it)| new_rules.contains(&it.rule) && is_old(it)).map(|(at, _)| at).collect()
    }
}
