//! What a review says about each file: how far it was read, and what it does.

use super::file::CheckedFile;
use super::{ChecksUse, FileRow, FileStatus, ModelUse};
use crate::change::{Entry, Skip, is_documentation};
use crate::finding::{Digest, Message, Side};
use crate::model::{self, FileReading};
use crate::syntax::{self, Unparsed};

impl CheckedFile<'_> {
    pub fn row(
        &self,
        model: &ModelUse,
        read: Option<&FileReading>,
        summaries_only: bool,
    ) -> FileRow {
        let (Entry { file, digest, .. }, skip) = (self.entry, self.skip);
        let mut row = FileRow {
            path: file.path.clone(),
            renamed_from: file.renamed_from.clone(),
            // If the file is moved to where it is read, its edit must not pass for a known one.
            digest: match skip {
                Some(
                    Skip::Ignored
                    | Skip::Vendored
                    | Skip::Generated
                    | Skip::Minified
                    | Skip::NewlyMarked,
                ) => Digest::of([digest.as_str(), "unread"]),
                _ => digest.clone(),
            },
            status: FileStatus::Skipped,
            reason: skip.map(Skip::message),
            summary: self.summary.clone(),
            checks: ChecksUse::NotSource,
            pieces: 0,
            pieces_read: 0,
            has_gap: skip.is_some_and(Skip::is_gap),
        };
        if skip.is_none() {
            row.summary = Some(
                read.and_then(|read| read.summary.clone())
                    .map_or_else(|| self.describe(), Message::verbatim),
            );
            self.account_for_model(&mut row, model, read, summaries_only);
            self.account_for_checks(&mut row);
        }
        row
    }

    fn describe(&self) -> Message {
        let file = &self.entry.file;
        let count = |side| file.changed_lines(side).count();
        let by_name = self.tree().and_then(|parsed| syntax::describe(file, parsed));
        by_name.or_else(|| self.summary.clone()).unwrap_or_else(|| {
            Message::new("row.lines")
                .number("added", count(Side::New))
                .number("removed", count(Side::Old))
        })
    }

    fn account_for_model(
        &self,
        row: &mut FileRow,
        model: &ModelUse,
        read: Option<&FileReading>,
        summaries_only: bool,
    ) {
        row.status = FileStatus::ChecksOnly;
        row.pieces = read.map_or_else(
            || self.model_input().map_or(0, |input| model::piece_count(&input)),
            |read| read.pieces,
        );
        row.pieces_read = read.map_or(0, |read| read.pieces_read);
        row.reason = match read {
            _ if self.is_denied => Some(Message::new("row.denied")),
            _ if row.pieces == 0 => Some(Message::new("row.nothing-for-model")),
            None => {
                row.has_gap = matches!(model, ModelUse::Unavailable { .. });
                Some(Message::new("row.no-model"))
            }
            Some(read) if summaries_only && read.failure.is_none() => {
                Some(Message::new("row.summary-only"))
            }
            Some(read) if read.pieces_read < read.pieces || read.failure.is_some() => {
                row.has_gap = true;
                if read.pieces_read > 0 {
                    row.status = FileStatus::Partial;
                }
                let counts = Message::new("row.pieces")
                    .number("read", read.pieces_read)
                    .number("pieces", read.pieces);
                Some(
                    read.failure
                        .iter()
                        .fold(counts, |counts, why| counts.message("why", why.clone())),
                )
            }
            Some(_) => {
                row.status = FileStatus::Reviewed;
                None
            }
        };
    }

    /// A note of the review says what was not read around the change.
    pub fn account_for_surroundings(&self, row: &mut FileRow) {
        if matches!(self.skip, None | Some(Skip::Deleted))
            && !row.has_gap
            && !is_documentation(&row.path)
        {
            row.reason = Some(Message::new("graph.row"));
            (row.status, row.has_gap) = (FileStatus::Partial, true);
        }
    }

    fn account_for_checks(&self, row: &mut FileRow) {
        match self.parsed {
            None | Some(Err(Unparsed::UnknownLanguage)) => {}
            Some(Ok(_)) => row.checks = ChecksUse::Ran,
            Some(Err(limit)) => {
                let own = Message::new("row.unparsed").message("why", limit.message());
                row.reason = Some(match row.reason.take().filter(|_| row.has_gap) {
                    Some(models) => Message::new("row.two-reasons")
                        .message("first", own)
                        .message("second", models),
                    None => own,
                });
                (row.checks, row.status, row.has_gap) =
                    (ChecksUse::Failed, FileStatus::Partial, true);
            }
        }
    }
}
