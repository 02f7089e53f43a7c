//! The OpenAI chat API, as llama-server and vLLM serve it.

use std::sync::atomic::Ordering;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Failure, Http, Model, OnText, Reply, Request, Server, Token, Turn, Unavailable,
    ask_for_probabilities, ollama,
};
use crate::config::ModelConfig;
use crate::finding::Digest;
use crate::model::prose;

const NAMES_SHOWN: usize = 5;
/// A lower count of prompt tokens is a placeholder, not the size of a context.
const SMALLEST_CONTEXT: u64 = 128;

#[derive(Deserialize)]
struct Listing {
    data: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    id: String,
    owned_by: Option<String>,
    /// llama-server's sizes of the weights.
    #[serde(default)]
    meta: Value,
    /// Where vLLM loaded them from.
    #[serde(default)]
    root: Value,
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
    #[serde(default)]
    usage: Value,
}

#[derive(Deserialize)]
struct Choice {
    #[serde(alias = "delta")]
    message: Turn,
    finish_reason: Option<String>,
    logprobs: Option<Probabilities>,
}

#[derive(Deserialize)]
struct Probabilities {
    content: Option<Vec<Token>>,
}

/// The address may be written with or without its version.
fn route(http: &Http, name: &str) -> String {
    if http.base.path().ends_with("/v1/") { name.to_owned() } else { format!("v1/{name}") }
}

pub async fn find(http: &Http, config: &ModelConfig) -> Result<Model, Unavailable> {
    ollama::refuse_cloud_name(config)?;
    let models = http.list::<Listing>(&route(http, "models")).await?.data;
    let spellings = [config.name.clone(), format!("{}:latest", config.name)];
    let listed = match models.as_slice() {
        // llama-server answers with its one model, whatever name is asked for.
        [only] if only.owned_by.as_deref() == Some("llamacpp") => Some(only),
        _ => models.iter().find(|model| spellings.contains(&model.id)),
    };
    let listed = listed.ok_or_else(|| {
        let names: Vec<_> = models.iter().take(NAMES_SHOWN).map(|model| &model.id).collect();
        Unavailable::Missing {
            name: config.name.clone(),
            remedy: format!("load it, or set `name` under [model] to one of {names:?}"),
        }
    })?;
    let weights = json!([listed.root, listed.meta["n_params"], listed.meta["size"]]).to_string();
    let name = if spellings.contains(&listed.id) { &config.name } else { &listed.id };
    Ok(Model { name: name.clone(), digest: Digest::of([&listed.id, &weights]) })
}

pub async fn chat(server: &Server, request: Request<'_>) -> Result<Reply, Failure> {
    let basic = basic_body(server, request);
    if !server.is_basic.load(Ordering::Relaxed) {
        match complete(server, &with_options(basic.clone(), request)).await {
            Err(Failure::Status { status: 400 | 422, .. }) => {}
            result => return result,
        }
    }
    let reply = complete(server, &basic).await?;
    server.is_basic.store(true, Ordering::Relaxed);
    Ok(reply)
}

pub async fn stream(
    server: &Server,
    request: Request<'_>,
    on_text: OnText<'_>,
) -> Result<bool, Failure> {
    let (mut body, mut hit_limit) = (basic_body(server, request), None);
    body["stream"] = json!(true);
    let on_line = |line: &[u8]| {
        let event = line.strip_prefix(b"data:").map(serde_json::from_slice::<Completion>);
        for choice in event.into_iter().flatten().flat_map(|event| event.choices) {
            let part = choice.message.into_reply(choice.finish_reason.as_deref(), None);
            on_text(&part.text);
            hit_limit = choice.finish_reason.map(|_| part.hit_limit).or(hit_limit);
        }
    };
    server.http.post_for_lines(&route(&server.http, "chat/completions"), &body, on_line).await?;
    hit_limit.ok_or(Failure::Cut)
}

fn basic_body(server: &Server, request: Request<'_>) -> Value {
    let mut body = server.body(request);
    body["max_tokens"] = json!(request.max_tokens);
    body["temperature"] = json!(0);
    if !request.stop.is_empty() {
        body["stop"] = json!(request.stop);
    }
    body
}

fn with_options(mut body: Value, request: Request<'_>) -> Value {
    body["chat_template_kwargs"] = json!({ "enable_thinking": false });
    if let Some(schema) = request.schema {
        let form = json!({ "name": "answer", "strict": true, "schema": schema });
        body["response_format"] = json!({ "type": "json_schema", "json_schema": form });
    }
    if request.wants_probabilities {
        ask_for_probabilities(&mut body);
    }
    body
}

async fn complete(server: &Server, body: &Value) -> Result<Reply, Failure> {
    let path = route(&server.http, "chat/completions");
    let completion: Completion = server.http.post(&path, body).await?;
    // This API has no way to forbid cutting a prompt, and Ollama's form of it does so silently.
    // No tokenizer needs fewer tokens than there are words.
    let texts = body["messages"].as_array().into_iter().flatten();
    let words = texts.filter_map(|turn| turn["content"].as_str()).flat_map(prose::words).count();
    let read = completion.usage["prompt_tokens"].as_u64();
    server.count(read, completion.usage["completion_tokens"].as_u64());
    if read.is_some_and(|tokens| (SMALLEST_CONTEXT..words as u64).contains(&tokens)) {
        return Err(Failure::TooLong);
    }
    let choice = completion.choices.into_iter().next().ok_or(Failure::Unreadable)?;
    let reason = choice.finish_reason.ok_or(Failure::Cut)?;
    Ok(choice.message.into_reply(Some(&reason), choice.logprobs.and_then(|all| all.content)))
}
