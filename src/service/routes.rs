//! `POST /webhook` and `GET /healthz`. Neither waits for the forge, Git or the model.

use std::sync::{Arc, Mutex, PoisonError};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use jiff::Timestamp;
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use tracing::warn;

use super::{Failure, Service, access};
use crate::finding::Message;
use crate::forge::StatusState;
use crate::forge::webhook::{self, EVENT_HEADER, Event, PullAction, SIGNATURE_HEADER};
use crate::store::{self, Interest, PullKey, Status};

/// A pull request's event has about 15 KB, plus its description.
const LARGEST_WEBHOOK: usize = 4 << 20;

/// The answer of `/healthz`. It counts from the service's start and names no repository.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Health {
    pub version: String,
    /// Webhooks with a good signature, of whatever event.
    pub deliveries: u64,
    pub pull_request_deliveries: u64,
    pub bad_signatures: u64,
    pub last_delivery: Option<Timestamp>,
    /// Pull requests for which something is still to be done.
    pub unfinished: u32,
}

struct Routes {
    service: Arc<Service>,
    secret: SecretString,
    health: Mutex<Health>,
}

pub fn router(service: Arc<Service>, secret: SecretString) -> Router {
    let health = Health { version: env!("CARGO_PKG_VERSION").to_owned(), ..Health::default() };
    Router::new()
        .route("/webhook", post(receive))
        .route("/healthz", get(report_health))
        .layer(DefaultBodyLimit::max(LARGEST_WEBHOOK))
        .with_state(Arc::new(Routes { service, secret, health: Mutex::new(health) }))
}

async fn report_health(State(routes): State<Arc<Routes>>) -> Result<Json<Health>, StatusCode> {
    let unfinished =
        routes.service.store.unfinished().map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?;
    Ok(Json(Health { unfinished, ..routes.count(|health| health.clone()) }))
}

/// The forge shows the answer to whoever looks at the webhook's deliveries.
async fn receive(
    State(routes): State<Arc<Routes>>,
    headers: HeaderMap,
    body: Bytes,
) -> (StatusCode, &'static str) {
    let header = |name| headers.get(name).map_or(&[][..], HeaderValue::as_bytes);
    if !webhook::is_signed(&body, header(SIGNATURE_HEADER), &routes.secret) {
        let count = routes.count(|health| {
            health.bad_signatures += 1;
            health.bad_signatures
        });
        if count.is_power_of_two() {
            warn!(count, "a webhook's signature is wrong; run `proofmark doctor`");
        }
        return (
            StatusCode::UNAUTHORIZED,
            "Wrong signature: the secret must be `webhook_secret`.\n",
        );
    }
    routes.count(|health| {
        health.deliveries += 1;
        health.pull_request_deliveries += u64::from(header(EVENT_HEADER) == b"pull_request");
        health.last_delivery = Some(Timestamp::now());
    });
    let Ok(event) = Event::parse(header(EVENT_HEADER), &body) else {
        return (
            StatusCode::BAD_REQUEST,
            "Not an event: the content type must be application/json.\n",
        );
    };
    match note(&routes.service, event) {
        Ok(()) => (StatusCode::ACCEPTED, "Noted.\n"),
        Err(error) => {
            warn!("a webhook is left to the next catch-up: {}", Failure::from(error));
            (StatusCode::SERVICE_UNAVAILABLE, "Not stored. The next catch-up will find it.\n")
        }
    }
}

fn note(service: &Service, event: Event) -> store::Result<()> {
    match event {
        Event::Pull { repository, number, action } => {
            let interest = match action {
                PullAction::Moved => Interest::Follow,
                PullAction::Touched => Interest::LookIfFollowed,
                PullAction::ReviewRequested { reviewer } => match service.bot.get() {
                    Some(bot) if bot.id != reviewer => return Ok(()),
                    _ => Interest::Look,
                },
            };
            service.store.note(PullKey { repository, number }, interest)
        }
        Event::RepositoryDeleted { repository } => {
            let why = Status::new(StatusState::Success, Message::new("status.no-access"));
            if access::leave(&service.store, repository, &why)? {
                service.hurry.notify_one();
            }
            Ok(())
        }
        Event::Other => Ok(()),
    }
}

impl Routes {
    fn count<T>(&self, change: impl FnOnce(&mut Health) -> T) -> T {
        change(&mut self.health.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
