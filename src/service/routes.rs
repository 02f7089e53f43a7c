//! `POST /webhook`, `GET /healthz` and `GET /metrics`. None waits for the forge, Git or the model.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use jiff::Timestamp;
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use tracing::warn;

use super::{Failure, ModelCondition, Service, access};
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

#[derive(Clone)]
struct Routes {
    service: Arc<Service>,
    secret: Arc<SecretString>,
}

pub fn router(service: Arc<Service>, secret: SecretString) -> Router {
    Router::new()
        .route("/webhook", post(receive))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
        .layer(DefaultBodyLimit::max(LARGEST_WEBHOOK))
        .with_state(Routes { service, secret: Arc::new(secret) })
}

async fn health(State(Routes { service, .. }): State<Routes>) -> Result<Json<Health>, StatusCode> {
    let metrics = &service.metrics;
    let last_delivery = Timestamp::from_second(metrics.last_delivery.get()).ok();
    Ok(Json(Health {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        deliveries: metrics.deliveries.get(),
        pull_request_deliveries: metrics.pull_request_deliveries.get(),
        bad_signatures: metrics.bad_signatures.get(),
        last_delivery: last_delivery.filter(|time| !time.is_zero()),
        unfinished: service.store.unfinished().map_err(unavailable)?,
    }))
}

async fn metrics(
    State(Routes { service, .. }): State<Routes>,
) -> Result<impl IntoResponse, StatusCode> {
    let Service { metrics, store, model, .. } = &*service;
    metrics.unfinished.set(store.unfinished().map_err(unavailable)?.into());
    metrics.queue.set(store.queue().map_err(unavailable)?.len() as i64);
    let is_up = matches!(*model.borrow(), ModelCondition::Idle | ModelCondition::Reading { .. });
    metrics.model_up.set(is_up.into());
    let format = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    Ok(([(CONTENT_TYPE, format)], metrics.encode().map_err(unavailable)?))
}

fn unavailable<E>(_: E) -> StatusCode {
    StatusCode::SERVICE_UNAVAILABLE
}

/// The forge shows the answer to whoever looks at the webhook's deliveries.
async fn receive(
    State(Routes { service, secret }): State<Routes>,
    headers: HeaderMap,
    body: Bytes,
) -> (StatusCode, &'static str) {
    let header = |name| headers.get(name).map_or(&[][..], HeaderValue::as_bytes);
    if !webhook::is_signed(&body, header(SIGNATURE_HEADER), &secret) {
        let count = service.metrics.bad_signatures.inc() + 1;
        if count.is_power_of_two() {
            warn!(count, "a webhook's signature is wrong; run `proofmark doctor`");
        }
        return (
            StatusCode::UNAUTHORIZED,
            "Wrong signature: the secret must be `webhook_secret`.\n",
        );
    }
    service.metrics.deliveries.inc();
    service
        .metrics
        .pull_request_deliveries
        .inc_by((header(EVENT_HEADER) == b"pull_request").into());
    service.metrics.last_delivery.set(Timestamp::now().as_second());
    let Ok(event) = Event::parse(header(EVENT_HEADER), &body) else {
        return (
            StatusCode::BAD_REQUEST,
            "Not an event: the content type must be application/json.\n",
        );
    };
    match note(&service, event) {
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
        Event::Comment { sender, .. } if service.bot.get().is_some_and(|bot| bot.id == sender) => {
            Ok(())
        }
        Event::Comment { repository, number, .. } => {
            service.store.hear(PullKey { repository, number })
        }
        Event::RepositoryDeleted { repository } => {
            let why = Status::new(StatusState::Success, Message::new("status.no-access"));
            if access::leave(&service.store, repository, &why)? {
                service.hurry.notify_one();
            }
            Ok(())
        }
        Event::DefaultBranchMoved { repository } => {
            service.pushed.send_if_modified(|pushed| pushed.insert(repository));
            Ok(())
        }
        Event::Other => Ok(()),
    }
}
