//! One file of a change, after the checks that need no other file.

use super::Context;
use crate::change::{self, Entry, Skip};
use crate::checks::{self, History, Scope};
use crate::config::policy;
use crate::finding::{Finding, Message};
use crate::model::Input;
use crate::syntax::{Parsed, Unparsed};
use crate::{report, secrets, team};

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
    pub fn new(
        entry: &'a Entry,
        context: Context<'_>,
        history: &dyn History,
        team_rules: &team::Rules<'_>,
    ) -> Self {
        let (file, Context { policy, config, .. }) = (&entry.file, context);
        let is_ignored = policy.ignore.matches(&file.path) && file.path != policy::PATH;
        let mut checked = Self {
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
            summary: None,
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
        checked.findings.extend(match checked.parsed.insert(Parsed::new(file)) {
            Ok(parsed) if scope == Scope::All => {
                [checks::run(file, parsed, scope, history), team_rules.run(file, parsed)].concat()
            }
            Ok(parsed) => checks::run(file, parsed, scope, history),
            Err(_) => checks::run_on_text(file, scope, history),
        });
        checked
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
