//! One request and one reply, whichever kind of server gives it.

mod error;
mod http;
mod ollama;
mod openai;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

pub use error::{Failure, Refusal, Unavailable};
use http::Http;
pub use ollama::pull;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::config::{ModelApi, ModelConfig};
use crate::finding::Digest;

/// The most that Ollama gives.
const ALTERNATIVES: u8 = 20;

pub struct Server {
    http: Http,
    pub config: ModelConfig,
    pub model: Model,
    /// An OpenAI-compatible server that turns down what is optional in that API.
    is_basic: AtomicBool,
    prompt_tokens: AtomicU64,
    answer_tokens: AtomicU64,
}

/// As the server reports them, so prompt tokens that it had cached count too.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub prompt: u64,
    pub answer: u64,
}

pub struct Model {
    pub name: String,
    /// Changes when the weights do, as far as the server lets us know.
    pub digest: Digest,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub system: &'a str,
    pub user: &'a str,
    pub max_tokens: u32,
    pub stop: &'a [&'a str],
    pub schema: Option<&'a Value>,
    pub wants_probabilities: bool,
}

impl<'a> Request<'a> {
    pub fn plain(system: &'a str, user: &'a str, max_tokens: u32) -> Self {
        Self { system, user, max_tokens, stop: &[], schema: None, wants_probabilities: false }
    }
}

pub type OnText<'a> = &'a mut (dyn FnMut(&str) + Send);

pub struct Reply {
    pub text: String,
    /// The server kept reasoning apart from `text`.
    pub has_reasoning: bool,
    pub hit_limit: bool,
    /// Empty if the server gives no probabilities.
    pub tokens: Vec<Token>,
}

#[derive(Deserialize)]
pub struct Token {
    pub token: String,
    pub logprob: Option<f64>,
    #[serde(default)]
    pub top_logprobs: Option<Vec<Token>>,
}

impl Server {
    pub async fn connect(config: &ModelConfig) -> Result<Self, Unavailable> {
        let http = Http::new(config)?;
        let model = match config.api {
            ModelApi::Ollama => ollama::find(&http, config).await?,
            ModelApi::Openai => openai::find(&http, config).await?,
        };
        Ok(Self {
            http,
            config: config.clone(),
            model,
            is_basic: AtomicBool::default(),
            prompt_tokens: AtomicU64::default(),
            answer_tokens: AtomicU64::default(),
        })
    }

    pub async fn chat(&self, request: Request<'_>) -> Result<Reply, Failure> {
        match self.config.api {
            ModelApi::Ollama => ollama::chat(self, request).await,
            ModelApi::Openai => openai::chat(self, request).await,
        }
    }

    /// Gives whether the answer hit its limit.
    pub async fn stream(&self, request: Request<'_>, on_text: OnText<'_>) -> Result<bool, Failure> {
        match self.config.api {
            ModelApi::Ollama => ollama::stream(self, request, on_text).await,
            ModelApi::Openai => openai::stream(self, request, on_text).await,
        }
    }

    pub fn tokens(&self) -> Tokens {
        let [prompt, answer] =
            [&self.prompt_tokens, &self.answer_tokens].map(|sum| sum.load(Ordering::Relaxed));
        Tokens { prompt, answer }
    }

    fn count(&self, prompt: Option<u64>, answer: Option<u64>) {
        self.prompt_tokens.fetch_add(prompt.unwrap_or(0), Ordering::Relaxed);
        self.answer_tokens.fetch_add(answer.unwrap_or(0), Ordering::Relaxed);
    }

    /// What both kinds of request have in common.
    fn body(&self, request: Request<'_>) -> Value {
        json!({
            "model": self.model.name,
            "stream": false,
            "messages": [
                { "role": "system", "content": request.system },
                { "role": "user", "content": request.user },
            ],
        })
    }
}

fn ask_for_probabilities(body: &mut Value) {
    body["logprobs"] = json!(true);
    body["top_logprobs"] = json!(ALTERNATIVES);
}

/// The assistant's turn. Servers differ in where they put reasoning.
#[derive(Deserialize)]
struct Turn {
    content: Option<String>,
    thinking: Option<String>,
    reasoning: Option<String>,
    reasoning_content: Option<String>,
}

impl Turn {
    fn into_reply(self, reason: Option<&str>, tokens: Option<Vec<Token>>) -> Reply {
        let reasoning = [self.thinking, self.reasoning, self.reasoning_content];
        Reply {
            text: self.content.unwrap_or_default(),
            has_reasoning: reasoning.iter().flatten().any(|text| !text.is_empty()),
            hit_limit: reason == Some("length"),
            tokens: tokens.unwrap_or_default(),
        }
    }
}
