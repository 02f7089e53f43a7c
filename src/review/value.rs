use serde::{Deserialize, Serialize};

use crate::finding::{Digest, Finding, Message};

/// All that was learnt about one change. Secrets are already masked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub overview: Message,
    /// One row for every changed file.
    pub files: Vec<FileRow>,
    /// Most severe first.
    pub findings: Vec<Finding>,
    pub model: ModelUse,
    /// Whatever else the reader must know, a sentence each.
    pub notes: Vec<Message>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileRow {
    pub path: String,
    pub renamed_from: Option<String>,
    /// Equal for equal edits, unless only one is skipped: see [`crate::change::FileChange::digest`].
    pub digest: Digest,
    pub status: FileStatus,
    /// Why the status is not `Reviewed`.
    pub reason: Option<Message>,
    pub summary: Option<Message>,
    pub checks: ChecksUse,
    /// Pieces that a model should read; none in a manifest or a skipped file.
    pub pieces: usize,
    pub pieces_read: usize,
    /// Something that should have been read was not.
    pub has_gap: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileStatus {
    Reviewed,
    Partial,
    ChecksOnly,
    Skipped,
}

/// Whether the checks that need a syntax tree read a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChecksUse {
    NotSource,
    Ran,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ModelUse {
    /// Nobody asked for a model.
    Off,
    Unavailable {
        why: Message,
    },
    Used {
        name: String,
    },
}

impl Review {
    pub fn is_complete(&self) -> bool {
        !self.files.iter().any(|file| file.has_gap)
    }
}
