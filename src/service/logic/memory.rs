//! What has been reviewed and said on one pull request.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::marks::{self, CommentMark, ReviewMark};
use super::pass::{Checkpoint, Watched};
use crate::finding::{Digest, Message, Severity, Source};
use crate::forge::{PostedComment, PostedReview, StatusState};
use crate::store::Status;

/// 64 bits of a digest: many of them must fit into a review's hidden mark.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Print(String);

impl Print {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&Digest> for Print {
    fn from(digest: &Digest) -> Self {
        Self(digest.as_str().chars().take(16).collect())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub(super) review: Option<LastReview>,
    pub(super) edits: Edits,
    /// Each of those edits together with its path. Marks do not hold them.
    pub(super) placed: BTreeSet<Print>,
    pub(super) said: Vec<Said>,
    pub(super) fail_on: Option<Severity>,
    pub(super) checked: Option<Checkpoint>,
    /// The last job left the change unread, which must not open the gate.
    pub is_paused: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct LastReview {
    pub id: i64,
    pub link: String,
}

/// The change as the last job saw it, by the digests of its files' edits.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Edits {
    /// Of them all. It holds even where a mark had no room for the lists.
    pub whole: Print,
    pub read: Vec<Print>,
    /// Files of which something should have been read and was not.
    pub with_gap: Vec<Print>,
}

/// What a finding is known by.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Identity {
    /// Counts the pull request's findings.
    pub id: usize,
    pub rule: String,
    pub source: Source,
    pub severity: Severity,
    pub print: Print,
    pub context: Print,
    pub line: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Said {
    pub identity: Identity,
    /// Empty where a mark is all that is left of a listed finding.
    pub path: String,
    /// Marks do not hold it.
    pub quote: Option<String>,
    /// It has a comment, not just a line in a summary.
    pub is_inline: bool,
    pub state: State,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum State {
    Open,
    /// Somebody resolved, ignored or deleted the comment.
    Resolved,
    Fixed,
    /// Never posted: a rule that came with an upgrade found it on a line reviewed before.
    Withheld,
}

impl State {
    fn of(mark: &CommentMark, comment: &PostedComment) -> Self {
        match comment.resolver {
            _ if mark.fixed => Self::Fixed,
            None if !mark.ignored => Self::Open,
            _ => Self::Resolved,
        }
    }
}

impl Memory {
    /// Takes in what the forge shows: reviews that the database has lost, and resolved comments.
    /// `reviews` and `comments` are all of the bot's own.
    pub fn recall(&mut self, reviews: &[PostedReview], comments: &[PostedComment]) {
        let mut inline: HashMap<usize, (CommentMark, &PostedComment)> = comments
            .iter()
            .filter_map(|comment| Some((marks::read::<CommentMark>(&comment.body)?.1, comment)))
            .map(|(mark, comment)| (mark.identity.id, (mark, comment)))
            .collect();
        for said in self.said.iter_mut().filter(|said| said.is_inline) {
            let comment = inline.remove(&said.identity.id);
            if said.state != State::Fixed {
                said.state = comment.map_or(State::Resolved, |(mark, it)| State::of(&mark, it));
            }
        }
        self.said.extend(inline.into_values().map(|(mark, comment)| {
            let (path, state) = (comment.path.clone(), State::of(&mark, comment));
            Said { identity: mark.identity, path, quote: None, is_inline: true, state }
        }));
        let known = self.review.as_ref().map(|review| review.id);
        for review in reviews.iter().filter(|review| Some(review.id) > known) {
            if let Some((_, mark)) = marks::read(&review.body) {
                self.absorb(mark);
                self.posted(review);
            }
        }
        self.said.sort_by_key(|said| said.identity.id);
    }

    fn absorb(&mut self, mark: ReviewMark) {
        self.edits = mark.edits;
        self.said.extend(mark.listed.into_iter().map(|identity| Said {
            identity,
            path: String::new(),
            quote: None,
            is_inline: false,
            state: State::Open,
        }));
        for said in self.said.iter_mut().filter(|said| mark.fixed.contains(&said.identity.id)) {
            said.state = State::Fixed;
        }
    }

    pub fn posted(&mut self, review: &PostedReview) {
        self.review = Some(LastReview { id: review.id, link: review.html_url.clone() });
    }

    pub fn watched(&self) -> Watched {
        let live = || self.said.iter().filter(|said| said.state != State::Fixed);
        Watched {
            rules: live().map(|said| said.identity.rule.clone()).collect(),
            prints: live().map(|said| said.identity.print.clone()).collect(),
            checked: self.checked.clone(),
        }
    }

    pub(super) fn open(&self) -> impl Iterator<Item = &Said> {
        self.said.iter().filter(|said| said.state == State::Open)
    }

    /// The policy's gate holds the pull request.
    pub fn is_failing(&self) -> bool {
        self.fail_on.is_some_and(|least| {
            self.is_paused || self.open().any(|said| said.identity.severity >= least)
        })
    }

    /// How many comments there are, `new` of them from the job that ends, and what went unread.
    pub fn tally(&self, new: usize) -> Message {
        Message::new("status.done")
            .number("new", new)
            .number("open", self.open().count())
            .number("said", self.said.iter().filter(|said| said.state != State::Withheld).count())
            .number("unread", self.edits.with_gap.len())
            .number("files", self.edits.read.len() + self.edits.with_gap.len())
    }

    pub fn status(&self, text: Message) -> Status {
        let (state, text) = match self.is_failing() {
            // While it is paused, only resuming helps.
            true if self.is_paused => (StatusState::Failure, text),
            true => (StatusState::Failure, Message::new("status.gated").message("done", text)),
            false => (StatusState::Success, text),
        };
        Status { state, text, link: self.review.as_ref().map(|review| review.link.clone()) }
    }
}
