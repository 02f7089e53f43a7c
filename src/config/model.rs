use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use secrecy::SecretString;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use url::Url;

/// Less leaves no room for a piece between the instructions and the second look.
const SMALLEST_CONTEXT: u32 = 1024;

/// `[model]`
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelConfig {
    pub enabled: bool,
    pub api: ModelApi,
    #[serde(deserialize_with = "web_address")]
    pub url: Url,
    pub name: String,
    pub api_key: Option<SecretString>,
    pub api_key_file: Option<PathBuf>,
    /// Lets code leave this machine: for a server beyond loopback, or an Ollama cloud model.
    pub allow_remote: bool,
    /// How sure the model must be of a comment. Unset, calibration finds it.
    #[serde(deserialize_with = "probability")]
    pub threshold: Option<f64>,
    /// Pieces read in one review, not counting those whose answers are stored.
    pub max_pieces: usize,
    pub concurrency: NonZeroUsize,
    /// For one question.
    pub timeout_seconds: NonZeroU64,
    /// Ollama reloads a model whenever a client asks for other threads or another context size,
    /// so these two are sent only when set.
    pub threads: Option<NonZeroU32>,
    #[serde(deserialize_with = "context_size")]
    pub context: Option<u32>,
    /// Seconds for which Ollama keeps the model in memory; a negative number means for ever.
    #[serde(deserialize_with = "seconds")]
    pub keep_alive: Option<i64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ModelApi {
    Ollama,
    Openai,
}

impl Default for ModelConfig {
    fn default() -> Self {
        Self {
            enabled: true,
            api: ModelApi::Ollama,
            url: Url::parse("http://127.0.0.1:11434").expect("a constant address"),
            name: "qwen2.5-coder:1.5b".to_owned(),
            api_key: None,
            api_key_file: None,
            allow_remote: false,
            threshold: None,
            max_pieces: 24,
            concurrency: NonZeroUsize::MIN,
            timeout_seconds: const { NonZeroU64::new(300).expect("not zero") },
            threads: None,
            context: None,
            keep_alive: None,
        }
    }
}

impl ModelConfig {
    pub fn key(&self) -> anyhow::Result<Option<SecretString>> {
        super::value_or_file(
            "model",
            "api_key",
            self.api_key.as_ref(),
            self.api_key_file.as_deref(),
        )
    }
}

fn web_address<'de, D: Deserializer<'de>>(from: D) -> Result<Url, D::Error> {
    Url::parse(&String::deserialize(from)?)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| D::Error::custom("url must be an address such as http://127.0.0.1:11434"))
}

fn probability<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    match f64::deserialize(from)? {
        value @ 0.0..=1.0 => Ok(Some(value)),
        _ => Err(D::Error::custom("threshold must be between 0 and 1")),
    }
}

fn context_size<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u32>, D::Error> {
    match u32::deserialize(from)? {
        tokens @ SMALLEST_CONTEXT.. => Ok(Some(tokens)),
        _ => Err(D::Error::custom(format!("context must be at least {SMALLEST_CONTEXT} tokens"))),
    }
}

fn seconds<'de, D: Deserializer<'de>>(from: D) -> Result<Option<i64>, D::Error> {
    let time = toml::Value::deserialize(from)?;
    let with_unit = || Some(time.as_str()?.parse::<jiff::SignedDuration>().ok()?.as_secs());
    let seconds = time.as_integer().or_else(with_unit).map(Some);
    seconds.ok_or_else(|| D::Error::custom("keep_alive must be seconds, or a time such as \"30m\""))
}
