//! One question: from the store if it was asked before, else from the server, with bounded retries.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::Guidance;
use super::prompts::{self, Room};
use super::server::{Failure, Reply, Request, Server};
use crate::cache::Store;
use crate::finding::Digest;

const SENTENCE_TOKENS: u32 = 48;
const JSON_TOKENS: u32 = 160;
/// Added for a second try at an answer that was cut or began with something else.
const SPARE_TOKENS: u32 = 64;
pub const THINKING_TOKENS: u32 = 1024;
/// After this many questions lost in a row, the server is left alone.
const PATIENCE: usize = 4;

/// What several questions are about.
#[derive(Debug, Clone)]
pub struct Subject {
    pub text: String,
    /// Equal for subjects that deserve the same answers.
    pub key: Digest,
}

impl Subject {
    pub fn new(text: String) -> Self {
        Self { key: Digest::of([&text]), text }
    }
}

pub struct Asker<'a> {
    pub server: &'a Server,
    pub guidance: Guidance,
    pub room: Room,
    system: String,
    pub store: &'a Store,
    /// The model thinks aloud although it was asked not to.
    thinks: AtomicBool,
    lost: Mutex<Vec<Failure>>,
}

impl<'a> Asker<'a> {
    pub fn new(server: &'a Server, store: &'a Store) -> Self {
        Self::guided(server, store, Guidance::default())
    }

    pub fn guided(server: &'a Server, store: &'a Store, guidance: Guidance) -> Self {
        let room = Room::in_context(server.config.context);
        let (system, thinks) = (guidance.system(room), AtomicBool::new(false));
        Self { server, guidance, room, system, store, thinks, lost: Mutex::default() }
    }

    pub fn knows(&self, subject: &Subject, question: &str) -> bool {
        self.store.get::<Value>(&self.key([subject.key.as_str(), question])).is_some()
    }

    /// The probability that the answer is yes.
    pub async fn verdict(&self, subject: &Subject, question: &str) -> Result<f64, Failure> {
        let user = prompt(subject, question);
        let request =
            Request { wants_probabilities: true, ..Request::plain(&self.system, &user, 1) };
        self.remembered(subject, question, self.insist(request, Reply::verdict)).await
    }

    /// A sentence that never ends would not on a second try either, so that outcome is stored too.
    pub async fn sentence(&self, subject: &Subject, question: &str) -> Result<String, Failure> {
        let user = prompt(subject, question);
        let request = Request {
            stop: &[". ", ".\n"],
            ..Request::plain(&self.system, &user, SENTENCE_TOKENS)
        };
        let read = |reply: &Reply| match reply.prose() {
            Ok(text) => Ok(Some(prompts::harmless(&text))),
            Err(failure) if reply.shows_thinking() => Err(failure),
            Err(_) => Ok(None),
        };
        self.remembered(subject, question, self.insist(request, read)).await?.ok_or(Failure::Cut)
    }

    /// The named strings of an answer in JSON.
    pub async fn fields<const N: usize>(
        &self,
        subject: &Subject,
        question: &str,
        names: [&str; N],
    ) -> Result<[String; N], Failure> {
        let properties: Map<_, _> =
            names.iter().map(|&name| (name.to_owned(), json!({ "type": "string" }))).collect();
        let schema = json!({
            "type": "object",
            "properties": properties,
            "required": names.as_slice(),
            "additionalProperties": false,
        });
        let user = prompt(subject, question);
        let request =
            Request { schema: Some(&schema), ..Request::plain(&self.system, &user, JSON_TOKENS) };
        let read = |reply: &Reply| {
            Ok(reply.fields(names)?.iter().map(|text| prompts::harmless(text)).collect())
        };
        let texts: Vec<String> =
            self.remembered(subject, question, self.insist(request, read)).await?;
        texts.try_into().map_err(|_| Failure::Unreadable)
    }

    /// For what is stored about this model under these instructions.
    pub fn key<const N: usize>(&self, parts: [&str; N]) -> Digest {
        Digest::of([self.server.model.digest.as_str(), &self.system].into_iter().chain(parts))
    }

    async fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        subject: &Subject,
        question: &str,
        ask: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let key = self.key([subject.key.as_str(), question]);
        if let Some(answer) = self.store.get(&key) {
            return Ok(answer);
        }
        ask.await.inspect(|answer| self.store.put(&key, answer))
    }

    /// An answer that cannot be read gets one more try, with more room.
    async fn insist<T>(
        &self,
        request: Request<'_>,
        read: impl Fn(&Reply) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        match self.send(request).await.and_then(|reply| read(&reply)) {
            Err(Failure::Cut | Failure::Unreadable) => {
                let roomier = Request { max_tokens: request.max_tokens + SPARE_TOKENS, ..request };
                read(&self.send(roomier).await?)
            }
            result => result,
        }
    }

    async fn send(&self, mut request: Request<'_>) -> Result<Reply, Failure> {
        if let Some(failure) = self.lost().get(PATIENCE - 1) {
            return Err(failure.clone());
        }
        if self.thinks.load(Ordering::Relaxed) {
            request.max_tokens += THINKING_TOKENS;
            request.stop = &[];
        }
        let pauses = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(200))
            .with_factor(4.0)
            .with_max_times(2);
        let result = (|| self.server.chat(request)).retry(pauses).when(Failure::may_pass).await;
        match &result {
            Ok(reply) => {
                self.lost().clear();
                self.thinks.fetch_or(reply.shows_thinking(), Ordering::Relaxed);
            }
            Err(failure) if failure.is_the_servers() => {
                tracing::warn!("a question to {} failed: {failure}", self.server.model.name);
                self.lost().push(failure.clone());
            }
            Err(_) => {}
        }
        result
    }

    fn lost(&self) -> MutexGuard<'_, Vec<Failure>> {
        self.lost.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn prompt(subject: &Subject, question: &str) -> String {
    format!("{}\n\n{question}", subject.text)
}
