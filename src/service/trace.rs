//! What the service did with a pull request, for `proofmark doctor`.

use anyhow::Result;

use crate::config::Config;
use crate::finding::Message;
use crate::store::{PullKey, Store, Tracked};

/// Reads the database beside a running service. `None` if it has never heard of the pull request.
pub fn trace(config: &Config, repository: i64, number: i64) -> Result<Option<Message>> {
    let (store, key) =
        (Store::open_read_only(&config.server.data_dir)?, PullKey { repository, number });
    let Some(Tracked { job, is_due, outcome, error, updated, .. }) = store.tracked(key)? else {
        return Ok(None);
    };
    let stand = match (job, outcome) {
        (Some(job), _) => {
            let shown = store.status_of(&job)?.map(|status| status.text);
            let shown = shown.unwrap_or_else(|| Message::new("status.checking"));
            Message::new("trace.working").code("commit", job.target.head).message("status", shown)
        }
        (None, Some(outcome)) if !is_due => Message::new("trace.ended")
            .text("time", updated.strftime("%F %R UTC").to_string())
            .message("status", outcome),
        _ => Message::new("trace.due"),
    };
    Ok(Some(match error {
        Some(error) => Message::new("trace.error").message("stand", stand).text("error", error),
        None => stand,
    }))
}
