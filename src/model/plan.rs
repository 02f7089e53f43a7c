//! Which pieces a review reads, and in what order.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::ask::Asker;
use super::pieces::Piece;
use super::prompts::{GATE, SENTENCE};

pub struct Task<'a> {
    pub file: usize,
    pub piece: &'a Piece<'a>,
    /// The file's sentence is asked about this piece, while the server still has it cached.
    pub describes: bool,
}

/// The riskiest pieces that the budget covers, and all that cost nothing. A file's tasks are
/// together, and the riskiest file is first.
pub fn for_comments<'a>(asker: &Asker<'_>, files: &'a [Vec<Piece<'a>>]) -> Vec<Task<'a>> {
    let is_judged =
        |piece: &Piece<'_>| !piece.has_added_lines() || asker.knows(&piece.subject, GATE);
    let mut tasks = within_budget(asker, by_risk(files), is_judged);
    let mut ranks = vec![usize::MAX; files.len()];
    for (rank, task) in tasks.iter().enumerate().rev() {
        ranks[task.file] = rank;
    }
    tasks.sort_by_key(|task| ranks[task.file]);
    for of_file in tasks.chunk_by_mut(|a, b| a.file == b.file) {
        // Best is a piece that was described before, then one that must be read anyway.
        let cost = |Task { piece, .. }: &&mut Task<'_>| {
            (!piece.fits, !is_described(asker, piece), is_judged(piece))
        };
        if let Some(task) = of_file.iter_mut().min_by_key(cost) {
            task.describes = true;
        }
    }
    tasks
}

/// One piece a file.
pub fn for_sentences<'a>(asker: &Asker<'_>, files: &'a [Vec<Piece<'a>>]) -> Vec<Task<'a>> {
    let mut tasks = by_risk(files);
    tasks.sort_by_cached_key(|task| (!task.piece.fits, !is_described(asker, task.piece)));
    let mut seen = HashSet::new();
    tasks.retain(|task| seen.insert(task.file));
    tasks.sort_by_key(|task| Reverse(task.piece.risk));
    tasks.iter_mut().for_each(|task| task.describes = true);
    within_budget(asker, tasks, |piece| is_described(asker, piece))
}

fn is_described(asker: &Asker<'_>, piece: &Piece<'_>) -> bool {
    piece.past_sentence.is_some()
        || asker.knows(&piece.whole, &asker.guidance.in_language(SENTENCE))
}

fn by_risk<'a>(files: &'a [Vec<Piece<'a>>]) -> Vec<Task<'a>> {
    let of_file = |(file, pieces): (usize, &'a Vec<Piece<'a>>)| {
        pieces.iter().map(move |piece| Task { file, piece, describes: false })
    };
    let mut tasks: Vec<_> = files.iter().enumerate().flat_map(of_file).collect();
    tasks.sort_by_key(|task| Reverse(task.piece.risk));
    tasks
}

fn within_budget<'a>(
    asker: &Asker<'_>,
    mut tasks: Vec<Task<'a>>,
    is_free: impl Fn(&Piece<'_>) -> bool,
) -> Vec<Task<'a>> {
    let mut paid_for = HashSet::new();
    tasks.retain(|Task { piece, .. }| {
        let key = &piece.subject.key;
        !piece.fits
            || paid_for.contains(key)
            || is_free(piece)
            || (paid_for.len() < asker.server.config.max_pieces && paid_for.insert(key.clone()))
    });
    tasks
}
