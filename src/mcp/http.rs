//! The route `/mcp`. The bearer token is the caller's own on the forge, and is never kept.

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::{Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::hosted::Hosted;
use super::tools::Tools;
use crate::config::{Config, ForgeConfig};
use crate::forge::{self, Client, Credentials};

const LARGEST_REQUEST: usize = 64 << 10;

pub fn router(config: Arc<Config>) -> Result<Router> {
    let forge = Arc::new(config.required_forge()?.clone());
    let tools = Tools::Hosted(Arc::new(Hosted::new(config)?));
    // Without sessions, no call can ride on another's token. The check of host names guards servers
    // that ask for no token, and would turn away every reverse proxy.
    let settings = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(LARGEST_REQUEST)
        .disable_allowed_hosts();
    let service = StreamableHttpService::new(
        move || Ok(tools.clone()),
        Arc::new(NeverSessionManager::default()),
        settings,
    );
    Ok(Router::new()
        .route_service("/mcp", service)
        .route_layer(from_fn_with_state(forge, authenticate)))
}

async fn authenticate(
    State(forge): State<Arc<ForgeConfig>>,
    mut request: Request,
    next: Next,
) -> Response {
    let refuse = |remedy: &'static str| {
        (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], remedy).into_response()
    };
    let Some(caller) = client(&forge, &request) else {
        return refuse(
            "Send an access token of your own for the forge as `Authorization: Bearer TOKEN`.\n",
        );
    };
    // It needs no scope but `read:repository`, and fails for a token that the forge does not know.
    match caller.api(Method::GET, &["repos", "search"]).query(&[("limit", 1)]).send().await {
        Ok(_) => {
            request.headers_mut().remove(AUTHORIZATION);
            request.extensions_mut().insert(caller);
            next.run(request).await
        }
        Err(forge::Error::Rejected { .. } | forge::Error::Forbidden { .. }) => {
            refuse("The forge rejected the token; make one with the scope `read:repository`.\n")
        }
        Err(error) => {
            tracing::warn!("cannot check a caller's token: {error}");
            (StatusCode::BAD_GATEWAY, "The forge does not answer; try again.\n").into_response()
        }
    }
}

fn client(forge: &ForgeConfig, request: &Request) -> Option<Client> {
    let (scheme, token) = request.headers().get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    let token = Some(token.trim()).filter(|it| {
        scheme.eq_ignore_ascii_case("bearer") && !it.is_empty() && !it.contains(char::is_whitespace)
    })?;
    Client::new(&forge.url, Credentials::Token(token.into()), forge.ca_file.as_deref()).ok()
}
