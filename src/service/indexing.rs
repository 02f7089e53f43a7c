//! Has the index of each repository follow its default branch, one repository at a time.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use tracing::{info, warn};

use super::access::{self, Access};
use super::job::{self, Request};
use super::{Failure, Folders, Service};
use crate::forge::User;

/// Between two looks at the bot's repositories, for lost pushes and those newly switched on.
const INTERVAL: Duration = Duration::from_mins(5);
/// Reviews that waited for the service come first.
const FIRST_WAIT: Duration = Duration::from_secs(2);

pub async fn run(service: &Service, bot: &User) {
    let (mut pushes, mut next_survey) = (service.pushed.subscribe(), Instant::now() + FIRST_WAIT);
    loop {
        if timeout_at(next_survey, pushes.wait_for(|pushed| !pushed.is_empty())).await.is_err() {
            next_survey = Instant::now() + INTERVAL;
            match stale(service).await {
                Ok(stale) => service.pushed.send_modify(|pushed| pushed.extend(stale)),
                Err(failure) => warn!("cannot list the repositories to index: {failure}"),
            }
        }
        for repository in service.pushed.send_replace(BTreeSet::new()) {
            if let Err(failure) = refresh(service, bot, repository).await {
                warn!(repository, "the index stays as it was for now: {failure}");
            }
        }
    }
}

/// Also those that have left the bot's list: the look at their switch then deletes their content.
async fn stale(service: &Service) -> Result<Vec<i64>, Failure> {
    let mut held = BTreeSet::from_iter(Folders::of(&service.config).repository_ids());
    let mut stale = Vec::new();
    for repo in service.forge.my_repositories().await? {
        held.remove(&repo.id);
        if !repo.empty && service.store.indexed(repo.id)? != Some(repo.updated_at) {
            stale.push(repo.id);
        }
    }
    stale.extend(held);
    Ok(stale)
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
