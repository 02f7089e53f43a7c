use std::collections::BTreeSet;

use super::history::GitHistory;
use super::row::CheckedFile;
use super::{ModelUse, Review, filter};
use crate::change::{Change, Entry, Skip};
use crate::checks::{self, History, Scope};
use crate::finding::{Message, Side};
use crate::git::Repo;
use crate::model::{FileReading, OnProgress, Reader, Reading};
use crate::secrets;
use crate::syntax::Parsed;

/// A change after the checks have read it, and before the model has.
pub struct Checked<'a> {
    files: Vec<CheckedFile<'a>>,
}

impl<'a> Checked<'a> {
    pub fn new(change: &'a Change, repo: &Repo) -> Self {
        let history = GitHistory::new(repo, change);
        Self { files: change.entries.iter().map(|entry| check(entry, &history)).collect() }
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
            findings.extend(filter::vet(&file.entry.file, found.collect(), &mut row));
            files.push(row);
        }
        findings.sort_by_key(|finding| (std::cmp::Reverse(finding.severity), finding.source));
        let overview = reading
            .overview
            .map_or_else(|| self.counts(), |text| Message::verbatim(secrets::mask(&text)));
        Review { overview, files, findings, model, notes: reading.notes }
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

fn check<'a>(entry: &'a Entry, history: &dyn History) -> CheckedFile<'a> {
    let file = &entry.file;
    let scope = match entry.skip {
        None => Some(Scope::All),
        Some(Skip::NewlyMarked) => Some(Scope::SecurityOnly),
        Some(_) => None,
    };
    let parsed = scope.map(|_| Parsed::new(file));
    let mut findings = secrets::findings(file);
    if let (Some(scope), Some(Ok(parsed))) = (scope, &parsed) {
        findings.extend(checks::run(file, parsed, scope, history));
    }
    CheckedFile { entry, parsed, findings }
}
