//! Finds what no webhook announced: the forge never sends one twice, and none at all for the switch.
//!
//! Its cost depends on how much has happened, not on how many repositories there are.

use std::collections::HashMap;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use tracing::warn;

use super::access::{self, Access};
use super::{Failure, PAUSE, Service, tidy};
use crate::forge::{FoundPull, PullState, User};
use crate::store::{Interest, PullKey};

/// With no state at all, pull requests this young are reviewed.
const FIRST_REACH: SignedDuration = SignedDuration::from_hours(24);
/// The forge dates a change before it can be seen.
const OVERLAP: SignedDuration = SignedDuration::from_secs(30);
/// In each round, so that its cost does not grow with the number of repositories.
const RECHECKS: u32 = 10;

pub async fn run(service: &Service, bot: &User) {
    let period = Duration::from_secs(service.config.server.catch_up_seconds.get().into());
    let mut backoff = PAUSE / 2;
    loop {
        let pause = match round(service, bot).await {
            Ok(()) => {
                backoff = PAUSE / 2;
                period
            }
            Err(failure) => {
                warn!("cannot catch up: {failure}");
                backoff = period.min(2 * backoff);
                backoff
            }
        };
        let _ = tokio::time::timeout(pause, service.hurry.notified()).await;
    }
}

async fn round(service: &Service, bot: &User) -> Result<(), Failure> {
    let Service { forge, store, .. } = service;
    let began = forge.now().await?;
    let since = store.last_catch_up()?.unwrap_or(before(began, FIRST_REACH)).min(began);
    let mut round = Round { service, bot, since, is_on: HashMap::new() };
    for pull in forge.pulls_updated_since(before(since, OVERLAP)).await?.iter().rev() {
        round.note_update(pull).await?;
    }
    for pull in forge.pulls_awaiting_my_review().await?.iter().rev() {
        store.note(key_of(pull), Interest::Look)?;
    }
    super::chat::catch_up(service, bot, before(since, OVERLAP)).await?;
    store.caught_up(began)?;
    service.metrics.last_catch_up.set(Timestamp::now().as_second());

    for key in store.failing_pulls(RECHECKS)? {
        store.note(key, Interest::LookIfFollowed)?;
    }
    tidy::delete_leftovers(service).await?;
    for repository in store.repositories_to_recheck(RECHECKS)? {
        if let Err(failure) = round.is_on(repository).await {
            warn!(repository, "cannot tell whether it is still switched on: {failure}");
        }
    }
    Ok(())
}

struct Round<'a> {
    service: &'a Service,
    bot: &'a User,
    /// When the last completed round began.
    since: Timestamp,
    is_on: HashMap<i64, bool>,
}

impl Round<'_> {
    async fn note_update(&mut self, pull: &FoundPull) -> Result<(), Failure> {
        let (store, key) = (&self.service.store, key_of(pull));
        let tracked = store.tracked(key)?;
        if tracked.as_ref().is_some_and(|tracked| tracked.followed) {
            return Ok(store.note(key, Interest::LookIfFollowed)?);
        }
        let is_new = tracked.is_none() && pull.created_at >= self.since;
        if pull.state == PullState::Open
            && (is_new || self.has_moved_while_on(pull).await?)
            // When in doubt the look finds out, so that one repository cannot stop the round.
            && self.is_on(key.repository).await.unwrap_or(true)
        {
            store.note(key, Interest::Follow)?;
        }
        Ok(())
    }

    /// A comment on an old pull request is no reason to review it, but a push is.
    async fn has_moved_while_on(&self, pull: &FoundPull) -> Result<bool, Failure> {
        let Some(on_since) = self.service.store.first_seen(pull.repository.id)? else {
            return Ok(false);
        };
        // The forge counts in whole seconds.
        let next_second = on_since.checked_add(SignedDuration::from_secs(1)).unwrap_or(on_since);
        let since = before(self.since, OVERLAP).max(next_second);
        Ok(self.service.forge.has_moved(&pull.repository.name, pull.number, since).await?)
    }

    async fn is_on(&mut self, repository: i64) -> Result<bool, Failure> {
        if let Some(&known) = self.is_on.get(&repository) {
            return Ok(known);
        }
        let access = access::confirm(self.service, self.bot, repository).await?;
        Ok(*self.is_on.entry(repository).or_insert(matches!(access, Access::On(_))))
    }
}

fn key_of(pull: &FoundPull) -> PullKey {
    PullKey { repository: pull.repository.id, number: pull.number }
}

fn before(time: Timestamp, span: SignedDuration) -> Timestamp {
    time.checked_sub(span).unwrap_or(time)
}
