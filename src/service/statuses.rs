//! Sends the statuses that the store holds. One that is overtaken before its turn is never sent.

use tracing::warn;

use super::{Failure, Service, wording_or_english};
use crate::forge;
use crate::store::{self, UnsentStatus};

/// About an hour of tries while the forge is otherwise working.
const MOST_FAILURES: u32 = 60;
const LONGEST_DESCRIPTION: usize = 250;

pub async fn run(service: &Service) -> store::Result<()> {
    let mut changes = service.store.changes();
    loop {
        let Some(unsent) = service.store.next_status()? else {
            service.wait_for_work(&mut changes).await?;
            continue;
        };
        let language = service.store.language(unsent.key.repository)?;
        let mut retries = None;
        if let Err(error) = send(service, &unsent, language.as_deref()).await {
            let (key, head) = (unsent.key, &unsent.head);
            warn!(key.repository, key.number, head, "cannot set the status: {error}");
            let next = Failure::from(error).add_to(unsent.retries, service).await;
            retries = Some(next).filter(|next| next.failures < MOST_FAILURES);
        }
        service.store.status_tried(&unsent, retries)?;
    }
}

/// A bot that may only read reviews without a status.
async fn send(
    service: &Service,
    unsent: &UnsentStatus,
    language: Option<&str>,
) -> forge::Result<()> {
    let UnsentStatus { key, head, status, .. } = unsent;
    let repo = service.forge.repository(key.repository).await?;
    let Some(repo) = repo.filter(|repo| repo.permissions.push && !repo.archived) else {
        return Ok(());
    };
    let text = wording_or_english(&service.config, language).plain(&status.text);
    let text: String = text.chars().take(LONGEST_DESCRIPTION).collect();
    service.forge.set_status(&repo.name, head, status.state, &text, status.link.as_deref()).await
}
