//! A progress bar on standard error, drawn only when that is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::finding::Message;
use crate::model::Progress;
use crate::report::Wording;

pub struct Bar<'a> {
    bar: ProgressBar,
    wording: &'a Wording,
}

impl<'a> Bar<'a> {
    pub fn new(wording: &'a Wording) -> Self {
        let style =
            ProgressStyle::with_template("{spinner} {msg} [{bar:30}] {pos}/{len} {elapsed}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
        let bar = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(200));
        Self { bar, wording }
    }

    pub fn show(&self, progress: Progress) {
        let (key, (done, total)) = match progress.calibrating {
            Some(pairs) => ("progress.calibrating", pairs),
            None => ("progress.reading", (progress.pieces_done, progress.pieces)),
        };
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
        self.bar.set_message(self.wording.plain(&Message::new(key)));
    }
}
