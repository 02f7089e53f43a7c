use std::collections::BTreeSet;
use std::sync::LazyLock;

use rayon::prelude::*;

use super::file::CheckedFile;
use super::history::GitHistory;
use super::{Context, ModelUse, Review, filter};
use crate::change::{Change, Skip, Text};
use crate::cores::CORES;
use crate::finding::{Finding, Message, Side};
use crate::git::Content;
use crate::model::{FileReading, Input, OnProgress, Reader, Reading};
use crate::syntax::Parsed;
use crate::{audit, deps, graph, secrets, team};

/// A change after the checks have read it, and before the model has.
pub struct Checked<'a> {
    change: &'a Change,
    context: Context<'a>,
    files: Vec<CheckedFile<'a>>,
    notes: Vec<Message>,
    /// Uses of the changed code elsewhere could not all be checked.
    has_gap_around: bool,
}

impl<'a> Checked<'a> {
    pub fn new(change: &'a Change, context: Context<'a>) -> Self {
        Self::with_siblings(change, context, &|| Ok(Vec::new()))
    }

    pub fn with_siblings(
        change: &'a Change,
        context: Context<'a>,
        siblings: graph::Siblings<'_>,
    ) -> Self {
        let policy = context.policy;
        let history = GitHistory::new(context.repo, change, context.cache_dir);
        let team_rules = team::Rules::new(&policy.rules);
        let parse = || change.entries.par_iter().map(|it| CheckedFile::new(it, policy)).collect();
        // Git answers while the files are parsed.
        let ask_git = || CORES.join(|| context.surroundings(change), || history.prepare()).0;
        let (mut files, around): (Vec<_>, _) = CORES.join(parse, ask_git);
        // A change of dependencies alone is finished without waiting for a model.
        if !files.iter().any(|file| file.has_more_than_dependencies()) {
            files.iter_mut().for_each(|file| file.is_for_model = false);
        }
        let mut notes = [&policy.faults[..], &team_rules.notes].concat();
        notes.extend(team::language_note(&policy.language, context.config));
        let mut checked = Self { change, context, files, notes, has_gap_around: false };
        let is_enabled = |rule: &str| !policy.disable.iter().any(|id| id == rule);
        let check = |file: &CheckedFile<'_>| file.check(context.config, &history, &team_rules);
        let (seen, findings): (_, Vec<_>) = CORES.join(
            || graph::review(change, &|path| checked.tree(path), &around, siblings, &is_enabled),
            || checked.files.par_iter().map(check).collect(),
        );
        checked.files.iter_mut().zip(findings).for_each(|(file, found)| file.findings = found);
        checked.check_dependencies(change, context);
        checked.has_gap_around = seen.has_gap;
        checked.add(seen.findings, seen.notes);
        // Now, so that a finding which will not be shown does not silence the model on its line.
        for file in &mut checked.files {
            file.findings.retain(|finding| policy.allows(&finding.rule, finding.severity));
        }
        checked
    }

    fn position(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.entry.file.path.as_str().cmp(path)).ok()
    }

    fn tree(&self, path: &str) -> Option<&Parsed> {
        self.files[self.position(path)?].tree()
    }

    fn check_dependencies(&mut self, change: &Change, context: Context<'_>) {
        let read_base = |path: &str| match context.repo.file(
            change.merge_base.as_ref()?,
            path,
            deps::LARGEST_FILE,
        ) {
            Ok(Content::Whole(bytes)) => Some(Text::decode(&bytes)),
            _ => None,
        };
        let reviewed =
            deps::review(change, &read_base, &audit::Scanner::new(&context.config.audit));
        for (path, summary) in reviewed.summaries {
            if let Some(file) = self.file_mut(&path) {
                file.summary = Some(summary);
            }
        }
        self.add(reviewed.findings, reviewed.notes);
    }

    /// Takes in what a check of the whole change has to say.
    fn add(&mut self, findings: Vec<Finding>, notes: Vec<Message>) {
        self.notes.extend(notes);
        for finding in findings {
            if let Some(file) = self.file_mut(&finding.path) {
                file.findings.push(finding);
            }
        }
    }

    /// Nothing for a file that the policy ignores.
    fn file_mut(&mut self, path: &str) -> Option<&mut CheckedFile<'a>> {
        let index = self.position(path)?;
        Some(&mut self.files[index]).filter(|file| file.skip != Some(Skip::Ignored))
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
        // Only a suspected bug needs them.
        let by_path = LazyLock::new(|| {
            let around = self.context.surroundings(self.change);
            graph::callees(self.change, &|path| self.tree(path), &around)
        });
        let callees = |path: &str, line: u32| {
            by_path.get(path).and_then(|lines| lines.get(&line)).cloned().unwrap_or_default()
        };
        let inputs = self.files.iter().map(|file| file.model_input().filter(|_| is_wanted(file)));
        let inputs: Vec<_> =
            inputs.map(|input| input.map(|it| Input { callees: Some(&callees), ..it })).collect();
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
            if self.has_gap_around {
                file.account_for_surroundings(&mut row);
            }
            let mut found = read.map(|read| read.findings).unwrap_or_default();
            found.retain(|finding| self.context.policy.allows(&finding.rule, finding.severity));
            found.extend(file.findings.iter().cloned());
            findings.extend(filter::vet(&file.entry.file, found, &mut row));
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
