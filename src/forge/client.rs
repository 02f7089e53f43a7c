use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::{DATE, HeaderValue, LOCATION};
use reqwest::{Certificate, Method, RequestBuilder, Response, StatusCode, redirect};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Error, Result};
use crate::config::ForgeConfig;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A review is stored comment by comment, which takes a busy forge a while.
const TIMEOUT: Duration = Duration::from_secs(120);
/// The most that a forge gives by default.
const PAGE_SIZE: usize = 50;

#[derive(Debug, Clone)]
pub enum Credentials {
    Token(SecretString),
    Password { user: String, password: SecretString },
}

/// Speaks to one forge as one account. Every address is built from the configured one, and neither
/// redirects nor proxies are followed, so the credentials reach no other host.
#[derive(Debug, Clone)]
pub struct Client {
    http: reqwest::Client,
    url: Url,
    credentials: Credentials,
}

impl Client {
    pub fn new(
        url: &Url,
        credentials: Credentials,
        ca_file: Option<&Path>,
    ) -> anyhow::Result<Self> {
        ensure!(
            matches!(url.scheme(), "http" | "https"),
            "the forge's address must begin with http:// or https://"
        );
        ensure!(
            url.username().is_empty() && url.password().is_none(),
            "the forge's address must not hold a user name or password; remove them"
        );
        if let Credentials::Token(token) = &credentials {
            HeaderValue::from_str(token.expose_secret())
                .ok()
                .context("the token holds a line break or control character; copy it again")?;
        }
        let mut http = reqwest::Client::builder()
            .user_agent(concat!("proofmark/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .no_proxy()
            .tls_built_in_root_certs(url.scheme() == "https")
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(TIMEOUT);
        for certificate in ca_file.map(certificates).transpose()?.unwrap_or_default() {
            http = http.add_root_certificate(certificate);
        }
        let http = http.build().context("cannot set up TLS; check `ca_file` under [forge]")?;
        Ok(Self { http, url: url.clone(), credentials })
    }

    /// As the bot.
    pub fn from_config(config: &ForgeConfig) -> anyhow::Result<Self> {
        Self::new(&config.url, Credentials::Token(config.token()?), config.ca_file.as_deref())
    }

    /// An address on the forge, below its sub-path if it has one. Each segment is escaped.
    pub fn address(&self, segments: &[&str]) -> Url {
        let mut url = self.url.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    /// A call to `/api/v1/SEGMENTS`.
    pub fn api(&self, method: Method, segments: &[&str]) -> Call<'_> {
        self.call(method, &[&["api", "v1"], segments].concat())
    }

    /// A call to any path on the forge.
    pub fn call(&self, method: Method, segments: &[&str]) -> Call<'_> {
        let url = self.address(segments);
        let name = format!("{method} {}", url.path());
        let request = self.http.request(method, url);
        let request = match &self.credentials {
            Credentials::Token(token) => request.bearer_auth(token.expose_secret()),
            Credentials::Password { user, password } => {
                request.basic_auth(user, Some(password.expose_secret()))
            }
        };
        Call { client: self, name, request }
    }

    /// Every item of a paged list at `/api/v1/SEGMENTS`.
    pub async fn list<T: DeserializeOwned>(
        &self,
        segments: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        for page in 1.. {
            let paging = [("page", page), ("limit", PAGE_SIZE)];
            let call = self.api(Method::GET, segments).query(query).query(&paging);
            let name = call.name.clone();
            let response = call.send().await?;
            let total: Option<usize> = response
                .headers()
                .get("x-total-count")
                .and_then(|total| total.to_str().ok()?.parse().ok());
            // An empty list may come as `null`.
            let batch: Vec<T> = self.decode::<Option<_>>(name, response).await?.unwrap_or_default();
            let size = batch.len();
            items.extend(batch);
            if size == 0 || total.map_or(size < PAGE_SIZE, |total| items.len() >= total) {
                break;
            }
        }
        Ok(items)
    }

    /// The time by the forge's clock, which is the one that dates its pull requests.
    pub async fn now(&self) -> Result<Timestamp> {
        let call = self.api(Method::GET, &["version"]);
        let name = call.name.clone();
        let response = call.send().await?;
        let date = response.headers().get(DATE).map_or(&[][..], HeaderValue::as_bytes);
        DateTimeParser::new()
            .parse_timestamp(date)
            .map_err(|_| Error::Unreadable { call: name, cause: "it has no date".to_owned() })
    }

    async fn decode<T: DeserializeOwned>(&self, call: String, response: Response) -> Result<T> {
        let body = response.bytes().await.map_err(|error| self.unreachable(error))?;
        serde_json::from_slice(&body)
            .map_err(|error| Error::Unreadable { call, cause: one_line(&error.to_string()) })
    }

    fn unreachable(&self, error: reqwest::Error) -> Error {
        let url = self.url.to_string();
        let cause = anyhow::Error::new(error).root_cause().to_string();
        // The TLS library's error type is not exposed.
        if cause.contains("certificate") {
            Error::Untrusted { url, cause }
        } else {
            Error::Unreachable { url, cause }
        }
    }
}

#[must_use]
pub struct Call<'a> {
    client: &'a Client,
    name: String,
    request: RequestBuilder,
}

