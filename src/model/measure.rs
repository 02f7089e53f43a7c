//! What an operator can find out about a model before relying on it.

use std::pin::pin;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use futures_util::StreamExt;

use super::ask::Asker;
use super::prompts::{GATE, LOCATE};
use super::server::{Failure, Server, Unavailable};
use super::trial::{self, Pair, Tally, trifle};
use super::{OnProgress, Progress, Reader};
use crate::cache::Store;
use crate::config::ModelConfig;

/// Whether the server answers and has the model. It asks no question.
pub async fn check(config: &ModelConfig) -> Result<(), Unavailable> {
    Server::connect(config).await.map(drop)
}

/// Asks both kinds of question that a review asks, and gives the time that took.
pub async fn probe(config: &ModelConfig) -> anyhow::Result<Duration> {
    let (server, no_answers) = (Server::connect(config).await?, Store::none());
    let (asker, start) = (Asker::new(&server, &no_answers), Instant::now());
    asker.verdict(&trifle(), GATE).await.map_err(|failure| server.explain(&failure))?;
    match asker.fields(&trifle(), LOCATE, ["line", "problem"]).await {
        // A weak model may ramble; judging that is calibration's job.
        Err(failure) if failure.is_the_servers() => Err(server.explain(&failure)),
        _ => Ok(start.elapsed()),
    }
}

impl Reader {
    /// With no stored answers, and not counting the time to load the model.
    pub async fn evaluate(
        &self,
        pairs: &[Pair],
        threshold: f64,
        report: OnProgress<'_>,
    ) -> anyhow::Result<(Tally, Duration)> {
        let no_answers = Store::none();
        let asker = Asker::new(&self.server, &no_answers);
        let mut progress = Progress { pieces: pairs.len(), ..Progress::default() };
        report(progress);
        if let Err(failure) = asker.verdict(&trifle(), GATE).await
            && failure.is_the_servers()
        {
            return Err(self.server.explain(&failure));
        }
        let (start, mut outcomes) = (Instant::now(), Vec::new());
        let mut results = pin!(trial::run(&asker, pairs, threshold));
        while let Some(outcome) = results.next().await {
            outcomes.push(outcome.map_err(|failure| self.server.explain(&failure))?);
            progress.pieces_done += 1;
            report(progress);
        }
        Ok((Tally::of(&outcomes, threshold), start.elapsed()))
    }
}

impl Server {
    /// One line for the operator.
    pub(super) fn explain(&self, failure: &Failure) -> anyhow::Error {
        let remedy = match failure {
            Failure::Timeout(_) => {
                "raise `timeout_seconds` under [model], or choose a smaller model"
            }
            Failure::Status { status: 401 | 403, .. } => "correct `api_key` under [model]",
            Failure::Connection(_) | Failure::Status { .. } => "see the model server's log",
            Failure::TooLong => "give the model a context of at least 4096 tokens",
            Failure::Cut | Failure::Unreadable => "choose a model that follows instructions",
        };
        anyhow!("a question to {} failed ({failure}); {remedy}", self.model.name)
    }
}
