//! Keeps a finding that a maintainer declined from coming back for the same code.

use super::is_maintainer;
use crate::finding::Message;
use crate::forge::{RepoName, User};
use crate::service::logic::{Memory, Pass, Sighting, stated};
use crate::service::step::Look;
use crate::service::{Failure, Service};
use crate::store::{self, StoredRemark};

/// In one catch-up.
const POLLS: u32 = 10;
/// Before one review.
const POLLS_BEFORE_REVIEW: usize = 50;

impl Look<'_> {
    /// Tells the pass what has been decided in comments, as far as the store knows.
    pub fn steer(&self, pass: &mut Pass) -> store::Result<()> {
        let store = &self.service.store;
        pass.steering.is_paused = store.conversation(self.key)?.is_paused;
        if pass.steering.is_paused {
            pass.manners.held_back = Some(Message::new("chat.paused-status"));
        }
        pass.steering.declined.clear();
        for (finding, seen) in pass.sightings.iter().filter_map(|seen| Some((seen.finding?, seen)))
        {
            if self.remarks_like(seen)?.iter().any(|remark| remark.declined_by.is_some()) {
                pass.steering.declined.insert(finding);
            }
        }
        Ok(())
    }

    /// No event announces a reaction, so those on other pull requests' comments are read when they matter.
    pub async fn read_thumbs(&self, pass: &Pass) -> Result<(), Failure> {
        self.service.store.set_maintainers(self.key.repository, &pass.manners.maintainers)?;
        let mut like = Vec::new();
        for seen in pass.sightings.iter().filter(|seen| seen.finding.is_some()) {
            like.extend(
                self.remarks_like(seen)?
                    .into_iter()
                    .filter(|it| it.is_polled && it.key != self.key),
            );
        }
        like.sort_by_key(|remark| std::cmp::Reverse(remark.id));
        like.dedup_by_key(|remark| remark.id);
        for remark in like.iter().take(POLLS_BEFORE_REVIEW) {
            poll(self.service, self.bot, &self.repo.name, remark).await?;
        }
        Ok(())
    }

    pub fn record_remarks(&self, memory: &Memory) -> store::Result<()> {
        self.service.store.record_remarks(self.key, &self.repo.name.to_string(), &memory.remarks())
    }

    fn remarks_like(&self, seen: &Sighting) -> store::Result<Vec<StoredRemark>> {
        let (print, context) = (seen.print.as_str(), seen.context.as_str());
        self.service.store.remarks_like(self.key.repository, print, &seen.path, context)
    }
}

/// So that `proofmark status` counts a thumbs-down whose finding never comes up again.
pub async fn poll_some(service: &Service, bot: &User) -> Result<(), Failure> {
    let mut due = service.store.remarks_to_poll(POLLS)?;
    due.sort_by_key(|remark| remark.key.repository);
    for remarks in due.chunk_by(|a, b| a.key.repository == b.key.repository) {
        // One that keeps failing must not stay first in line.
        remarks.iter().try_for_each(|remark| service.store.put_off_poll(remark.id))?;
        let Some(repo) = service.forge.repository(remarks[0].key.repository).await? else {
            continue;
        };
        for remark in remarks {
            poll(service, bot, &repo.name, remark).await?;
        }
    }
    Ok(())
}

async fn poll(
    service: &Service,
    bot: &User,
    repo: &RepoName,
    remark: &StoredRemark,
) -> Result<(), Failure> {
    let Service { forge, store, .. } = service;
    if store.remark_comment(remark.id)?.is_none() {
        let comments = forge.comments(repo, remark.key.number).await?;
        let own =
            comments.iter().filter(|it| it.user.as_ref().is_some_and(|user| user.id == bot.id));
        let ids: Vec<_> = own.filter_map(|it| Some((stated(&it.body)?.finding, it.id))).collect();
        store.set_remark_comments(remark.key, &ids)?;
    }
    let Some(comment) = store.remark_comment(remark.id)? else {
        return Ok(store.stop_polling(remark.id)?);
    };
    let maintainers = store.maintainers(remark.key.repository)?;
    let reactions = forge.reactions(repo, comment).await?;
    let mut thumbs =
        reactions.iter().filter(|it| it.content == "-1").filter_map(|it| it.user.as_ref());
    let by = thumbs.find(|person| is_maintainer(person, repo, &maintainers));
    Ok(store.set_thumb(remark.id, by.map(|person| person.login.as_str()))?)
}
