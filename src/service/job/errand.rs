//! What a comment needs of the code. It runs in a child, as a review does.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::answer::Question;
use super::proposal::{Site, Wanted};
use super::work::{fetch, fetch_fault};
use super::{Commits, Fault, Request, Source, Subject};
use crate::config::Config;
use crate::config::policy::Policy;
use crate::finding::Message;
use crate::git::Mirror;
use crate::service::{Folders, Service};

#[derive(Debug, Serialize, Deserialize)]
pub enum Errand {
    /// Fetches, and gives the [`Standing`].
    Prepare {
        subject: Subject,
        source: Source,
    },
    /// Gives an `Attempt<String>`, in Markdown.
    Answer(Question),
    /// This and the next give an `Attempt<Proposal>`.
    Apply {
        repository: i64,
        commits: Commits,
        wanted: Vec<Wanted>,
        is_in_thread: bool,
    },
    Fix {
        repository: i64,
        commits: Commits,
        package: String,
    },
}

/// The result, or the sentences that say why there is none.
pub type Attempt<T> = Result<T, Vec<Message>>;

/// What the policy says about comments, as of these commits.
#[derive(Debug, Serialize, Deserialize)]
pub struct Standing {
    pub commits: Commits,
    pub language: String,
    pub maintainers: Vec<String>,
    pub bot_branches: bool,
    pub has_gate: bool,
    pub faults: Vec<Message>,
}

impl Errand {
    pub async fn run<T: DeserializeOwned>(self, service: &Service) -> Result<T, Fault> {
        match self {
            Self::Prepare { subject: Subject { repository, .. }, .. }
            | Self::Apply { repository, .. }
            | Self::Fix { repository, .. } => {
                Ok(super::fetching(service, repository, &Request::Errand(self)).await?.0)
            }
            // It must not keep the mirror from reviews while the model writes.
            Self::Answer(_) => super::run(service, &Request::Errand(self)).await,
        }
    }

    /// The child's end of [`Self::run`].
    pub(super) async fn work(self, config: &Config) -> Result<Value, Fault> {
        let repository = match &self {
            Self::Prepare { subject, .. } => subject.repository,
            Self::Answer(question) => question.repository,
            Self::Apply { repository, .. } | Self::Fix { repository, .. } => *repository,
        };
        let mirror = Mirror::open(Folders::of(config).mirror(repository)).map_err(fetch_fault)?;
        let site = Site { config, mirror: &mirror, repository };
        match self {
            Self::Prepare { subject, source } => {
                let commits = fetch(config, &mirror, &subject, &source)?;
                standing(config, &mirror, commits).map(|it| json!(it))
            }
            Self::Answer(question) => question.answer(config, &mirror).await.map(|it| json!(it)),
            Self::Apply { commits, wanted, is_in_thread, .. } => {
                site.apply(&commits, &wanted, is_in_thread).map(|it| json!(it))
            }
            Self::Fix { commits, package, .. } => site.fix(&commits, &package).map(|it| json!(it)),
        }
        .map_err(fetch_fault)
    }
}

fn standing(config: &Config, mirror: &Mirror, commits: Commits) -> anyhow::Result<Standing> {
    let policy = Policy::load(mirror.repo(), &commits.base, &commits.default, &config.policy)?;
    Ok(Standing {
        commits,
        maintainers: policy.access.maintainers(),
        bot_branches: policy.access.bot_branches,
        has_gate: policy.fail_on.is_some(),
        language: policy.language,
        faults: policy.faults,
    })
}
