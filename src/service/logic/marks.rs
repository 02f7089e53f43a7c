//! Hidden marks: the last line of all that the bot posts says what it is. They show whether a review
//! arrived whose reply was lost, and stand in for the database if that is lost.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::memory::{Edits, Identity};

const OPEN: &str = "\n\n<!-- proofmark ";
const CLOSE: &str = " -->";

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct CommentMark {
    #[serde(flatten)]
    pub identity: Identity,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fixed: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ignored: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ReviewMark {
    pub run: String,
    pub edits: Edits,
    /// Findings that have no comment to carry their mark.
    pub listed: Vec<Identity>,
    pub fixed: Vec<usize>,
}

impl ReviewMark {
    /// Gives up what costs least to lose first. `false` once nothing is left to give up.
    pub fn shrink(&mut self) -> bool {
        fn halve<T>(list: &mut Vec<T>) -> bool {
            let had_any = !list.is_empty();
            list.truncate(list.len() / 2);
            had_any
        }
        halve(&mut self.edits.read)
            || halve(&mut self.edits.with_gap)
            || halve(&mut self.fixed)
            || halve(&mut self.listed)
    }
}

pub(super) fn append(text: &str, mark: &impl Serialize) -> String {
    let json = serde_json::to_string(mark).unwrap_or_default();
    format!("{text}{OPEN}{}{CLOSE}", json.replace('<', "\\u003c").replace('>', "\\u003e"))
}

/// The text and its mark. Only the very end counts: quoted code can imitate a mark anywhere else.
pub(super) fn read<T: DeserializeOwned>(body: &str) -> Option<(&str, T)> {
    let (text, json) = body.trim_end().strip_suffix(CLOSE)?.rsplit_once(OPEN.trim_start())?;
    Some((text.trim_end(), serde_json::from_str(json).ok()?))
}

/// The run of the job that wrote this review.
pub fn run_of(body: &str) -> Option<String> {
    read(body).map(|(_, mark): (_, ReviewMark)| mark.run)
}
