use std::cell::OnceCell;

use super::{Known, mask};
use crate::change::{FileChange, Text};
use crate::finding::Side;

/// A changed file as it may be shown: a secret of either version is hidden in both.
pub struct MaskedFile<'a> {
    file: &'a FileChange,
    known: Known<'a>,
    old: OnceCell<Text>,
    new: OnceCell<Text>,
}

impl<'a> MaskedFile<'a> {
    pub fn new(file: &'a FileChange) -> Self {
        let known = Known::in_texts([file.old.as_str(), file.new.as_str()]);
        Self { file, known, old: OnceCell::new(), new: OnceCell::new() }
    }

    pub fn line(&self, side: Side, number: u32) -> String {
        let text = if side == Side::New { &self.new } else { &self.old };
        let text = text.get_or_init(|| Text::new(&mask(self.file.text(side).as_str())));
        self.mask(text.line(number))
    }

    /// For words about the file, which may quote it.
    pub fn mask(&self, words: &str) -> String {
        self.known.mask(words)
    }
}
