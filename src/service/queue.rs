//! Keeps the status line of every job in the model's queue true.

use std::collections::HashMap;

use super::Service;
use crate::config::ModelConfig;
use crate::finding::Message;
use crate::model::Progress;
use crate::store::{self, Job};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ModelCondition {
    Off,
    Idle,
    Reading { job: i64, progress: Option<Progress> },
    Downloading { percent: u8 },
    Unavailable,
}

impl ModelCondition {
    pub fn at_start(config: &ModelConfig) -> Self {
        if config.enabled { Self::Idle } else { Self::Off }
    }
}

pub async fn announce(service: &Service) -> store::Result<()> {
    let (mut changes, mut conditions) = (service.store.changes(), service.model.subscribe());
    let mut shown: HashMap<i64, Message> = HashMap::new();
    loop {
        let (condition, mut queue) = (*conditions.borrow_and_update(), service.store.queue()?);
        if let ModelCondition::Reading { job: read, .. } = condition {
            queue.sort_by_key(|job| job.id != read);
        }
        let mut before = std::mem::take(&mut shown);
        for (ahead, job) in queue.iter().enumerate() {
            let was = before.remove(&job.id);
            let Some(stand) = stand(job, ahead, condition) else { continue };
            // Every status stays on the forge, so those far back do not hear of each step.
            let is_small_step =
                |was: &Message| was.key == stand.key && ahead > 5 && ahead % 10 != 0;
            let keep = was.filter(|was| *was == stand || is_small_step(was));
            if keep.is_none() {
                service.store.show_progress(job, with_findings(stand.clone(), job))?;
            }
            shown.insert(job.id, keep.unwrap_or(stand));
        }
        tokio::select! {
            _ = changes.changed() => {}
            _ = conditions.changed() => {}
        }
    }
}

/// `None` for the moment between two things to say.
fn stand(job: &Job, ahead: usize, condition: ModelCondition) -> Option<Message> {
    Some(match condition {
        ModelCondition::Downloading { percent } => {
            Message::new("status.downloading").number("percent", percent.into())
        }
        ModelCondition::Unavailable => Message::new("status.model-unreachable"),
        ModelCondition::Reading { job: read, progress: Some(progress) } if read == job.id => {
            let (key, (done, all)) = match progress.calibrating {
                Some(pairs) => ("status.calibrating", pairs),
                None => ("status.reviewing", (progress.files_done, progress.files)),
            };
            Message::new(key).number("done", done).number("all", all)
        }
        _ if ahead == 0 => return None,
        _ => Message::new("status.queued").number("ahead", ahead),
    })
}

fn with_findings(stand: Message, job: &Job) -> Message {
    Message::new("status.waiting").message("stand", stand).number("found", job.found)
}
