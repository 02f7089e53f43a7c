use super::Service;
use super::job::Fault;
use crate::finding::Message;
use crate::store::Retries;
use crate::{forge, store};

/// `Display` is for the operator's log.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Forge(#[from] forge::Error),
    #[error("the database failed ({0}); check that its disk has room")]
    Store(#[from] store::Error),
    #[error(transparent)]
    Job(#[from] Fault),
}

impl Failure {
    /// For the status line, whose readers are not to learn addresses or paths.
    pub fn message(&self) -> Message {
        let why = |cause| Message::new(format!("status.why.{cause}"));
        match self {
            Self::Forge(error) => match error.status() {
                Some(status) => why("forge").number("status", status.into()),
                None => why("no-answer"),
            },
            Self::Store(_) => why("disk"),
            Self::Job(Fault::Fetch(cause)) if cause.contains("No space left") => why("disk"),
            Self::Job(Fault::Fetch(_)) => why("fetch"),
            Self::Job(Fault::Behind) => why("behind"),
            Self::Job(Fault::Unreadable(cause)) => Message::verbatim(cause),
            Self::Job(Fault::Model(_)) => why("model"),
            Self::Job(Fault::Crashed(_) | Fault::Killed) => why("crash"),
        }
    }

    /// One more setback. It counts as a failure only if the forge as such is working, so that no
    /// outage uses up a job's attempts.
    pub async fn add_to(&self, retries: Retries, service: &Service) -> Retries {
        let is_excused = match self {
            Self::Job(fault) => fault.is_excused(retries.setbacks),
            other => matches!(other, Self::Store(_)),
        };
        let counts = !is_excused && service.forge.me().await.is_ok();
        Retries {
            setbacks: retries.setbacks.saturating_add(1),
            failures: retries.failures.saturating_add(counts.into()),
        }
    }
}

/// For a nicety that is no reason to hold a review back if the forge will not have it.
pub fn unless_refused(what: &str, result: forge::Result<()>) -> forge::Result<()> {
    match result {
        Err(error) if error.is_refusal() => {
            tracing::warn!("cannot {what}: {error}");
            Ok(())
        }
        other => other,
    }
}
