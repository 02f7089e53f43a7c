//! Stands between the service and the forge, under the sub-path `/git`, and breaks calls on demand.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use tokio::task::JoinHandle;

use crate::harness::{free_port, runtime};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// The forge never sees the call.
    Status(u16),
    /// The forge does the work, and the connection breaks.
    LostReply,
    /// The forge does the work, and no answer ever comes.
    Silence,
}

/// Gets a call as `METHOD /path`.
type Rule = Box<dyn FnMut(&str) -> Option<Fault> + Send>;

struct Shared {
    forge: String,
    client: reqwest::Client,
    rule: Mutex<Rule>,
    calls: Mutex<Vec<String>>,
}

pub struct Proxy {
    pub url: String,
    shared: Arc<Shared>,
    server: JoinHandle<()>,
}

impl Proxy {
    pub fn start(forge: &str) -> Self {
        let client = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false);
        let client = client.redirect(reqwest::redirect::Policy::none()).pool_max_idle_per_host(0);
        let shared = Arc::new(Shared {
            forge: forge.to_owned(),
            client: client.build().unwrap(),
            rule: Mutex::new(Box::new(|_| None)),
            calls: Mutex::default(),
        });
        let routes = Router::new().fallback(relay).layer(DefaultBodyLimit::disable());
        let routes = routes.with_state(shared.clone());
        let address = format!("127.0.0.1:{}", free_port());
        let listener = runtime().block_on(tokio::net::TcpListener::bind(&address)).unwrap();
        let server = runtime().spawn(async { axum::serve(listener, routes).await.unwrap() });
        Self { url: format!("http://{address}/git/"), shared, server }
    }

    pub fn set(&self, rule: impl FnMut(&str) -> Option<Fault> + Send + 'static) {
        *self.shared.rule.lock().unwrap() = Box::new(rule);
    }

    /// Every call that starts and ends like this, until further notice.
    pub fn break_calls(&self, method: &'static str, ending: &'static str, fault: Fault) {
        self.set(move |call| (call.starts_with(method) && call.ends_with(ending)).then_some(fault));
    }

    pub fn heal(&self) {
        self.set(|_| None);
    }

    pub fn calls(&self) -> Vec<String> {
        self.shared.calls.lock().unwrap().clone()
    }

    pub fn count(&self, method: &str, ending: &str) -> usize {
        self.calls()
            .iter()
            .filter(|call| call.starts_with(method) && call.ends_with(ending))
            .count()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn relay(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    mut headers: HeaderMap,
    body: Bytes,
) -> Response {
    let Some(path) = uri.path().strip_prefix("/git") else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let call = format!("{method} {path}");
    let fault = shared.rule.lock().unwrap()(&call);
    shared.calls.lock().unwrap().push(call);
    if let Some(Fault::Status(status)) = fault {
        return StatusCode::from_u16(status).unwrap().into_response();
    }
    headers.remove(header::HOST);
    headers.remove(header::TRANSFER_ENCODING);
    let url = format!("{}{path}?{}", shared.forge, uri.query().unwrap_or_default());
    let request = shared.client.request(method, url).headers(headers).body(body);
    // In a task of its own, so that the forge goes on when the service is killed.
    let relayed = tokio::spawn(async {
        let reply = request.send().await?;
        Ok::<_, reqwest::Error>((reply.status(), reply.headers().clone(), reply.bytes().await?))
    });
    match (relayed.await.unwrap(), fault) {
        (_, Some(Fault::Silence)) => std::future::pending().await,
        (_, Some(Fault::LostReply)) => {
            let broken = futures_util::stream::iter([Err::<Bytes, _>("lost")]);
            Body::from_stream(broken).into_response()
        }
        (Ok((status, mut headers, body)), _) => {
            headers.remove(header::TRANSFER_ENCODING);
            (status, headers, body).into_response()
        }
        (Err(_), _) => StatusCode::BAD_GATEWAY.into_response(),
    }
}
