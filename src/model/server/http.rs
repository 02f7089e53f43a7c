//! The connection to the model server: to that address only, with bounded replies.

use std::time::Duration;

use anyhow::Context;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest::{Client, RequestBuilder, redirect};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::{Host, Url};

use super::{Failure, Refusal, Unavailable};
use crate::config::ModelConfig;
use crate::secrets;

const CONNECT_TIME: Duration = Duration::from_secs(3);
const LISTING_TIME: Duration = Duration::from_secs(10);
const LARGEST_REPLY: usize = 8 << 20;
const LONGEST_DETAIL: usize = 200;

pub struct Http {
    pub client: Client,
    /// Ends with a slash.
    pub base: Url,
    key: Option<SecretString>,
    timeout: Duration,
}

impl Http {
    pub fn new(config: &ModelConfig) -> Result<Self, Refusal> {
        if !config.allow_remote && !is_loopback(&config.url) {
            return Err(Refusal::Remote(config.url.origin().ascii_serialization()));
        }
        Self::build(config).map_err(|error| Refusal::Settings(format!("{error:#}")))
    }

    fn build(config: &ModelConfig) -> anyhow::Result<Self> {
        let key = config.key()?;
        let mut headers = HeaderMap::new();
        if let Some(key) = &key {
            let mut value = HeaderValue::try_from(format!("Bearer {}", key.expose_secret()))
                .context("the API key under [model] must be one line of plain text")?;
            value.set_sensitive(true);
            headers.insert(AUTHORIZATION, value);
        }
        let client = Client::builder()
            .no_proxy()
            .redirect(redirect::Policy::none())
            .default_headers(headers)
            .connect_timeout(CONNECT_TIME)
            .read_timeout(Duration::from_secs(config.timeout_seconds.get()))
            .tls_built_in_root_certs(config.url.scheme() == "https")
            .build()?;
        let mut base = config.url.clone();
        base.set_path(&format!("{}/", config.url.path().trim_end_matches('/')));
        Ok(Self { client, base, key, timeout: Duration::from_secs(config.timeout_seconds.get()) })
    }

    /// The server's list of models.
    pub async fn list<T: DeserializeOwned>(&self, path: &str) -> Result<T, Unavailable> {
        let request = self.client.get(format!("{}{path}", self.base));
        self.send(request, LISTING_TIME).await.map_err(|failure| match failure {
            Failure::Status { status: 401 | 403, .. } => Refusal::KeyRejected.into(),
            Failure::Status { status: 300..=399 | 404 | 405, .. } | Failure::Unreadable => {
                Refusal::Settings(format!(
                    "{} gives no list of models at {path}; correct `url` or `api` under [model]",
                    self.address()
                ))
                .into()
            }
            _ => Unavailable::Unreachable { url: self.address(), cause: failure.to_string() },
        })
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &Value) -> Result<T, Failure> {
        self.send(self.client.post(format!("{}{path}", self.base)).json(body), self.timeout).await
    }

    /// Without any password that the configured address holds.
    pub fn address(&self) -> String {
        self.base.origin().ascii_serialization() + self.base.path().trim_end_matches('/')
    }

    /// For a streamed reply, which may take any time as long as it keeps coming.
    pub async fn post_for_lines(
        &self,
        path: &str,
        body: &Value,
        mut on_line: impl FnMut(&[u8]),
    ) -> Result<(), Failure> {
        let request = self.client.post(format!("{}{path}", self.base)).json(body);
        let mut line = Vec::new();
        let on_bytes = |bytes: &[u8]| {
            for part in bytes.split_inclusive(|&byte| byte == b'\n') {
                line.extend_from_slice(part);
                if part.ends_with(b"\n") {
                    on_line(&std::mem::take(&mut line));
                }
            }
        };
        self.receive(request, self.timeout, on_bytes).await?;
        on_line(&line);
        Ok(())
    }

    async fn send<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
        timeout: Duration,
    ) -> Result<T, Failure> {
        let mut body = Vec::new();
        self.receive(request.timeout(timeout), timeout, |bytes| body.extend_from_slice(bytes))
            .await?;
        serde_json::from_slice(&body).map_err(|_| Failure::Unreadable)
    }

    async fn receive(
        &self,
        request: RequestBuilder,
        timeout: Duration,
        mut on_bytes: impl FnMut(&[u8]),
    ) -> Result<(), Failure> {
        let lost = |error: reqwest::Error| {
            if error.is_timeout() && !error.is_connect() {
                return Failure::Timeout(timeout.as_secs());
            }
            Failure::Connection(anyhow::Error::new(error.without_url()).root_cause().to_string())
        };
        let mut response = request.send().await.map_err(lost)?;
        let (status, mut size, mut complaint) = (response.status(), 0, Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(lost)? {
            size += chunk.len();
            match size {
                LARGEST_REPLY.. => return Err(Failure::Cut),
                _ if status.is_success() => on_bytes(&chunk),
                _ => complaint.extend_from_slice(&chunk),
            }
        }
        if status.is_success() {
            return Ok(());
        }
        let (status, detail) = (status.as_u16(), self.detail(&complaint));
        let overflows = ["context length", "context size"].iter().any(|sign| detail.contains(sign));
        Err(if overflows { Failure::TooLong } else { Failure::Status { status, detail } })
    }

    /// The server's own words, fit for one line of a log.
    pub fn detail(&self, body: &[u8]) -> String {
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        let stated = json["error"].as_str().or(json["error"]["message"].as_str());
        let mut text = stated.map_or_else(|| String::from_utf8_lossy(body).into(), str::to_owned);
        if let Some(key) = &self.key {
            text = text.replace(key.expose_secret(), secrets::MASK);
        }
        let on_one_line = |c: char| if c.is_control() { ' ' } else { c };
        secrets::mask(text.trim()).chars().take(LONGEST_DETAIL).map(on_one_line).collect()
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}
