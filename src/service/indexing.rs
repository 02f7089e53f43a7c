//! Has the index of each repository follow its default branch, one repository at a time.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::time::sleep;
use tracing::{info, warn};

use super::access::{self, Access};
use super::job::{self, Request};
use super::{Failure, Folders, Service};
use crate::forge::User;

/// Between two looks at the bot's repositories, for lost pushes and those newly switched on.
const INTERVAL: Duration = Duration::from_mins(5);
/// Reviews that waited for the service come first.
const FIRST_WAIT: Duration = Duration::from_secs(2);

/// Side by side, so that neither a long index nor a stream of pushes puts off a deletion.
pub async fn run(service: &Service, bot: &User) {
    tokio::join!(follow_pushes(service, bot), keep_surveying(service, bot));
}

async fn follow_pushes(service: &Service, bot: &User) {
    let mut pushes = service.pushed.subscribe();
    while pushes.wait_for(|pushed| !pushed.is_empty()).await.is_ok() {
        for repository in service.pushed.send_replace(BTreeSet::new()) {
            if let Err(failure) = refresh(service, bot, repository).await {
                warn!(repository, "the index stays as it was for now: {failure}");
            }
        }
    }
}

async fn keep_surveying(service: &Service, bot: &User) {
    sleep(FIRST_WAIT).await;
    loop {
        if let Err(failure) = survey(service, bot).await {
            warn!("cannot survey the bot's repositories: {failure}");
        }
        sleep(INTERVAL).await;
    }
}

/// Queues stale indexes, and confirms the switch of repositories that have left the bot's list.
async fn survey(service: &Service, bot: &User) -> Result<(), Failure> {
    let mut unlisted = BTreeSet::from_iter(Folders::of(&service.config).repository_ids());
    for repo in service.forge.my_repositories().await? {
        unlisted.remove(&repo.id);
        if !repo.empty && service.store.indexed(repo.id)? != Some(repo.updated_at) {
            service.pushed.send_if_modified(|pushed| pushed.insert(repo.id));
        }
    }
    for repository in unlisted {
        if let Err(failure) = access::confirm(service, bot, repository).await {
            warn!(repository, "cannot tell whether it is still switched on: {failure}");
        }
    }
    Ok(())
}

async fn refresh(service: &Service, bot: &User, repository: i64) -> Result<(), Failure> {
    let Access::On(repo) = access::confirm(service, bot, repository).await? else { return Ok(()) };
    let (url, branch) = (service.forge.clone_url(&repo.name), repo.default_branch);
    job::fetching::<()>(service, repository, &Request::FetchDefault { repository, url, branch })
        .await?;
    job::run::<()>(service, &Request::Index { repository }).await?;
    info!(repository = %repo.name, "index updated");
    Ok(service.store.set_indexed(repository, repo.updated_at)?)
}
