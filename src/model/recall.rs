//! What earlier reviews learnt of a file's pieces, so that a push costs about as much as it changed.
//!
//! Stored answers serve a piece that is exactly the same. This serves one that is mostly the same.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::ask::Asker;
use super::pieces::moved::Moved;
use super::pieces::{PastCut, Piece, Source};
use super::prompts::GATE;
use crate::finding::Digest;

/// Several pull requests may change one file, each with pieces of its own.
const PIECES_KEPT: usize = 128;

#[derive(Serialize, Deserialize)]
struct PastPiece {
    cut: PastCut,
    marks: Vec<Digest>,
    /// The threshold at which it was read and got no comment.
    clean_at: Option<f64>,
    sentence: Option<String>,
}

pub struct Recall {
    key: Digest,
    /// The newest first.
    pieces: Vec<PastPiece>,
}

impl Recall {
    pub fn of(asker: &Asker<'_>, source: &Source<'_>) -> Self {
        let file = source.input.file;
        let path = file.renamed_from.as_ref().unwrap_or(&file.path);
        let key = asker.key(["pieces", path, &source.instructions, &asker.guidance.language]);
        Self { pieces: asker.store.get(&key).unwrap_or_default(), key }
    }

    /// The file's pieces, cut where they were cut before.
    pub fn cut<'a>(
        &self,
        asker: &Asker<'_>,
        source: &'a Source<'a>,
        moved: &Moved,
    ) -> Vec<Piece<'a>> {
        let cuts: Vec<_> = self.pieces.iter().map(|past| &past.cut).collect();
        Piece::all_of(source, moved, asker.room, &cuts)
    }

    /// Leaves to be asked only what is new about a piece.
    pub fn spare(&self, asker: &Asker<'_>, pieces: &mut [Piece<'_>], threshold: Option<f64>) {
        let is_clean =
            |past: &&PastPiece| past.clean_at.zip(threshold).is_some_and(|(then, now)| then <= now);
        let cleared: HashSet<_> =
            self.pieces.iter().filter(is_clean).flat_map(|past| &past.marks).collect();
        for piece in pieces.iter_mut().filter(|_| !self.pieces.is_empty()) {
            let marks = piece.marks();
            let own: HashSet<_> = marks.iter().collect();
            let is_mostly_this = |past: &&PastPiece| {
                let shared = past.marks.iter().filter(|mark| own.contains(mark)).count();
                2 * shared > marks.len().max(past.marks.len())
            };
            let described = self.pieces.iter().filter(|past| past.sentence.is_some());
            piece.past_sentence =
                described.filter(is_mostly_this).find_map(|past| past.sentence.clone());

            let is_new: Vec<bool> = marks.iter().map(|mark| !cleared.contains(mark)).collect();
            let is_mostly_cleared =
                2 * is_new.iter().filter(|&&is_new| is_new).count() < marks.len();
            if is_mostly_cleared && !asker.knows(&piece.subject, GATE) {
                piece.narrow(&is_new, asker.room);
            }
        }
    }

    /// A sentence stays with the piece that it was written for, so it is not handed on from push
    /// to push until nothing of that piece is left.
    pub fn note(&mut self, piece: &Piece<'_>, clean_at: Option<f64>, sentence: Option<&str>) {
        let cut = piece.cut();
        let same = self.pieces.iter().position(|past| past.cut == cut);
        let earlier = same.and_then(|index| self.pieces.remove(index).sentence);
        let own = sentence.filter(|_| piece.past_sentence.is_none()).map(str::to_owned);
        let past = PastPiece { cut, marks: piece.marks(), clean_at, sentence: own.or(earlier) };
        self.pieces.insert(0, past);
        self.pieces.truncate(PIECES_KEPT);
    }

    pub fn save(&self, asker: &Asker<'_>) {
        asker.store.put(&self.key, &self.pieces);
    }
}
