//! Each pass over a change runs in a child process, so the service stays small, a crash in a grammar
//! costs one job, and a job can be stopped in the middle of anything.
//!
//! A request is one line of JSON on standard input, and each event one line on standard output.

pub(super) mod answer;
mod child;
pub(super) mod errand;
mod excerpts;
mod loaded;
pub(super) mod proposal;
mod work;

use std::collections::BTreeSet;

pub(super) use child::{Worker, fetching, run};
use serde::{Deserialize, Serialize};
use url::Url;
pub use work::work;

use super::logic::{Pass, Watched};
use crate::finding::Message;
use crate::model::Progress;

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Request {
    /// Fetch, and run the checks. The child then waits, in case it is to read the same commits.
    Check {
        subject: Subject,
        source: Source,
        without_model: Option<Message>,
    },
    /// Run the checks and the model on what has been fetched.
    Read(Reading),
    Calibrate,
    FetchDefault {
        repository: i64,
        url: Url,
        branch: String,
    },
    Index {
        repository: i64,
    },
    Errand(errand::Errand),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Subject {
    pub repository: i64,
    #[serde(default)]
    pub title: String,
    pub author: String,
    pub head_branch: String,
    pub base_branch: String,
    pub watched: Watched,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Source {
    pub url: Url,
    pub number: i64,
    pub head: String,
    pub default_branch: String,
    /// Once it is merged, the base branch holds the change and is nothing to compare it with.
    pub merged_from: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Reading {
    pub subject: Subject,
    pub commits: Commits,
    pub only: Option<BTreeSet<String>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Commits {
    pub head: String,
    pub base: String,
    pub default: String,
}

#[derive(Debug, Serialize, Deserialize)]
enum Event<T> {
    Progress(Progress),
    End(Result<T, Fault>),
}

/// The answer to [`Request::Check`]. A reading's is a [`Pass`], and the others have none.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Checks {
    pub pass: Pass,
    pub commits: Commits,
}

#[derive(Debug, Clone, thiserror::Error, Serialize, Deserialize)]
pub(super) enum Fault {
    #[error("{0}")]
    Fetch(String),
    #[error("the forge has not moved the pull request to the head of its branch")]
    Behind,
    /// Even from a new mirror, so trying again will not help.
    #[error("{0}")]
    Unreadable(String),
    #[error("{0}")]
    Model(String),
    #[error("the job's process failed: {0}")]
    Crashed(String),
    #[error("the job's process was killed from outside")]
    Killed,
}

impl Fault {
    /// A kill is not the job's doing, unless it keeps happening: then the job needs too much memory.
    pub fn is_excused(&self, setbacks: u32) -> bool {
        const KILLS_EXCUSED: u32 = 6;
        matches!(self, Self::Killed) && setbacks < KILLS_EXCUSED
    }
}
