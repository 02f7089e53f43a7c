//! `apply` and `fix`: a new branch of the bot's own, and a pull request into the author's.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Turn, Work, paragraph};
use crate::finding::{Digest, Message};
use crate::forge::{self, FileUpdate, NewPull};
use crate::service::Failure;
use crate::service::job::errand::{Attempt, Errand, Standing};
use crate::service::job::proposal::{Proposal, Wanted};
use crate::service::logic::stated;

/// Its branch did not exist when this was stored, so one that does now is the bot's own.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Opening {
    pull: NewPull,
    files: Vec<FileUpdate>,
    notes: Vec<Message>,
}

impl Turn<'_> {
    pub(super) async fn apply(&self, standing: Standing) -> Result<Work, Failure> {
        if let Some(refusal) = self.obstacle(&standing, "proofmark review --fix") {
            return self.say(&refusal);
        }
        // A comment's mark knows the line as it was when its suggestion was shown.
        let posted =
            self.all.iter().filter(|it| self.is_bots(it)).filter_map(|it| stated(&it.body));
        let shown: HashMap<_, _> = posted.map(|stated| (stated.finding, stated)).collect();
        let thread: Vec<_> = self.findings().iter().map(|(_, stated)| stated.finding).collect();
        let is_in_thread = self.comment.anchor.is_some();
        let remarks = self.look.memory().await?.remarks().into_iter();
        let wanted: Vec<_> = remarks
            .filter(|it| {
                it.is_open && it.is_by_check && (!is_in_thread || thread.contains(&it.finding))
            })
            .map(|remark| {
                let shown = shown.get(&remark.finding);
                let print = shown.map_or(remark.print, |stated| stated.print.as_str().to_owned());
                let was_shown = shown.is_some_and(|stated| stated.text.contains("```diff\n"));
                Wanted { path: remark.path, line: remark.line, print, was_shown }
            })
            .collect();
        let (repository, commits) = (self.look.key.repository, standing.commits);
        self.propose(Errand::Apply { repository, commits, wanted, is_in_thread }).await
    }

    pub(super) async fn fix(&self, standing: Standing, package: String) -> Result<Work, Failure> {
        if let Some(refusal) = self.obstacle(&standing, &format!("proofmark audit --fix {package}"))
        {
            return self.say(&refusal);
        }
        let (repository, commits) = (self.look.key.repository, standing.commits);
        self.propose(Errand::Fix { repository, commits, package }).await
    }

    fn obstacle(&self, standing: &Standing, locally: &str) -> Option<Vec<Message>> {
        let (repo, head) = (&self.look.repo, &self.look.pull.head);
        let why = |key: &str| Message::new(format!("chat.propose.{key}"));
        let why = match () {
            () if head.repo_id != repo.id || head.name.starts_with("refs/") => why("fork"),
            () if !self.look.service.config.server.bot_branches => why("operator"),
            () if !standing.bot_branches => why("policy").code("branch", &repo.default_branch),
            () if !repo.permissions.push => why("read-only"),
            () => return None,
        };
        let locally = Message::new("chat.propose.locally").code("command", locally);
        Some([&[why, locally][..], &standing.faults].concat())
    }

    async fn propose(&self, errand: Errand) -> Result<Work, Failure> {
        let (look, service) = (self.look, self.look.service);
        let attempt: Attempt<Proposal> = errand.run(service).await?;
        let Proposal { title, items, notes, files } = match attempt {
            Ok(proposal) => proposal,
            Err(why_not) => return self.say(&why_not),
        };
        // Asking twice for the same change leads to the same name.
        let digest = Digest::of(files.iter().flat_map(|file| [&file.path, &file.content]));
        let head = format!("{}/pr-{}-{:.7}", look.bot.login, look.key.number, digest.as_str());
        if service.forge.has_branch(&look.repo.name, &head).await? {
            return self.say(&[Message::new("chat.propose.exists").code("branch", head)]);
        }
        let wording = self.wording()?;
        let asked = Message::new("chat.propose.asked").code("person", &self.person.login);
        let asked = wording.markdown(&asked.number("number", look.key.number as usize));
        let list: String =
            items.iter().map(|item| format!("- {}\n", wording.markdown(item))).collect();
        let body = format!("{asked}\n\n{list}\n{}", paragraph(&wording, &notes));
        let pull =
            NewPull { head, base: look.pull.head.name.clone(), title: wording.plain(&title), body };

        Ok(Work::Open(Opening { pull, files, notes }))
    }

    pub(super) async fn open(
        &self,
        Opening { pull, files, notes }: Opening,
    ) -> Result<Work, Failure> {
        let (forge, repo, pull) = (&self.look.service.forge, &self.look.repo.name, &pull);
        // The forge may finish an earlier try, whose reply was lost, at any moment.
        if !forge.has_branch(repo, &pull.head).await?
            && let Err(error) = forge.commit_on_new_branch(repo, pull, &files).await
            && !forge.has_branch(repo, &pull.head).await?
        {
            return self.refused(error, pull);
        }
        match forge.open_pull(repo, self.look.bot, pull).await {
            Ok(number) => {
                let opened = Message::new("chat.propose.opened").number("number", number as usize);
                self.say(&[vec![opened.code("branch", &pull.base)], notes].concat())
            }
            Err(error) => self.refused(error, pull),
        }
    }

    fn refused(&self, error: forge::Error, pull: &NewPull) -> Result<Work, Failure> {
        let Some(status) = error.status().filter(|_| error.is_refusal()) else {
            return Err(error.into());
        };
        tracing::warn!("cannot propose a change: {error}");
        let refused = Message::new("chat.propose.refused").number("status", status.into());
        self.say(&[refused.code("branch", &pull.head)])
    }
}
