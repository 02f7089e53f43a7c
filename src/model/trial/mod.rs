//! Trying a model on pairs of changes, one with a known bug and one without.

mod pairs;

use futures_util::{Stream, StreamExt, stream};
pub use pairs::{Pair, PairSet};
use serde::{Deserialize, Serialize};

use super::Input;
use super::ask::{Asker, Subject};
use super::judge::{Suspect, judge};
use super::pieces::moved::Moved;
use super::pieces::{Piece, Source};
use super::prompts::GATE;
use super::server::Failure;
use crate::change::FileChange;
use crate::syntax::Parsed;

/// How the model did on one pair. Each score is that of its surest such comment.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// On the line of the bug.
    pub found: Option<f64>,
    /// On another line of the buggy version.
    pub misplaced: Option<f64>,
    /// On the corrected version.
    pub false_alarm: Option<f64>,
    pub pieces: usize,
    pub failed_pieces: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Tally {
    pub pairs: usize,
    pub found: usize,
    pub misplaced: usize,
    pub false_alarms: usize,
    pub pieces: usize,
    pub failed_pieces: usize,
}

impl Tally {
    pub fn of(outcomes: &[Outcome], threshold: f64) -> Self {
        let count = |score: fn(&Outcome) -> Option<f64>| {
            outcomes.iter().filter_map(score).filter(|&score| score >= threshold).count()
        };
        Self {
            pairs: outcomes.len(),
            found: count(|outcome| outcome.found),
            misplaced: count(|outcome| outcome.misplaced),
            false_alarms: count(|outcome| outcome.false_alarm),
            pieces: outcomes.iter().map(|outcome| outcome.pieces).sum(),
            failed_pieces: outcomes.iter().map(|outcome| outcome.failed_pieces).sum(),
        }
    }
}

/// The outcomes in the order of the pairs. An error means that the server, not the model, failed.
pub fn run<'a>(
    asker: &'a Asker<'a>,
    pairs: &'a [Pair],
    threshold: f64,
) -> impl Stream<Item = Result<Outcome, Failure>> + 'a {
    let work: Vec<_> = pairs.iter().map(|pair| try_pair(asker, pair, threshold)).collect();
    stream::iter(work).buffered(asker.server.config.concurrency.get())
}

/// A piece so small that any working server takes it.
pub fn trifle() -> Subject {
    Subject::new("sum.py\n def add(a, b):\n-    return a - b\n+    return a + b".to_owned())
}

async fn try_pair(asker: &Asker<'_>, pair: &Pair, threshold: f64) -> Result<Outcome, Failure> {
    let mut outcome = Outcome::default();
    let buggy = suspects(asker, &pair.buggy, threshold, &mut outcome).await?;
    let corrected = suspects(asker, &pair.corrected, threshold, &mut outcome).await?;
    let (found, misplaced) =
        buggy.into_iter().partition(|suspect| pair.bug_lines.contains(&suspect.finding.line));
    let surest = |all: Vec<Suspect>| all.iter().map(|suspect| suspect.score).reduce(f64::max);
    let [found, misplaced, false_alarm] = [found, misplaced, corrected].map(surest);
    Ok(Outcome { found, misplaced, false_alarm, ..outcome })
}

/// The same chain as in a review.
async fn suspects(
    asker: &Asker<'_>,
    file: &FileChange,
    threshold: f64,
    outcome: &mut Outcome,
) -> Result<Vec<Suspect>, Failure> {
    let parsed = Parsed::new(file).ok();
    let source = Source::new(Input {
        file,
        parsed: parsed.as_ref(),
        known: &[],
        instructions: "",
        callees: None,
    });
    let mut suspects = Vec::new();
    for piece in Piece::all_of(&source, &Moved::default(), asker.room, &[]) {
        outcome.pieces += 1;
        match judge(asker, &piece, threshold).await {
            Ok(suspect) => suspects.extend(suspect),
            Err(failure) if is_the_models(asker, &failure).await => outcome.failed_pieces += 1,
            Err(failure) => return Err(failure),
        }
    }
    Ok(suspects)
}

/// Some servers answer 500 to what the model wrote. That is so if they still take other questions.
async fn is_the_models(asker: &Asker<'_>, failure: &Failure) -> bool {
    match failure {
        Failure::Status { status: 500, .. } => {
            !asker.verdict(&trifle(), GATE).await.is_err_and(|failure| failure.is_the_servers())
        }
        _ => !failure.is_the_servers(),
    }
}
