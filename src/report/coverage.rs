//! What was read and what was not, as every format says it.

use std::collections::BTreeSet;

use crate::finding::Message;
use crate::review::{ChecksUse, FileRow, FileStatus, ModelUse, Review};
use crate::syntax::is_listed;

/// The endings of code that no grammar reads. A review without comments must not pass it off as read.
const OTHER_CODE: &str = "bat clj cljs cmd cr dart elm erl ex exs f90 fish fs gd gradle groovy hs jl \
    lisp lua m ml mm nim nix nu pas pl pm ps1 r R rkt scala sol sql tcl v vb vim zig zsh";

/// The sentences under a review.
pub(super) fn sentences(review: &Review) -> Vec<Message> {
    let count = |checks| review.files.iter().filter(|file| file.checks == checks).count();
    let (read, failed) = (count(ChecksUse::Ran), count(ChecksUse::Failed));
    let pieces: usize = review.files.iter().map(|file| file.pieces).sum();
    let pieces_read = review.files.iter().map(|file| file.pieces_read).sum();
    let model = match &review.model {
        ModelUse::Off => Message::new("coverage.no-model"),
        ModelUse::Unavailable { why } => {
            Message::new("coverage.model-unavailable").message("why", why.clone())
        }
        ModelUse::Used { name } => Message::new("coverage.model")
            .code("name", name)
            .number("read", pieces_read)
            .number("pieces", pieces),
    };
    let endings: BTreeSet<_> = review.files.iter().filter_map(unknown_ending).collect();
    let checks =
        Message::new("coverage.checks").number("read", read).number("files", read + failed);
    let checks = (read + failed > 0 || endings.is_empty()).then_some(checks);
    let unknown =
        (!endings.is_empty()).then(|| Message::new("coverage.unknown").codes("endings", endings));
    checks.into_iter().chain(unknown).chain([model]).collect()
}

fn unknown_ending(file: &FileRow) -> Option<String> {
    let (_, ending) = file.path.rsplit_once('.')?;
    let is_unparsed = file.checks == ChecksUse::NotSource && file.status != FileStatus::Skipped;
    (is_unparsed && is_listed(ending, OTHER_CODE)).then(|| format!(".{ending}"))
}

/// What a row says besides its summary. That no model ran at all is said once, not in every row.
pub(super) fn remark(file: &FileRow, model: &ModelUse) -> Option<Message> {
    let reason = file.reason.clone()?;
    match file.status {
        FileStatus::Skipped => Some(Message::new("row.skipped").message("reason", reason)),
        _ if file.checks == ChecksUse::Failed
            || file.has_gap && matches!(model, ModelUse::Used { .. }) =>
        {
            Some(reason)
        }
        _ => (reason.key == "row.denied" && *model != ModelUse::Off).then_some(reason),
    }
}

pub(super) fn name(file: &FileRow) -> Message {
    match &file.renamed_from {
        Some(old) => Message::new("row.renamed").code("old", old).code("new", &file.path),
        None => Message::new("row.path").code("path", &file.path),
    }
}