impl Call<'_> {
    pub fn query(self, query: &(impl Serialize + ?Sized)) -> Self {
        Self { request: self.request.query(query), ..self }
    }

    pub fn json(self, body: &impl Serialize) -> Self {
        Self { request: self.request.json(body), ..self }
    }

    /// Anything but a 2xx answer is an error.
    pub async fn send(self) -> Result<Response> {
        let response = self.request.send().await.map_err(|error| self.client.unreachable(error))?;
        if response.status().is_success() {
            Ok(response)
        } else {
            Err(refusal(self.name, response).await)
        }
    }

    pub async fn read<T: DeserializeOwned>(self) -> Result<T> {
        let (client, name) = (self.client, self.name.clone());
        client.decode(name, self.send().await?).await
    }
}

async fn refusal(call: String, response: Response) -> Error {
    #[derive(Deserialize)]
    struct Body {
        message: String,
    }
    let status = response.status();
    if status.is_redirection() {
        let location = response.headers().get(LOCATION).and_then(|value| value.to_str().ok());
        return Error::Moved { call, location: one_line(location.unwrap_or_default()) };
    }
    let message = match response.json::<Body>().await {
        Ok(body) => one_line(&body.message),
        Err(_) => "no reason given".to_owned(),
    };
    match status {
        StatusCode::UNAUTHORIZED => Error::Rejected { message },
        StatusCode::FORBIDDEN => Error::Forbidden { call, message },
        StatusCode::NOT_FOUND => Error::NotFound { call },
        StatusCode::TOO_MANY_REQUESTS => Error::Failed { call, status },
        _ if status.is_client_error() => Error::Refused { call, status, message },
        _ => Error::Failed { call, status },
    }
}

/// Short, and without long hex words: some forges repeat a token that they do not know.
fn one_line(text: &str) -> String {
    let is_token = |word: &str| word.chars().filter(char::is_ascii_hexdigit).count() >= 40;
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words = words.filter(|word| !word.is_empty());
    let words: Vec<_> = words.map(|word| if is_token(word) { "…" } else { word }).collect();
    words.join(" ").chars().take(300).collect()
}

fn certificates(file: &Path) -> anyhow::Result<Vec<Certificate>> {
    let pem = std::fs::read(file)
        .with_context(|| format!("cannot read {}; correct `ca_file`", file.display()))?;
    let certificates = Certificate::from_pem_bundle(&pem).unwrap_or_default();
    ensure!(
        !certificates.is_empty(),
        "{} holds no certificate; `ca_file` must be in PEM form",
        file.display()
    );
    Ok(certificates)
}
