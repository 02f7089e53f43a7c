use serde::{Deserialize, Serialize};

use crate::finding::Message;

/// Why no question can be asked. `Display` is for the operator and names the remedy.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    #[error("no model server answers at {url} ({cause}); start it, or correct `url` under [model]")]
    Unreachable { url: String, cause: String },
    #[error("the model server has no model named {name}; {remedy}")]
    Missing { name: String, remedy: String },
    /// Waiting will not help.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error(
        "{0} is not on this machine; to send code there, set `allow_remote = true` under [model]"
    )]
    Remote(String),
    #[error("the model server rejected the API key; set `api_key` or `api_key_file` under [model]")]
    KeyRejected,
    #[error("{0}")]
    Settings(String),
}

impl Unavailable {
    /// For a review, whose readers are not to learn addresses or paths.
    pub fn message(&self) -> Message {
        match self {
            Self::Unreachable { .. } => Message::new("model.unavailable.unreachable"),
            Self::Missing { name, .. } => {
                Message::new("model.unavailable.missing").code("name", name)
            }
            Self::Refused(Refusal::Remote(_)) => Message::new("model.unavailable.remote"),
            Self::Refused(Refusal::KeyRejected) => Message::new("model.unavailable.key"),
            Self::Refused(Refusal::Settings(_)) => Message::new("model.unavailable.settings"),
        }
    }
}

/// Why one question got no usable answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum Failure {
    #[error("{0}")]
    Connection(String),
    #[error("no answer within {0} s")]
    Timeout(u64),
    #[error("HTTP {status}: {detail}")]
    Status { status: u16, detail: String },
    #[error("the prompt does not fit the model's context")]
    TooLong,
    #[error("the answer was cut off")]
    Cut,
    #[error("the answer was not in the form asked for")]
    Unreadable,
}

impl Failure {
    /// The fault lies with the server, so the next question will probably meet it too.
    pub fn is_the_servers(&self) -> bool {
        matches!(self, Self::Connection(_) | Self::Timeout(_) | Self::Status { .. })
    }

    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Connection(_) | Self::Status { status: 408 | 429 | 500.., .. })
    }

    pub fn message(&self) -> Message {
        match self {
            Self::Connection(_) => Message::new("model.failure.connection"),
            Self::Timeout(seconds) => {
                Message::new("model.failure.timeout").number("seconds", *seconds as usize)
            }
            Self::Status { status, .. } => {
                Message::new("model.failure.status").number("status", usize::from(*status))
            }
            Self::TooLong => Message::new("model.failure.too-long"),
            Self::Cut => Message::new("model.failure.cut"),
            Self::Unreadable => Message::new("model.failure.unreadable"),
        }
    }
}
