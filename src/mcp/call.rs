//! The tools' arguments. Their comments are what a client's model reads.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const USUAL_LIMIT: usize = 30;
const HIGHEST_LIMIT: usize = 500;

#[derive(Debug, Serialize, Deserialize)]
pub enum Call {
    Repositories,
    Search(Lookup),
    Definition(Lookup),
    Callers(Lookup),
    Callees(Lookup),
    Surface(Area),
    Architecture(Area),
    Ask(Question),
    Review(Revisions),
    Audit(Whole),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Lookup {
    /// A name such as `load_orders` or `OrderStore.find`.
    pub name: String,
    /// Look only in this repository. Leave it out to look in all.
    pub repository: Option<String>,
    /// The most results to give (default 30).
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Area {
    /// May be left out if there is only one.
    pub repository: Option<String>,
    /// Only this file, or what lies below this folder.
    pub path: Option<String>,
    /// The most entries of each list to give (default 200).
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    /// In plain words. Identifiers from the code help.
    pub question: String,
    /// Look only in this repository. Leave it out to look in all.
    pub repository: Option<String>,
    /// Also have the configured model write an answer, which can take minutes (default false).
    #[serde(default)]
    pub use_model: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Revisions {
    /// May be left out if there is only one.
    pub repository: Option<String>,
    /// The branch or commit that the change is for (default: the default branch).
    pub base: Option<String>,
    /// The change's last commit (default: the work tree with its uncommitted edits). On a server, a
    /// commit that the bot has fetched, or `refs/pull/N/head`.
    pub head: Option<String>,
    /// Also have the configured model read the change, which can take minutes (default false).
    #[serde(default)]
    pub use_model: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Whole {
    /// May be left out if there is only one.
    pub repository: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Pull {
    /// `OWNER/REPO` on the forge.
    pub repository: String,
    /// The pull request's number.
    pub number: i64,
}

impl Call {
    /// The only repository that it needs, if it names one.
    pub fn repository(&self) -> Option<&str> {
        match self {
            // What a function calls may lie in any of them.
            Self::Repositories | Self::Callees(_) => None,
            Self::Search(it) | Self::Definition(it) | Self::Callers(it) => it.repository.as_deref(),
            Self::Surface(it) | Self::Architecture(it) => it.repository.as_deref(),
            Self::Ask(it) => it.repository.as_deref(),
            Self::Review(it) => it.repository.as_deref(),
            Self::Audit(it) => it.repository.as_deref(),
        }
    }
}

impl Lookup {
    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(USUAL_LIMIT).clamp(1, HIGHEST_LIMIT)
    }
}

impl Area {
    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(200).clamp(1, 4 * HIGHEST_LIMIT)
    }
}
