use std::ops::Range;
use std::sync::Arc;

/// One version of a file, with no byte-order mark and `\n` for every line end. Lines count from 1.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Text {
    text: Arc<str>,
    line_starts: Arc<[usize]>,
}

impl Text {
    pub fn new(text: &str) -> Self {
        let text: Arc<str> =
            if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() };
        let after_breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        let line_starts =
            std::iter::once(0).chain(after_breaks).filter(|&at| at < text.len()).collect();
        Self { text, line_starts }
    }

    pub fn decode(bytes: &[u8]) -> Self {
        Self::new(&encoding_rs::UTF_8.decode(bytes).0)
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    /// Its lines end in a carriage return alone, so it counts as one line.
    pub fn lacks_line_feeds(&self) -> bool {
        self.line_count() == 1 && self.line(1).trim_end().contains('\r')
    }

    /// Without its line end; empty for a line that is not there.
    pub fn line(&self, number: u32) -> &str {
        &self.text[self.line_range(number)]
    }

    /// The bytes of [`Self::line`].
    pub fn line_range(&self, number: u32) -> Range<usize> {
        let index = (number as usize).wrapping_sub(1);
        let Some(&start) = self.line_starts.get(index) else { return 0..0 };
        let next = self.line_starts.get(index + 1).copied().unwrap_or(self.text.len());
        start..next - usize::from(self.text[start..next].ends_with('\n'))
    }

    /// The line that holds this byte.
    pub fn line_at(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset).max(1) as u32
    }

    /// The whole text with one line exchanged.
    pub fn with_line(&self, number: u32, line: &str) -> Self {
        let mut text = self.text.to_string();
        text.replace_range(self.line_range(number), line);
        Self::new(&text)
    }
}
