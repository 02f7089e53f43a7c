//! Commands and questions in comments. `docs/conversation.md` describes them.
//!
//! They are dealt with inside a pull request's look, which has the repository's mirror and the bot's
//! one pending review to itself. Only the model's answer to a question is made outside it.

mod admit;
mod declined;
mod help;
mod obey;
mod order;
mod propose;
pub mod questions;
mod reply;
mod thread;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tracing::warn;

use super::step::Look;
use super::{Failure, Service, wording_or_english};
use crate::finding::Message;
use crate::forge::{Comment, RepoName, User};
use crate::report::Wording;
use crate::store::{PullKey, Retries};

/// Somebody is waiting for an answer, and can ask again.
const MOST_FAILURES: u32 = 3;

/// What is left to do about a comment. Each is stored before it is begun, and can be done again
/// without a second effect.
#[derive(Debug, Clone, Serialize, Deserialize)]
enum Work {
    Obey,
    Open(propose::Opening),
    Reply(Reply),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Reply {
    markdown: String,
    /// It may be on its way to the forge.
    is_sent: bool,
}

impl Work {
    fn reply(markdown: String) -> Self {
        Self::Reply(Reply { markdown, is_sent: false })
    }

    fn say(wording: &Wording, sentences: &[Message]) -> Self {
        Self::reply(paragraph(wording, sentences))
    }
}

fn paragraph(wording: &Wording, sentences: &[Message]) -> String {
    sentences.iter().map(|sentence| wording.markdown(sentence)).collect::<Vec<_>>().join(" ")
}

/// A comment that speaks to the bot, among all of its pull request's.
struct Turn<'a> {
    look: &'a Look<'a>,
    comment: &'a Comment,
    person: &'a User,
    all: &'a [Comment],
}

impl Look<'_> {
    /// `true` if there was something to hear, after which the look's view of the forge is stale.
    /// A failure here is retried on its own, and never counts against the review.
    pub async fn converse(&self) -> Result<bool, Failure> {
        let store = &self.service.store;
        let conversation = store.conversation(self.key)?;
        if !conversation.is_due {
            return Ok(false);
        }
        let retries = match self.take_turn(conversation.deaf_until).await {
            // The next command may depend on what this one did.
            Ok(true) => return Ok(true),
            Ok(false) => None,
            Err(failure) => self.set_back(failure, conversation.retries).await?,
        };
        store.listened(self.key, conversation.ticket, retries)?;
        Ok(true)
    }

    /// Does the oldest work there is; `false` if that was the last.
    async fn take_turn(&self, deaf_until: Timestamp) -> Result<bool, Failure> {
        let store = &self.service.store;
        let all = self.service.forge.comments(&self.repo.name, self.key.number).await?;
        self.admit(&all, deaf_until).await?;
        let mut waiting = self.waiting()?.into_iter();
        let Some((id, mut work)) = waiting.next() else { return Ok(false) };
        let comment = all.iter().find(|comment| comment.id == id);
        if let Some(turn) = comment.and_then(|comment| Turn::new(self, comment, &all)) {
            while let Some(next) = turn.advance(work).await? {
                store.move_command(id, Some(&next))?;
                work = next;
            }
        } else {
            store.move_command::<Work>(id, None)?;
        }
        Ok(waiting.next().is_some())
    }

    fn waiting(&self) -> Result<Vec<(i64, Work)>, Failure> {
        let commands = self.service.store.commands(self.key)?.into_iter();
        Ok(commands.filter_map(|(id, work)| Some((id, work?))).collect())
    }

    /// In the end the asker is told, and if that fails too, only the log.
    async fn set_back(
        &self,
        failure: Failure,
        retries: Retries,
    ) -> Result<Option<Retries>, Failure> {
        let (service, pull) = (self.service, format!("{}#{}", self.repo.name, self.key.number));
        let retries = failure.add_to(retries, service).await;
        if retries.failures < MOST_FAILURES {
            warn!(pull, "will try its comments again: {failure}");
            return Ok(Some(retries));
        }
        warn!(pull, "giving up on a comment: {failure}");
        let Some((id, work)) = self.waiting()?.into_iter().next() else { return Ok(None) };
        let why = Message::new("chat.failed").message("why", failure.message());
        let apology = Work::say(&wording(service, self.key)?, &[why]);
        service.store.move_command(id, (!matches!(work, Work::Reply(_))).then_some(&apology))?;
        Ok(Some(Retries::default()))
    }
}

impl<'a> Turn<'a> {
    fn new(look: &'a Look<'a>, comment: &'a Comment, all: &'a [Comment]) -> Option<Self> {
        Some(Self { look, comment, person: comment.user.as_ref()?, all })
    }

    /// `None` once it is done, or waits for the model.
    async fn advance(&self, work: Work) -> Result<Option<Work>, Failure> {
        match work {
            Work::Obey => self.obey().await,
            Work::Open(opening) => self.open(opening).await.map(Some),
            Work::Reply(reply) => {
                self.reply(reply).await?;
                self.finish()
            }
        }
    }

    fn finish(&self) -> Result<Option<Work>, Failure> {
        self.look.service.store.move_command::<Work>(self.comment.id, None)?;
        Ok(None)
    }

    /// As the reader would type it.
    fn command(&self, words: &str) -> String {
        format!("@{} {words}", self.look.bot.login)
    }

    fn wording(&self) -> Result<Wording, Failure> {
        Ok(wording(self.look.service, self.look.key)?)
    }

    fn say(&self, sentences: &[Message]) -> Result<Work, Failure> {
        Ok(Work::say(&self.wording()?, sentences))
    }
}

fn wording(service: &Service, key: PullKey) -> crate::store::Result<Wording> {
    let language = service.store.language(key.repository)?;
    Ok(wording_or_english(&service.config, language.as_deref()))
}

/// An organisation writes no comments, so an owner who does owns a personal repository.
fn is_maintainer(person: &User, repo: &RepoName, maintainers: &[String]) -> bool {
    maintainers.iter().chain([&repo.owner]).any(|name| name.eq_ignore_ascii_case(&person.login))
}

/// Finds what no webhook announced: mentions since the last round, and reactions, which have none.
pub async fn catch_up(service: &Service, bot: &User, since: Timestamp) -> Result<(), Failure> {
    let Service { forge, store, .. } = service;
    for pull in forge.pulls_mentioning_me(since).await? {
        store.hear(PullKey { repository: pull.repository.id, number: pull.number })?;
    }
    store.forget_old_commands()?;
    store.forget_old_remarks()?;
    if let Err(failure) = declined::poll_some(service, bot).await {
        warn!("cannot read the reactions to a comment: {failure}");
    }
    Ok(())
}
