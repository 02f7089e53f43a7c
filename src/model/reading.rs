//! What goes into a reading and what comes out.

use serde::{Deserialize, Serialize};

use crate::change::FileChange;
use crate::finding::{Finding, Message};
use crate::syntax::Parsed;

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub file: &'a FileChange,
    pub parsed: Option<&'a Parsed>,
    /// What the checks found, which the model need not repeat.
    pub known: &'a [Finding],
    /// The team's words for this path; may be empty.
    pub instructions: &'a str,
    pub callees: Option<Callees<'a>>,
}

/// For the path and number of an added line, the definitions of the functions that it calls.
pub type Callees<'a> = &'a (dyn Fn(&str, u32) -> Vec<String> + Sync);

#[derive(Debug, Clone, Default)]
pub struct Reading {
    pub overview: Option<String>,
    /// In the order of the inputs.
    pub files: Vec<FileReading>,
    pub notes: Vec<Message>,
    /// The model has not earned comments, so it read one piece a file, for the sentence.
    pub summaries_only: bool,
    /// The path and line of each comment.
    pub(super) surest_first: Vec<(String, u32)>,
}

impl Reading {
    /// Sorts the model's comments, the surest first.
    pub fn rank(&self, finding: &Finding) -> Option<usize> {
        let is_it = |(path, line): &(String, u32)| *path == finding.path && *line == finding.line;
        self.surest_first.iter().position(is_it)
    }
}

#[derive(Debug, Clone, Default)]
pub struct FileReading {
    pub pieces: usize,
    pub pieces_read: usize,
    /// Why a piece was not read, unless the budget was the only reason.
    pub failure: Option<Message>,
    pub summary: Option<String>,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub files_done: usize,
    pub files: usize,
    pub pieces_done: usize,
    pub pieces: usize,
    /// Pairs done and pairs in all, while the model is being calibrated.
    pub calibrating: Option<(usize, usize)>,
}

pub type OnProgress<'a> = &'a (dyn Fn(Progress) + Sync);
