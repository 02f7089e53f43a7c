use reqwest::StatusCode;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each reads as one line of cause and remedy. `call` is a method and a path.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot reach the forge at {url} ({cause}); check that it runs at that address")]
    Unreachable { url: String, cause: String },
    #[error(
        "cannot trust the forge at {url} ({cause}); for a private certificate authority, set \
         `ca_file` under [forge]"
    )]
    Untrusted { url: String, cause: String },
    #[error("the forge rejected the token or password ({message}); correct it, or make a new one")]
    Rejected { message: String },
    #[error("the forge forbids {call} ({message}); check the account's access and token scopes")]
    Forbidden { call: String, message: String },
    #[error("the forge found nothing at {call}; check the address and the account's access")]
    NotFound { call: String },
    #[error("the forge redirects {call} to {location}; use the address that it has now")]
    Moved { call: String, location: String },
    #[error("the forge refused {call} with status {status} ({message})")]
    Refused { call: String, status: StatusCode, message: String },
    #[error("the forge failed at {call} with status {status}; see its log")]
    Failed { call: String, status: StatusCode },
    #[error(
        "the answer to {call} is not Gitea's or Forgejo's ({cause}); check the forge's address"
    )]
    Unreadable { call: String, cause: String },
}

impl Error {
    /// `None` if no answer came that could be read.
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Rejected { .. } => Some(401),
            Self::Forbidden { .. } => Some(403),
            Self::NotFound { .. } => Some(404),
            Self::Refused { status, .. } | Self::Failed { status, .. } => Some(status.as_u16()),
            _ => None,
        }
    }

    /// The forge understood and said no, so asking again will not help.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Forbidden { .. } | Self::NotFound { .. } | Self::Refused { .. })
    }
}

/// Turns "not found" into `None`.
pub(super) fn found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::NotFound { .. }) => Ok(None),
        other => other.map(Some),
    }
}
