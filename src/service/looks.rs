//! Looks at every pull request that is due, and deals with looks that fail.

use std::collections::HashSet;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tracing::{error, warn};

use super::job::Fault;
use super::logic::Memory;
use super::step::{Next, step, target_of};
use super::{Failure, Service};
use crate::finding::Message;
use crate::forge::{PullState, ReviewState, StatusState, User};
use crate::store::{self, Ending, PullKey, Status, Target, Tracked};

/// A large repository's first fetch must not hold up the others. Each has one look at a time.
const REPOSITORIES_AT_ONCE: usize = 3;
const FAILED: &str = "status.failed";

pub async fn run(service: &Service, bot: &User) -> store::Result<()> {
    let mut changes = service.store.changes();
    let (mut busy, mut running) = (HashSet::new(), FuturesUnordered::new());
    loop {
        if busy.len() < REPOSITORIES_AT_ONCE {
            for key in service.store.due_pulls()? {
                if busy.len() < REPOSITORIES_AT_ONCE && busy.insert(key.repository) {
                    running.push(async move { (key, look(service, bot, key).await) });
                }
            }
        }
        tokio::select! {
            Some((key, looked)) = running.next() => {
                looked?;
                busy.remove(&key.repository);
            }
            waited = service.wait_for_work(&mut changes) => waited?,
        }
    }
}

/// The last job was given up, and nothing has taken its place.
pub fn has_failed(tracked: &Tracked) -> bool {
    tracked.settled.is_some() && tracked.outcome.as_ref().is_some_and(|it| it.key == FAILED)
}

async fn look(service: &Service, bot: &User, key: PullKey) -> store::Result<()> {
    loop {
        let Some(Tracked { ticket, .. }) = service.store.tracked(key)? else { return Ok(()) };
        match step(service, bot, key, ticket).await {
            Ok(Next::Again) => {}
            Ok(Next::Done) => {
                let cause = service.store.tracked(key)?.filter(has_failed).and_then(|it| it.error);
                return service.store.looked(key, ticket, cause.as_deref());
            }
            Err(failure) => return fail(service, bot, key, ticket, failure).await,
        }
    }
}

async fn fail(
    service: &Service,
    bot: &User,
    key: PullKey,
    ticket: i64,
    failure: Failure,
) -> store::Result<()> {
    let Some(tracked) = service.store.tracked(key)? else { return Ok(()) };
    let by_id = || format!("{}#{}", key.repository, key.number);
    let pull = tracked.job.as_ref().map_or_else(by_id, |job| job.name.clone());
    let retries = failure.add_to(tracked.retries, service).await;
    let is_hopeless = retries.failures >= service.config.server.attempts.get()
        || matches!(failure, Failure::Job(Fault::Unreadable(_)));
    if is_hopeless && let Some(target) = abandon(service, bot, key, &tracked).await {
        error!(pull, "giving up: {failure}");
        let text = Message::new(FAILED).message("why", failure.message());
        let status = Status::new(StatusState::Error, text);
        let ending = Ending::<Memory> { target: &target, status: &status, memory: None };
        service.store.end_job(key, &ending)?;
        service.metrics.jobs_failed.inc();
        return service.store.looked(key, ticket, Some(&failure.to_string()));
    }
    warn!(pull, "will try again: {failure}");
    service.metrics.retries.inc();
    service.store.put_off(key, ticket, retries, &failure.to_string())
}

/// Clears up as far as the forge allows, and gives the commit that is owed a status, if one is known.
async fn abandon(service: &Service, bot: &User, key: PullKey, tracked: &Tracked) -> Option<Target> {
    let forge = &service.forge;
    let job = tracked.job.as_ref().map(|job| job.target.clone());
    let Ok(Some(repo)) = forge.repository(key.repository).await else { return job };
    if !forge.is_collaborator(&repo.name, &bot.login).await.unwrap_or_default() {
        return job;
    }
    for review in forge.reviews_by(bot, &repo.name, key.number).await.unwrap_or_default() {
        if review.state == ReviewState::Pending {
            // The next look tries again.
            let _ = forge.delete_review(&repo.name, key.number, review.id).await;
        }
    }
    if job.is_some() {
        return job;
    }
    let pull = forge.pull(&repo.name, key.number).await.ok()??;
    let is_owed = tracked.followed && pull.state == PullState::Open && !pull.draft;
    Some(target_of(&pull)).filter(|target| is_owed && tracked.settled.as_ref() != Some(target))
}
