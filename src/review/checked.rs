use std::collections::BTreeSet;
use std::path::Path;

use super::history::GitHistory;
use super::row::CheckedFile;
use super::{ModelUse, Review, filter};
use crate::change::{Change, Entry, Skip};
use crate::checks::{self, History, Scope};
use crate::config::Config;
use crate::config::policy::{self, Policy};
use crate::finding::{Message, Side};
use crate::git::Repo;
use crate::model::{FileReading, Guidance, OnProgress, Reader, Reading};
use crate::report::Wording;
use crate::syntax::Parsed;
use crate::{report, secrets, team};

/// What a review needs besides the change.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub repo: &'a Repo,
    pub policy: &'a Policy,
    pub config: &'a Config,
    /// For what is slow to work out. It may be missing or read-only.
    pub cache_dir: &'a Path,
}

impl Context<'_> {
    /// What the model is told for the whole review.
    pub fn guidance(&self, wording: &Wording) -> Guidance {
        Guidance { language: wording.language_name(), guide: self.policy.guide.clone() }
    }
}

/// A change after the checks have read it, and before the model has.
pub struct Checked<'a> {
    policy: &'a Policy,
    files: Vec<CheckedFile<'a>>,
    notes: Vec<Message>,
}

impl<'a> Checked<'a> {
    pub fn new(change: &'a Change, context: Context<'a>) -> Self {
        let policy = context.policy;
        let history = GitHistory::new(context.repo, change, context.cache_dir);
        let team_rules = team::Rules::new(&policy.rules);
        let mut files: Vec<_> = change
            .entries
            .iter()
            .map(|entry| check(entry, context, &history, &team_rules))
            .collect();
        // A change of dependencies alone is finished without waiting for a model.
        if !files.iter().any(|file| file.has_more_than_dependencies()) {
            files.iter_mut().for_each(|file| file.is_for_model = false);
        }
        Self { policy, files, notes: [policy.faults.clone(), team_rules.notes].concat() }
    }

    pub fn without_model(&self, why: ModelUse) -> Review {
        self.review(why, Reading::default(), self.files.iter().map(|_| None))
    }

    /// With `only`, the model reads just the files at these paths.
    pub async fn with_model(
        &self,
        reader: &Reader,
        only: Option<&BTreeSet<String>>,
        progress: OnProgress<'_>,
    ) -> Review {
        let is_wanted =
            |file: &CheckedFile<'_>| only.is_none_or(|paths| paths.contains(&file.entry.file.path));
        let inputs: Vec<_> =
            self.files.iter().map(|file| file.model_input().filter(|_| is_wanted(file))).collect();
        let mut reading =
            reader.read(&inputs.iter().flatten().copied().collect::<Vec<_>>(), progress).await;
        let mut read = std::mem::take(&mut reading.files).into_iter();
        let by_file = inputs.iter().map(|input| input.and_then(|_| read.next()));
        self.review(ModelUse::Used { name: reader.name().to_owned() }, reading, by_file)
    }

    fn review(
        &self,
        model: ModelUse,
        reading: Reading,
        by_file: impl Iterator<Item = Option<FileReading>>,
    ) -> Review {
        let (mut files, mut findings) = (Vec::new(), Vec::new());
        for (file, read) in self.files.iter().zip(by_file) {
            let mut row = file.row(&model, read.as_ref(), reading.summaries_only);
            let found = file
                .findings
                .iter()
                .cloned()
                .chain(read.into_iter().flat_map(|read| read.findings));
            let allowed =
                found.filter(|finding| self.policy.allows(&finding.rule, finding.severity));
            findings.extend(filter::vet(&file.entry.file, allowed.collect(), &mut row));
            files.push(row);
        }
        findings.sort_by_key(|finding| {
            (std::cmp::Reverse(finding.severity), finding.source, reading.rank(finding))
        });
        let mut overview =
            reading.overview.clone().map_or_else(|| self.counts(), Message::verbatim);
        let mut notes = [self.notes.clone(), reading.notes].concat();
        for message in notes.iter_mut().chain([&mut overview]) {
            message.rewrite(&|text| secrets::mask(text).into_owned());
        }
        Review { overview, files, findings, model, notes }
    }

    fn counts(&self) -> Message {
        let lines =
            |side| self.files.iter().map(|file| file.entry.file.changed_lines(side).count()).sum();
        match self.files.len() {
            0 => Message::new("overview.nothing"),
            files => Message::new("overview.counts")
                .number("files", files)
                .number("added", lines(Side::New))
                .number("removed", lines(Side::Old)),
        }
    }
}

fn check<'a>(
    entry: &'a Entry,
    context: Context<'_>,
    history: &dyn History,
    team_rules: &team::Rules<'_>,
) -> CheckedFile<'a> {
    let (file, Context { policy, config, .. }) = (&entry.file, context);
    let is_ignored = policy.ignore.matches(&file.path) && file.path != policy::PATH;
    let mut checked = CheckedFile {
        entry,
        skip: if is_ignored { Some(Skip::Ignored) } else { entry.skip },
        is_denied: file
            .renamed_from
            .iter()
            .chain([&file.path])
            .any(|path| policy.access.deny.matches(path)),
        is_for_model: true,
        instructions: policy.instructions_for(&file.path),
        parsed: None,
        findings: Vec::new(),
    };
    if is_ignored {
        return checked;
    }
    checked.findings = secrets::findings(file);
    checked.findings.extend(team::policy_findings(file, &config.policy, || {
        report::languages(config.wording.dir.as_deref())
    }));
    let scope = match entry.skip {
        None => Scope::All,
        Some(Skip::NewlyMarked) => Scope::SecurityOnly,
        Some(_) => return checked,
    };
    if let Ok(parsed) = checked.parsed.insert(Parsed::new(file)) {
        checked.findings.extend(checks::run(file, parsed, scope, history));
        if scope == Scope::All {
            checked.findings.extend(team_rules.run(file, parsed));
        }
    }
    checked
}
