//! Where what people tell the bot meets what it has said.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::marks::{self, CommentMark};
use super::memory::State;
use super::{Memory, Print};
use crate::finding::Source;
use crate::store::Remark;

/// What was decided in comments, for one pass.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Steering {
    pub is_paused: bool,
    /// Indices of the findings that a maintainer has declined for the same code.
    pub declined: BTreeSet<usize>,
}

/// A comment of the bot's that states a finding.
pub struct Stated<'a> {
    pub finding: u32,
    /// Of the line as it was then.
    pub print: Print,
    pub is_fixed: bool,
    pub text: &'a str,
}

#[derive(Serialize, Deserialize)]
struct ReplyMark {
    answers: i64,
}

impl Memory {
    /// Its lines are those of this commit.
    pub fn has_seen(&self, head: &str) -> bool {
        self.checked.as_ref().is_some_and(|checked| checked.head == head)
    }

    pub fn remarks(&self) -> Vec<Remark> {
        let posted = self.said.iter().filter(|said| said.state != State::Withheld);
        posted
            .map(|said| Remark {
                finding: said.identity.id as u32,
                rule: said.identity.rule.clone(),
                print: said.identity.print.as_str().to_owned(),
                context: said.identity.context.as_str().to_owned(),
                path: said.path.clone(),
                line: said.identity.line,
                is_by_check: said.identity.source == Source::Check,
                is_inline: said.is_inline,
                is_open: said.state == State::Open,
                is_fixed: said.state == State::Fixed,
            })
            .collect()
    }
}

pub fn stated(body: &str) -> Option<Stated<'_>> {
    let (text, CommentMark { identity, fixed, .. }) = marks::read(body)?;
    Some(Stated { finding: identity.id as u32, print: identity.print, is_fixed: fixed, text })
}

/// The comment's new body, unless it says so already. From then on it counts as resolved.
pub fn marked_ignored(body: &str, note: &str) -> Option<String> {
    let (text, mark): (_, CommentMark) = marks::read(body)?;
    let text = format!("{text}\n\n> {note}");
    (!mark.ignored).then(|| marks::append(&text, &CommentMark { ignored: true, ..mark }))
}

pub fn marked_reply(text: &str, comment: i64) -> String {
    marks::append(text, &ReplyMark { answers: comment })
}

/// The text of one of the bot's replies, and the comment that it answers.
pub fn read_reply(body: &str) -> Option<(&str, i64)> {
    marks::read(body).map(|(text, ReplyMark { answers })| (text, answers))
}
