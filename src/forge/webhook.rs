//! What the forge sends. An event is only a hint where to look: it can be late, repeated or out of
//! order, so nothing but numbers is taken from it.

use hmac::{Hmac, KeyInit, Mac};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use sha2::Sha256;

/// Forgejo sends these too.
pub const EVENT_HEADER: &str = "x-gitea-event";
pub const SIGNATURE_HEADER: &str = "x-gitea-signature";

/// The forge's default marks of a draft.
const DRAFT_PREFIXES: [&str; 2] = ["WIP:", "[WIP]"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Pull {
        repository: i64,
        number: i64,
        action: PullAction,
    },
    /// A comment or a review that may speak to the bot.
    Comment {
        repository: i64,
        number: i64,
        sender: i64,
    },
    RepositoryDeleted {
        repository: i64,
    },
    DefaultBranchMoved {
        repository: i64,
    },
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PullAction {
    /// Opened, reopened, pushed to, given another base, or no longer a draft.
    Moved,
    ReviewRequested {
        reviewer: i64,
    },
    /// Closed, merged or retitled.
    Touched,
}

pub fn is_signed(body: &[u8], signature: &[u8], secret: &SecretString) -> bool {
    let mac = Hmac::<Sha256>::new_from_slice(secret.expose_secret().as_bytes());
    let (Ok(mac), Ok(signature)) = (mac, hex::decode(signature)) else { return false };
    mac.chain_update(body).verify_slice(&signature).is_ok()
}

impl Event {
    pub fn parse(kind: &[u8], body: &[u8]) -> serde_json::Result<Self> {
        Ok(match kind {
            b"pull_request" => {
                let payload: PullPayload = serde_json::from_slice(body)?;
                payload.action().map_or(Self::Other, |action| Self::Pull {
                    repository: payload.repository.id,
                    number: payload.pull_request.number,
                    action,
                })
            }
            b"push" => match serde_json::from_slice(body)? {
                PushPayload { reference, repository: PushedRepository { id, default_branch } }
                    if reference.strip_prefix("refs/heads/") == Some(&default_branch) =>
                {
                    Self::DefaultBranchMoved { repository: id }
                }
                _ => Self::Other,
            },
            b"issue_comment" => match serde_json::from_slice(body)? {
                CommentPayload { is_pull: true, repository, issue, comment, sender }
                    if comment.body.contains('@') =>
                {
                    Self::Comment {
                        repository: repository.id,
                        number: issue.number,
                        sender: sender.id,
                    }
                }
                _ => Self::Other,
            },
            // A review's event does not hold its comments.
            b"pull_request_comment" | b"pull_request_approved" | b"pull_request_rejected" => {
                let ReviewPayload { repository, pull_request, sender } =
                    serde_json::from_slice(body)?;
                Self::Comment {
                    repository: repository.id,
                    number: pull_request.number,
                    sender: sender.id,
                }
            }
            b"repository" => match serde_json::from_slice(body)? {
                RepositoryPayload { action, repository } if action == "deleted" => {
                    Self::RepositoryDeleted { repository: repository.id }
                }
                _ => Self::Other,
            },
            _ => Self::Other,
        })
    }
}

#[derive(Deserialize)]
struct PushPayload {
    #[serde(rename = "ref")]
    reference: String,
    repository: PushedRepository,
}

#[derive(Deserialize)]
struct PushedRepository {
    id: i64,
    default_branch: String,
}

#[derive(Deserialize)]
struct RepositoryPayload {
    action: String,
    repository: Identified,
}

#[derive(Deserialize)]
struct CommentPayload {
    is_pull: bool,
    repository: Identified,
    issue: Numbered,
    comment: Written,
    sender: Identified,
}

#[derive(Deserialize)]
struct Written {
    body: String,
}

#[derive(Deserialize)]
struct ReviewPayload {
    repository: Identified,
    pull_request: Numbered,
    sender: Identified,
}

#[derive(Deserialize)]
struct PullPayload {
    action: String,
    repository: Identified,
    pull_request: Numbered,
    requested_reviewer: Option<Identified>,
    changes: Option<Changes>,
}

#[derive(Deserialize)]
struct Identified {
    id: i64,
}

#[derive(Deserialize)]
struct Numbered {
    number: i64,
}

#[derive(Deserialize)]
struct Changes {
    title: Option<Former>,
    #[serde(rename = "ref")]
    base: Option<Former>,
}

#[derive(Deserialize)]
struct Former {
    from: String,
}

impl PullPayload {
    fn action(&self) -> Option<PullAction> {
        match (self.action.as_str(), &self.changes) {
            ("opened" | "reopened" | "synchronized", _) => Some(PullAction::Moved),
            ("edited", Some(Changes { base: Some(_), .. })) => Some(PullAction::Moved),
            ("edited", Some(Changes { title: Some(title), .. })) => {
                let title = title.from.to_uppercase();
                let was_draft = DRAFT_PREFIXES.iter().any(|prefix| title.starts_with(prefix));
                Some(if was_draft { PullAction::Moved } else { PullAction::Touched })
            }
            ("closed", _) => Some(PullAction::Touched),
            ("review_requested", _) => {
                let reviewer = self.requested_reviewer.as_ref()?.id;
                Some(PullAction::ReviewRequested { reviewer })
            }
            _ => None,
        }
    }
}
