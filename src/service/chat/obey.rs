//! Decides whether the person may give the command, and carries it out.

use jiff::SignedDuration;
use tracing::info;

use super::order::Order;
use super::{Turn, Work, is_maintainer};
use crate::finding::Message;
use crate::forge::PullState;
use crate::secrets;
use crate::service::Failure;
use crate::service::failure::unless_refused;
use crate::service::job::errand::{Errand, Standing};
use crate::service::logic::{Memory, marked_ignored};
use crate::service::step::target_of;

/// The forge touches a new comment once more, to add its attachments.
const NOT_AN_EDIT: SignedDuration = SignedDuration::from_secs(1);
const LONGEST_REASON: usize = 500;

impl Turn<'_> {
    pub(super) async fn obey(&self) -> Result<Option<Work>, Failure> {
        let (look, store) = (self.look, &self.look.service.store);
        let Some(order) = Order::read(&self.comment.body, &look.bot.login) else {
            return self.finish();
        };
        self.react("eyes").await?;
        let prepare =
            Errand::Prepare { subject: look.subject(&Memory::default()), source: look.source() };
        let standing: Standing = prepare.run(look.service).await?;
        store.set_language(look.key.repository, &standing.language)?;
        store.set_maintainers(look.key.repository, &standing.maintainers)?;

        let refusal = self.refusal(&order, &standing);
        let pull = format!("{}#{}", look.repo.name, look.key.number);
        info!(
            pull,
            person = self.person.login,
            command = order.verb(),
            refused = refusal.is_some(),
            "heard"
        );
        if let Some(refusal) = refusal {
            return self.say(&refusal).map(Some);
        }
        match order {
            Order::Question => self.ask(standing).await,
            Order::Help => Ok(Some(Work::reply(self.help(&standing)?))),
            Order::Unclear(meant) => {
                let hint = Message::new("chat.help.unclear").code("command", self.usage(meant)?);
                self.say(&[hint]).map(Some)
            }
            Order::Review => {
                look.start(true, None)?;
                self.finish()
            }
            Order::Pause => {
                store.pause(look.key)?;
                let paused = Message::new("chat.paused").code("command", self.command("resume"));
                let gate = standing.has_gate.then(|| Message::new("chat.paused-gate"));
                self.say(&Vec::from_iter([paused].into_iter().chain(gate))).map(Some)
            }
            Order::Resume if !store.conversation(look.key)?.is_paused => self
                .say(&[Message::new("chat.not-paused").code("command", self.command("review"))])
                .map(Some),
            Order::Resume => {
                self.react("+1").await?;
                store.resume(look.key)?;
                self.finish()
            }
            Order::Ignore { reason } => self.ignore(&reason).await,
            Order::Apply => self.apply(standing).await.map(Some),
            Order::Fix { package } => self.fix(standing, package).await.map(Some),
        }
    }

    fn refusal(&self, order: &Order, standing: &Standing) -> Option<Vec<Message>> {
        let (pull, repo) = (&self.look.pull, &self.look.repo);
        let is_for_author = match order {
            Order::Question | Order::Help | Order::Unclear(_) => return None,
            Order::Review | Order::Pause | Order::Resume => true,
            Order::Ignore { .. } | Order::Apply | Order::Fix { .. } => false,
        };
        let is_author = pull.user.as_ref().is_some_and(|author| author.id == self.person.id);
        if !(is_for_author && is_author
            || is_maintainer(self.person, &repo.name, &standing.maintainers))
        {
            let key = if is_for_author { "chat.for-author" } else { "chat.for-maintainers" };
            let remedy = Message::new("chat.how-to-allow").code("person", &self.person.login);
            // A broken policy may well name this person already.
            let remedy = match &standing.faults[..] {
                [] => vec![remedy.code("branch", &repo.default_branch)],
                faults => faults.to_vec(),
            };
            return Some([vec![Message::new(key).code("command", order.verb())], remedy].concat());
        }
        // Anyone who may write to the repository can edit anyone's comment.
        let is_edited =
            self.comment.updated_at.duration_since(self.comment.created_at) > NOT_AN_EDIT;
        let is_too_late = pull.state == PullState::Closed && !matches!(order, Order::Ignore { .. });
        let why = is_edited.then_some("chat.edited").or(is_too_late.then_some("chat.closed"))?;
        Some(vec![Message::new(why)])
    }

    async fn ignore(&self, reason: &str) -> Result<Option<Work>, Failure> {
        let (look, service) = (self.look, self.look.service);
        let findings = self.findings();
        if findings.is_empty() {
            return self.say(&[Message::new("chat.ignore.no-thread")]).map(Some);
        }
        if reason.is_empty() {
            let hint = Message::new("chat.ignore.no-reason").code("command", self.usage("ignore")?);
            return self.say(&[hint]).map(Some);
        }
        let reason: String = secrets::mask(reason).chars().take(LONGEST_REASON).collect();
        let note = Message::new("chat.ignore.done").code("person", &self.person.login);
        let note = self.wording()?.markdown(&note.text("reason", &reason));
        look.record_remarks(&look.memory().await?)?;
        for (comment, stated) in findings {
            service.store.ignore(look.key, stated.finding, &self.person.login, &reason)?;
            if let Some(body) = marked_ignored(&comment.body, &note) {
                let edited = service.forge.edit_comment(&look.repo.name, comment.id, &body).await;
                unless_refused("mark a comment as ignored", edited)?;
            }
        }
        if let Some(stored) = self.current_memory()? {
            look.recount(&stored).await?;
        }
        self.react("+1").await?;
        self.finish()
    }

    /// What has been said, if the last job read the pull request as it stands.
    pub(super) fn current_memory(&self) -> Result<Option<Memory>, Failure> {
        let (store, key, target) =
            (&self.look.service.store, self.look.key, target_of(&self.look.pull));
        let is_settled = store.tracked(key)?.is_some_and(|it| it.settled.as_ref() == Some(&target));
        Ok(store.memory(key)?.filter(|memory: &Memory| is_settled && memory.has_seen(&target.head)))
    }
}
