//! Free questions. One is answered at a time, and while reviews wait, one for each review.

use tracing::warn;

use super::{Turn, Work, order, wording};
use crate::finding::Message;
use crate::secrets;
use crate::service::job::answer::{Focus, Question};
use crate::service::job::errand::{Errand, Standing};
use crate::service::logic::{read_reply, stated};
use crate::service::{Failure, Service};
use crate::store::{self, Command};

/// Of a thread, besides its findings.
const EARLIER_COMMENTS: usize = 4;

impl Turn<'_> {
    pub(super) async fn ask(&self, standing: Standing) -> Result<Option<Work>, Failure> {
        let (service, repo) = (self.look.service, &self.look.repo);
        if !service.config.model.enabled {
            return self.say(&[Message::new("chat.question.no-model")]).map(Some);
        }
        let question = Question {
            repository: repo.id,
            address: repo.html_url.clone(),
            commits: standing.commits,
            text: order::question(&secrets::mask(&self.comment.body), &self.look.bot.login),
            focus: self.focus()?,
            is_private: repo.private,
        };
        service.store.queue_question(self.comment.id, &question)?;
        Ok(None)
    }

    fn focus(&self) -> Result<Option<Focus>, Failure> {
        let Some(anchor) = &self.comment.anchor else { return Ok(None) };
        let (side, line) = anchor.line();
        let (path, side, line) = self.place_now()?.unwrap_or((anchor.path.clone(), side, line));
        let findings = self.findings().into_iter().map(|(_, stated)| stated.text);
        let others: Vec<_> = self
            .earlier()
            .filter(|(comment, _)| stated(&comment.body).is_none())
            .map(|(comment, _)| read_reply(&comment.body).map_or(&*comment.body, |(text, _)| text))
            .collect();
        let latest = others[others.len().saturating_sub(EARLIER_COMMENTS)..].iter().copied();
        let thread = findings.chain(latest).map(|text| secrets::mask(text).into_owned()).collect();
        Ok(Some(Focus { path, first_path: anchor.path.clone(), side, line, thread }))
    }
}

pub async fn run(service: &Service) -> store::Result<()> {
    let (store, mut changes) = (&service.store, service.store.changes());
    // The review that has already given way to a question.
    let mut delayed = None;
    loop {
        store.wake_conversations()?;
        if let Some((command, question)) = store.next_question()? {
            let review = store.queue()?.first().map(|job| job.key);
            if review.is_none() || review != delayed {
                delayed = review;
                store.answered(command, &answer(service, command, question).await?)?;
                continue;
            }
        }
        let _ = tokio::time::timeout(crate::service::PAUSE, changes.changed()).await;
    }
}

async fn answer(
    service: &Service,
    command: Command,
    question: Option<Question>,
) -> store::Result<Work> {
    // Another version of this program stored it.
    let Some(question) = question else { return Ok(Work::Obey) };
    let why_not = match Errand::Answer(question).run(service).await {
        Ok(Ok(markdown)) => return Ok(Work::reply(markdown)),
        Ok(Err(why_not)) => why_not,
        Err(fault) => {
            warn!(command.key.repository, command.key.number, "cannot answer a question: {fault}");
            vec![Message::new("chat.failed").message("why", Failure::from(fault).message())]
        }
    };
    Ok(Work::say(&wording(service, command.key)?, &why_not))
}
