//! Whether a model has earned the right to comment, and how sure it must be.

use std::path::Path;
use std::pin::pin;

use futures_util::StreamExt;
use serde::Serialize;

use super::ask::Asker;
use super::server::{Failure, Server};
use super::trial::{self, Outcome, PairSet, Tally};
use super::{OnProgress, Progress, prompts};
use crate::cache::Store;
use crate::finding::{Digest, Message};

/// A model that thinks a bug less likely than not is never quoted.
pub const LOWEST_THRESHOLD: f64 = 0.5;
const FIRST_PAIRS: usize = 12;
const FALSE_ALARMS_ALLOWED: usize = 1;
/// One may be luck.
const FEWEST_FOUND_AT_FIRST: usize = 2;
const FEWEST_FOUND_IN_ALL: usize = 6;

pub enum Trust {
    Comments { threshold: f64 },
    SummariesOnly(Message),
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Verdict {
    pub passed: bool,
    /// Not all pairs have run.
    pub provisional: bool,
    pub threshold: f64,
    #[serde(flatten)]
    pub tally: Tally,
}

/// The outcomes so far for one model's weights.
pub struct Calibration<'a> {
    server: &'a Server,
    store: Store,
    key: Digest,
}

impl<'a> Calibration<'a> {
    pub(super) fn open(server: &'a Server, dir: &Path) -> Self {
        let (weights, chain) = (&server.model.digest, prompts::version());
        let key = Digest::of([weights.as_str(), chain.as_str(), PairSet::Calibration.text()]);
        Self { server, store: Store::open(dir, "calibration.sqlite"), key }
    }

    /// Without asking anything; nothing before the first pairs have run.
    pub fn verdict(&self) -> Option<Verdict> {
        let outcomes = self.outcomes();
        (outcomes.len() >= FIRST_PAIRS).then(|| Verdict::of(&outcomes))
    }

    pub async fn at_least_provisional(&self, progress: OnProgress<'_>) -> Result<Verdict, Failure> {
        self.run_to(FIRST_PAIRS, progress).await
    }

    /// Safe to interrupt: each pair's outcome is stored as it comes.
    pub async fn finish(&self, progress: OnProgress<'_>) -> Result<Verdict, Failure> {
        self.run_to(usize::MAX, progress).await
    }

    fn outcomes(&self) -> Vec<Outcome> {
        self.store.get(&self.key).unwrap_or_default()
    }

    async fn run_to(&self, count: usize, report: OnProgress<'_>) -> Result<Verdict, Failure> {
        let mut outcomes = self.outcomes();
        let pairs = PairSet::Calibration.pairs();
        let count = count.min(pairs.len());
        let no_answers = Store::none();
        let asker = Asker::new(self.server, &no_answers);
        let left = pairs.get(outcomes.len()..count).unwrap_or_default();
        let mut results = pin!(trial::run(&asker, left, LOWEST_THRESHOLD));
        while outcomes.len() < count {
            report(Progress { calibrating: Some((outcomes.len(), count)), ..Progress::default() });
            let Some(outcome) = results.next().await else { break };
            outcomes.push(outcome?);
            self.store.put(&self.key, &outcomes);
        }
        Ok(Verdict::of(&outcomes))
    }
}

impl Verdict {
    fn of(outcomes: &[Outcome]) -> Self {
        let provisional = outcomes.len() < PairSet::Calibration.pairs().len();
        let first = Tally::of(&outcomes[..FIRST_PAIRS.min(outcomes.len())], LOWEST_THRESHOLD);
        if provisional && (first.false_alarms > 0 || first.found < FEWEST_FOUND_AT_FIRST) {
            return Self { passed: false, provisional, threshold: LOWEST_THRESHOLD, tally: first };
        }
        let mut alarms: Vec<f64> = outcomes.iter().filter_map(|pair| pair.false_alarm).collect();
        alarms.sort_by(|a, b| b.total_cmp(a));
        let one_too_many = alarms.get(FALSE_ALARMS_ALLOWED);
        let threshold = one_too_many.map_or(LOWEST_THRESHOLD, |score| score.next_up());
        let tally = Tally::of(outcomes, threshold);
        let needed = if provisional { FEWEST_FOUND_AT_FIRST } else { FEWEST_FOUND_IN_ALL };
        if tally.found >= needed {
            return Self { passed: true, provisional, threshold, tally };
        }
        // No threshold works, so show what the model does when it is left alone.
        let tally = Tally::of(outcomes, LOWEST_THRESHOLD);
        Self { passed: false, provisional, threshold: LOWEST_THRESHOLD, tally }
    }

    pub(super) fn trust(&self) -> Trust {
        if self.passed {
            return Trust::Comments { threshold: self.threshold };
        }
        Trust::SummariesOnly(
            Message::new("model.note.summaries-only")
                .number("found", self.tally.found)
                .number("pairs", self.tally.pairs)
                .number("alarms", self.tally.false_alarms),
        )
    }
}
