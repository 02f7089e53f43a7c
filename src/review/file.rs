//! One file of a change, its trees and what the checks found in it.

use crate::change::{self, Entry, Skip};
use crate::checks::{self, History, Scope};
use crate::config::Config;
use crate::config::policy::{self, Policy};
use crate::finding::{Finding, Message};
use crate::model::Input;
use crate::syntax::{Parsed, Unparsed};
use crate::{secrets, team};

pub(super) struct CheckedFile<'a> {
    pub entry: &'a Entry,
    pub skip: Option<Skip>,
    /// The policy keeps it from every model.
    pub is_denied: bool,
    pub is_for_model: bool,
    /// The team's words to the model about this file.
    pub instructions: String,
    /// Nothing for a skipped file.
    pub parsed: Option<Result<Parsed, Unparsed>>,
    /// What a change to a lock file brings in.
    pub summary: Option<Message>,
    pub findings: Vec<Finding>,
}

impl<'a> CheckedFile<'a> {
    /// Parsed, and without findings so far.
    pub fn new(entry: &'a Entry, policy: &Policy) -> Self {
        let file = &entry.file;
        let is_ignored = policy.ignore.matches(&file.path) && file.path != policy::PATH;
        let mut checked = Self {
            entry,
            skip: if is_ignored { Some(Skip::Ignored) } else { entry.skip },
            is_denied: file.paths().any(|path| policy.access.deny.matches(path)),
            is_for_model: true,
            instructions: policy.instructions_for(&file.path),
            parsed: None,
            summary: None,
            findings: Vec::new(),
        };
        if checked.scope().is_some() {
            checked.parsed = Some(Parsed::new(file));
        }
        checked
    }

    fn scope(&self) -> Option<Scope> {
        match self.skip {
            None => Some(Scope::All),
            Some(Skip::NewlyMarked) => Some(Scope::SecurityOnly),
            Some(_) => None,
        }
    }

    /// The findings of the checks that need no other file.
    pub fn check(
        &self,
        config: &Config,
        history: &dyn History,
        team_rules: &team::Rules<'_>,
    ) -> Vec<Finding> {
        if self.skip == Some(Skip::Ignored) {
            return Vec::new();
        }
        let file = &self.entry.file;
        let mut findings = secrets::findings(file);
        findings.extend(team::policy_findings(file, config));
        findings.extend(match (self.scope(), self.tree()) {
            (None, _) => Vec::new(),
            (Some(Scope::All), Some(parsed)) => {
                [checks::run(file, parsed, Scope::All, history), team_rules.run(file, parsed)]
                    .concat()
            }
            (Some(scope), Some(parsed)) => checks::run(file, parsed, scope, history),
            (Some(scope), None) => checks::run_on_text(file, scope, history),
        });
        findings
    }

    pub fn tree(&self) -> Option<&Parsed> {
        self.parsed.as_ref()?.as_ref().ok()
    }

    pub fn has_more_than_dependencies(&self) -> bool {
        self.skip.is_none() && !change::is_manifest(&self.entry.file.path)
    }

    /// A deleted file has nothing to read, but shows which added code was only moved.
    pub fn model_input(&self) -> Option<Input<'_>> {
        let file = &self.entry.file;
        let is_for_model =
            matches!(self.skip, None | Some(Skip::Deleted)) && !self.is_denied && self.is_for_model;
        is_for_model.then(|| Input {
            file,
            parsed: self.tree(),
            known: &self.findings,
            instructions: &self.instructions,
            callees: None,
        })
    }
}
