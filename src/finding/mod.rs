//! What a check or the model has to say about one line.

mod digest;
mod message;

pub use digest::Digest;
pub use message::{Arg, Message};
use serde::{Deserialize, Serialize};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// Which version of the file a line number counts in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    New,
    Old,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Check,
    Model,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub path: String,
    /// Counted from 1.
    pub line: u32,
    pub side: Side,
    pub source: Source,
    pub rule: String,
    pub severity: Severity,
    /// Its key names a table of the wording with a `title` and a `body`.
    pub message: Message,
    /// The whole line.
    pub quote: String,
    /// The whole line as it should be.
    pub suggestion: Option<String>,
}

impl Finding {
    pub fn fingerprint(&self) -> Digest {
        fingerprint(&self.rule, self.side, &self.quote)
    }
}

/// Stays the same when the line moves or is indented anew, the file is renamed or the message is
/// reworded. Equal lines share it, so count them within a file.
pub fn fingerprint(rule: &str, side: Side, line: &str) -> Digest {
    let side = if side == Side::New { "new" } else { "old" };
    Digest::of([rule, side, &line.split_whitespace().collect::<String>()])
}
