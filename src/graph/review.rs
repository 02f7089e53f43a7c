//! What a review learns from the code around a change.

use super::sides::{Siblings, Surroundings, Trees, compare};
use super::{broken, drift};
use crate::change::{Change, FileChange};
use crate::checks::Rule;
use crate::finding::{Finding, Message, Side, Source};

const PLACES_SHOWN: usize = 5;

#[derive(Debug, Default)]
pub struct Seen {
    pub findings: Vec<Finding>,
    /// What was not checked, and what has no changed line to sit on.
    pub notes: Vec<Message>,
    /// Something that should have been read was not; a note says what.
    pub has_gap: bool,
}

/// Runs `broken-caller` and `cross-repo-drift`, if `is_enabled`. It never fails: trouble becomes a note.
pub fn review(
    change: &Change,
    trees: Trees<'_>,
    around: &Surroundings<'_>,
    siblings: Siblings<'_>,
    is_enabled: &dyn Fn(&str) -> bool,
) -> Seen {
    let [callers, drift] = [super::BROKEN_CALLER.id, super::CROSS_REPO_DRIFT.id].map(is_enabled);
    if !callers && !drift {
        return Seen::default();
    }
    let compared = compare(change, trees, around, |sides| {
        (callers.then(|| broken::check(sides)), drift.then(|| drift::shifts(sides)))
    });
    match compared {
        Ok(None) => Seen::default(),
        Ok(Some(((seen, shifts), aftermath))) => {
            let mut seen = seen.unwrap_or_default();
            drift::check(&shifts.unwrap_or_default(), change, siblings, around.defaults, &mut seen);
            if aftermath.is_spent {
                seen.gap(Message::new("graph.cold"));
            }
            if !aftermath.unread.is_empty() {
                seen.gap(with_places(Message::new("graph.unread"), aftermath.unread));
            }
            seen
        }
        Err(error) => {
            let mut seen = Seen::default();
            seen.gap(Message::new("graph.failed").text("why", format!("{error:#}")));
            seen
        }
    }
}

impl Seen {
    pub(super) fn gap(&mut self, note: Message) {
        self.notes.push(note);
        self.has_gap = true;
    }

    pub(super) fn add(
        &mut self,
        rule: &Rule,
        file: &FileChange,
        (side, line): (Side, u32),
        message: Message,
    ) {
        self.findings.push(Finding {
            path: file.path.clone(),
            line,
            side,
            source: Source::Check,
            rule: rule.id.to_owned(),
            severity: rule.severity,
            message,
            quote: file.text(side).line(line).to_owned(),
            suggestion: None,
        });
    }
}

/// Code outside the change is pointed to, never quoted: its readers may have no access to it.
pub(super) fn with_places(message: Message, places: impl IntoIterator<Item = String>) -> Message {
    let places: Vec<_> = places.into_iter().collect();
    let message = message
        .number("count", places.len())
        .number("more", places.len().saturating_sub(PLACES_SHOWN));
    message.codes("places", places.into_iter().take(PLACES_SHOWN))
}
