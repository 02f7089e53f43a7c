//! Consent: being able to read a repository is not being asked to.

use tracing::info;

use super::{Failure, Service, tidy};
use crate::finding::Message;
use crate::forge::{Repository, StatusState, User};
use crate::store::{self, Status};

pub enum Access {
    On(Repository),
    /// With the repository if the bot can still see it.
    Off(Status, Option<Repository>),
}

/// Asks the forge. If the answer is no, all that is kept of the repository goes.
pub async fn confirm(service: &Service, bot: &User, id: i64) -> Result<Access, Failure> {
    let repository = service.forge.repository(id).await?;
    let why = match &repository {
        None => "status.no-access",
        Some(repo) if !service.forge_config.allows_owner(&repo.name.owner) => "status.owner",
        Some(repo) if repo.archived => "status.archived",
        Some(repo) if !service.forge.is_collaborator(&repo.name, &bot.login).await? => "status.off",
        Some(repo) => {
            service.store.seen_switched_on(id)?;
            return Ok(Access::On(repo.clone()));
        }
    };
    let why = Status::new(StatusState::Success, Message::new(why));
    if leave(&service.store, id, &why)? {
        tidy::delete_leftovers(service).await?;
    }
    Ok(Access::Off(why, repository))
}

/// `false` if there was nothing to leave.
pub fn leave(store: &store::Store, id: i64, why: &Status) -> store::Result<bool> {
    // A look that was under way when it was left may have started a job since.
    let was_on = store.first_seen(id)?.is_some() || store.has_jobs(id)?;
    if was_on {
        info!(repository = id, "no longer switched on: dropping its jobs and its content");
        store.leave_repository(id, why)?;
    }
    Ok(was_on)
}
