//! Whether a pull request needs a job. Only its present state counts, never the event that led here,
//! so events that are repeated, late or out of order do no harm.

use crate::forge::{PullRequest, PullState};
use crate::store::{Stage, Target, Tracked};

pub struct Situation<'a> {
    pub pull: &'a PullRequest,
    pub target: &'a Target,
    /// The forge's id of an outstanding request to the bot.
    pub request: Option<i64>,
    pub tracked: &'a Tracked,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    /// The last job dealt with it as it stands.
    Rest,
    /// Closed with nothing under way.
    Shelve,
    /// With the key of the reason.
    PassOver(&'static str),
    /// In the place of the current job, if there is one.
    Start {
        requested: bool,
    },
    Continue,
}

pub fn decide(situation: &Situation<'_>) -> Decision {
    let Situation { pull, target, request, tracked } = *situation;
    let is_new_request = request.is_some() && request != tracked.request;
    let requested = is_new_request || tracked.job.as_ref().is_some_and(|job| job.requested);
    let is_settled = tracked.settled.as_ref() == Some(target);
    let is_closed = pull.state == PullState::Closed && !pull.merged;
    match &tracked.job {
        None if is_closed && tracked.outcome.is_some() => Decision::Shelve,
        _ if is_closed => Decision::PassOver("status.closed"),
        None if is_settled && !is_new_request => Decision::Rest,
        _ if !tracked.followed && !requested => Decision::PassOver("status.backlog"),
        _ if pull.draft && !requested => Decision::PassOver("status.draft"),
        // What was merged while it waited for the model gets its check findings at once.
        Some(job) if pull.merged && job.stage == Stage::Model => Decision::Start { requested },
        Some(job) if job.target == *target && !is_new_request => Decision::Continue,
        _ => Decision::Start { requested },
    }
}
