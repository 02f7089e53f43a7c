//! Ollama's own API. `ollama-rs` drops digests, probabilities and `truncate`, so it only pulls.

use std::collections::HashMap;

use anyhow::{Result, anyhow, bail, ensure};
use futures_util::StreamExt;
use ollama_rs::Ollama;
use ollama_rs::error::OllamaError;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Failure, Http, Model, OnText, Refusal, Reply, Request, Server, Token, Turn, Unavailable,
    ask_for_probabilities,
};
use crate::config::{ModelApi, ModelConfig};
use crate::finding::Digest;

#[derive(Deserialize)]
struct Tags {
    models: Vec<Tag>,
}

#[derive(Deserialize)]
struct Tag {
    name: String,
    digest: String,
    remote_host: Option<String>,
}

#[derive(Deserialize)]
struct Chat {
    message: Turn,
    done: bool,
    done_reason: Option<String>,
    logprobs: Option<Vec<Token>>,
    prompt_eval_count: Option<u64>,
    eval_count: Option<u64>,
}

pub async fn find(http: &Http, config: &ModelConfig) -> Result<Model, Unavailable> {
    let name = &config.name;
    refuse_cloud_name(config)?;
    let tags: Tags = http.list("api/tags").await?;
    let spellings = [name.clone(), format!("{name}:latest")];
    let is_it = |tag: &&Tag| spellings.iter().any(|name| name.eq_ignore_ascii_case(&tag.name));
    let tag = tags.models.iter().find(is_it).ok_or_else(|| Unavailable::Missing {
        name: name.clone(),
        remedy: format!("run `ollama pull {name}`"),
    })?;
    if !config.allow_remote && tag.remote_host.as_ref().is_some_and(|host| !host.is_empty()) {
        return Err(cloud(config).into());
    }
    Ok(Model { name: name.clone(), digest: Digest::of([&tag.digest]) })
}

pub fn refuse_cloud_name(config: &ModelConfig) -> Result<(), Refusal> {
    let name = config.name.to_ascii_lowercase();
    let tag = name.rsplit_once(':').map_or("", |(_, tag)| tag);
    let is_cloud = tag == "cloud" || tag.ends_with("-cloud");
    if is_cloud && !config.allow_remote { Err(cloud(config)) } else { Ok(()) }
}

fn cloud(config: &ModelConfig) -> Refusal {
    Refusal::Remote(format!("the cloud model {}", config.name))
}

pub async fn chat(server: &Server, request: Request<'_>) -> Result<Reply, Failure> {
    let chat: Chat = server.http.post("api/chat", &body(server, request)).await?;
    server.count(chat.prompt_eval_count, chat.eval_count);
    if !chat.done {
        return Err(Failure::Cut);
    }
    Ok(chat.message.into_reply(chat.done_reason.as_deref(), chat.logprobs))
}

pub async fn stream(
    server: &Server,
    request: Request<'_>,
    on_text: OnText<'_>,
) -> Result<bool, Failure> {
    let (mut body, mut hit_limit) = (body(server, request), None);
    body["stream"] = json!(true);
    let on_line = |line: &[u8]| {
        let Ok(chat) = serde_json::from_slice::<Chat>(line) else { return };
        server.count(chat.prompt_eval_count, chat.eval_count);
        let part = chat.message.into_reply(chat.done_reason.as_deref(), None);
        on_text(&part.text);
        hit_limit = chat.done.then_some(part.hit_limit);
    };
    server.http.post_for_lines("api/chat", &body, on_line).await?;
    hit_limit.ok_or(Failure::Cut)
}

fn body(server: &Server, request: Request<'_>) -> Value {
    let mut body = server.body(request);
    // Left to itself, Ollama answers 200 after dropping the start of a long prompt.
    body["truncate"] = json!(false);
    body["shift"] = json!(false);
    body["think"] = json!(false);
    // Any repeat penalty garbles quoted code.
    body["options"] =
        json!({ "num_predict": request.max_tokens, "temperature": 0, "repeat_penalty": 1 });
    if !request.stop.is_empty() {
        body["options"]["stop"] = json!(request.stop);
    }
    if let Some(threads) = server.config.threads {
        body["options"]["num_thread"] = json!(threads);
    }
    if let Some(context) = server.config.context {
        body["options"]["num_ctx"] = json!(context);
    }
    if let Some(keep_alive) = &server.config.keep_alive {
        body["keep_alive"] = json!(keep_alive);
    }
    if let Some(schema) = request.schema {
        body["format"] = schema.clone();
    }
    if request.wants_probabilities {
        ask_for_probabilities(&mut body);
    }
    body
}

/// Has Ollama download the configured model. The percentage never falls.
pub async fn pull(config: &ModelConfig, mut on_percent: impl FnMut(u8)) -> Result<()> {
    let name = &config.name;
    ensure!(
        config.api == ModelApi::Ollama,
        "only Ollama can download a model; load {name} into the model server"
    );
    refuse_cloud_name(config)?;
    let http = Http::new(config)?;
    let failed = |error| {
        let cause = match error {
            OllamaError::ReqwestError(_) => format!("no answer from {}", http.address()),
            OllamaError::InternalError(error) => http.detail(error.message.as_bytes()),
            other => http.detail(other.to_string().as_bytes()),
        };
        anyhow!("Ollama could not download {name} ({cause}); check the name and Ollama's network")
    };
    let ollama = Ollama::builder().url(http.base.clone()).reqwest_client(http.client.clone());
    let mut steps = ollama.build().pull_model_stream(name.clone(), false).await.map_err(failed)?;
    let mut layers = HashMap::new();
    let mut shown = None;
    while let Some(step) = steps.next().await {
        let step = step.map_err(failed)?;
        if step.message == "success" {
            return Ok(());
        }
        let (Some(layer), Some(size)) = (step.digest, step.total) else { continue };
        layers.insert(layer, (step.completed.unwrap_or(0) as f64, size as f64));
        let (done, all) = layers.values().fold((0.0, 0.0), |sum, l| (sum.0 + l.0, sum.1 + l.1));
        let percent = (100.0 * done / all).min(100.0) as u8;
        if shown < Some(percent) {
            shown = Some(percent);
            on_percent(percent);
        }
    }
    bail!("Ollama stopped downloading {name}; run `ollama pull {name}` to go on")
}
