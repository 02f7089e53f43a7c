//! A model server that gives exact answers and faults, as Ollama and in the OpenAI form.
//!
//! Left alone it finds no bug and describes everything as [`SENTENCE`].

use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};

pub const NAME: &str = "scripted:1b";
pub const SENTENCE: &str = "Reworks how the values are handled.";
pub const OVERVIEW: &str = "Reworks the handling of values throughout.";
/// Reported for every question.
pub const PROMPT_TOKENS: u64 = 100;
pub const ANSWER_TOKENS: u64 = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Question {
    /// Is there a bug in this piece?
    Gate,
    Locate,
    SecondLook,
    Fix,
    Translate,
    Sentence,
    Overview,
    /// Streamed free text.
    Open,
}

#[derive(Debug, Clone)]
pub struct Call {
    /// Counted from 1.
    pub number: usize,
    pub question: Question,
    pub prompt: String,
    pub body: Value,
    pub authorization: Option<String>,
}

#[derive(Debug, Clone)]
pub enum Answer {
    Text(String),
    /// A verdict, with the probability of "Yes".
    Yes(f64),
    /// Stopped by the token limit.
    Cut(String),
    /// Status 200 with `done: false`.
    Unfinished,
    Status(u16, String),
    Redirect(String),
    /// The whole body, whatever it is.
    Raw(String),
    Never,
}

impl Answer {
    pub fn text(text: &str) -> Self {
        Self::Text(text.to_owned())
    }

    pub fn error(status: u16) -> Self {
        Self::Status(status, "scripted fault".to_owned())
    }

    pub fn bug(line: &str, problem: &str) -> Self {
        Self::Text(json!({ "line": line, "problem": problem }).to_string())
    }
}

type Rule = Box<dyn Fn(&Call) -> Option<Answer> + Send>;

struct Script {
    rules: Vec<Rule>,
    calls: Vec<Call>,
    /// This model's row in Ollama's list.
    listing: Value,
    is_installed: bool,
    is_down: bool,
    pulls: usize,
    pull_error: Option<String>,
}

struct Shared {
    script: Mutex<Script>,
    is_held: watch::Sender<bool>,
}

pub struct ScriptedModel {
    pub url: String,
    shared: Arc<Shared>,
    _stop: oneshot::Sender<()>,
}

impl ScriptedModel {
    pub fn start() -> Self {
        let script = Script {
            rules: Vec::new(),
            calls: Vec::new(),
            listing: json!({ "name": NAME, "digest": "first" }),
            is_installed: true,
            is_down: false,
            pulls: 0,
            pull_error: None,
        };
        let shared =
            Arc::new(Shared { script: Mutex::new(script), is_held: watch::Sender::new(false) });
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let routes = Router::new().fallback(respond).with_state(shared.clone());
        let (stop, stopped) = oneshot::channel();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        std::thread::spawn(move || {
            runtime.block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).unwrap();
                tokio::spawn(axum::serve(listener, routes).into_future());
                stopped.await.ok();
            });
        });
        Self { url, shared, _stop: stop }
    }

    /// The `[model]` table, with a threshold so that nothing is calibrated. More keys may follow.
    pub fn config(&self) -> String {
        format!("{}threshold = 0.5\n", self.uncalibrated_config())
    }

    pub fn uncalibrated_config(&self) -> String {
        format!("[model]\nurl = \"{}\"\nname = \"{NAME}\"\n", self.url)
    }

    /// The newest rule that has an answer wins.
    pub fn script(&self, rule: impl Fn(&Call) -> Option<Answer> + Send + 'static) {
        self.state().rules.push(Box::new(rule));
    }

    pub fn answer(&self, question: Question, answer: Answer) {
        self.script(move |call| (call.question == question).then(|| answer.clone()));
    }

    pub fn on_call(&self, number: usize, answer: Answer) {
        self.script(move |call| (call.number == number).then(|| answer.clone()));
    }

    /// Reports this line, given without its indentation, in any piece that shows it.
    pub fn finds(&self, line: &str, problem: &str) {
        let (line, bug) = (line.to_owned(), Answer::bug(line, problem));
        self.script(move |call| match call.question {
            _ if !call.prompt.contains(&line) => None,
            Question::Gate | Question::SecondLook => Some(Answer::Yes(0.9)),
            Question::Locate => Some(bug.clone()),
            _ => None,
        });
    }

    pub fn proposes(&self, fixed: &str) {
        self.answer(Question::Fix, Answer::Text(json!({ "fixed": fixed }).to_string()));
    }

    /// Every question so far, held ones included.
    pub fn calls(&self) -> Vec<Call> {
        self.state().calls.clone()
    }

    pub fn prompts(&self, question: Question) -> Vec<String> {
        let calls = self.calls().into_iter().filter(|call| call.question == question);
        calls.map(|call| call.prompt).collect()
    }

    /// Answers wait, and a download stays at 43%, until [`Self::release`].
    pub fn hold(&self) {
        self.shared.is_held.send_replace(true);
    }

    pub fn release(&self) {
        self.shared.is_held.send_replace(false);
    }

    /// While down, everything is answered with 503, which counts as unreachable.
    pub fn set_down(&self, is_down: bool) {
        self.state().is_down = is_down;
    }

    /// The model is missing until it is pulled.
    pub fn uninstall(&self) {
        self.state().is_installed = false;
    }

    pub fn fail_pulls(&self, error: Option<&str>) {
        self.state().pull_error = error.map(str::to_owned);
    }

    pub fn pulls(&self) -> usize {
        self.state().pulls
    }

    pub fn list_with(&self, field: &str, value: &str) {
        self.state().listing[field] = json!(value);
    }

    fn state(&self) -> MutexGuard<'_, Script> {
        self.shared.state()
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap()
    }

    async fn released(&self) {
        self.is_held.subscribe().wait_for(|is_held| !is_held).await.unwrap();
    }

    fn record(&self, headers: &HeaderMap, body: Value) -> Answer {
        let mut script = self.state();
        let prompt = body["messages"][1]["content"].as_str().unwrap().to_owned();
        let call = Call {
            number: script.calls.len() + 1,
            question: if body["stream"] == true { Question::Open } else { question_in(&prompt) },
            authorization: headers.get("authorization").map(|key| key.to_str().unwrap().to_owned()),
            prompt,
            body,
        };
        let scripted = script.rules.iter().rev().find_map(|rule| rule(&call));
        let answer = scripted.unwrap_or_else(|| match call.question {
            Question::Gate | Question::SecondLook => Answer::Yes(0.01),
            Question::Locate => Answer::bug("", ""),
            Question::Fix => Answer::text(r#"{"fixed": ""}"#),
            Question::Translate => Answer::text(r#"{"claim": ""}"#),
            Question::Sentence | Question::Open => Answer::text(SENTENCE),
            Question::Overview => Answer::text(OVERVIEW),
        });
        script.calls.push(call);
        answer
    }
}

fn question_in(prompt: &str) -> Question {
    let openings = [
        ("Is there a bug", Question::Gate),
        ("Which added line", Question::Locate),
        ("Is the claim true", Question::SecondLook),
        ("Correct that one line", Question::Fix),
        ("Translate", Question::Translate),
        ("Describe", Question::Sentence),
        ("Sum up", Question::Overview),
    ];
    let last_line = prompt.lines().last().unwrap();
    openings.iter().find(|(opening, _)| last_line.starts_with(opening)).expect(last_line).1
}

async fn respond(
    State(shared): State<Arc<Shared>>,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    if shared.state().is_down {
        return StatusCode::SERVICE_UNAVAILABLE.into_response();
    }
    let models = {
        let script = shared.state();
        Vec::from_iter(script.is_installed.then(|| script.listing.clone()))
    };
    match uri.path() {
        "/api/tags" => Json(json!({ "models": models })).into_response(),
        "/v1/models" => {
            let data: Vec<_> = models.iter().map(|model| json!({ "id": model["name"] })).collect();
            Json(json!({ "data": data })).into_response()
        }
        "/api/pull" => pull(shared),
        path @ ("/api/chat" | "/v1/chat/completions") => {
            let body: Value = serde_json::from_str(&body).unwrap();
            let is_streamed = body["stream"] == true;
            let answer = shared.record(&headers, body);
            shared.released().await;
            reply(answer, path == "/api/chat", is_streamed).await
        }
        _ => StatusCode::NOT_FOUND.into_response(),
    }
}

fn pull(shared: Arc<Shared>) -> Response {
    shared.state().pulls += 1;
    let layer =
        |done| json!({ "status": "pulling", "digest": "a", "total": 100, "completed": done });
    let start = stream::iter([json!({ "status": "pulling manifest" }), layer(0), layer(43)]);
    let end = stream::once(async move {
        shared.released().await;
        let mut script = shared.state();
        script.is_installed = script.pull_error.is_none();
        stream::iter(match &script.pull_error {
            Some(error) => vec![json!({ "error": error })],
            None => vec![layer(100), json!({ "status": "success" })],
        })
    });
    let lines = start.chain(end.flatten()).map(|step| Ok::<_, Infallible>(format!("{step}\n")));
    Body::from_stream(lines).into_response()
}

async fn reply(answer: Answer, as_ollama: bool, is_streamed: bool) -> Response {
    let (text, reason, tokens) = match answer {
        Answer::Text(text) => (text, Some("stop"), Value::Null),
        Answer::Cut(text) => (text, Some("length"), Value::Null),
        Answer::Unfinished => ("aaaa".to_owned(), None, Value::Null),
        Answer::Yes(yes) => {
            let word = if yes >= 0.5 { "Yes" } else { "No" };
            let token = |word, p: f64| json!({ "token": word, "logprob": p.ln() });
            let mut first = token(word, yes.max(1.0 - yes));
            first["top_logprobs"] = json!([token("Yes", yes), token("No", 1.0 - yes)]);
            (word.to_owned(), Some("length"), json!([first]))
        }
        Answer::Status(status, error) => {
            let status = StatusCode::from_u16(status).unwrap();
            return (status, Json(json!({ "error": error }))).into_response();
        }
        Answer::Redirect(to) => return axum::response::Redirect::temporary(&to).into_response(),
        Answer::Raw(body) => return body.into_response(),
        Answer::Never => std::future::pending().await,
    };
    let part = |text: &str, reason: Option<&str>| {
        let message = json!({ "role": "assistant", "content": text });
        if as_ollama {
            let done = reason.is_some();
            return json!({ "message": message, "done": done, "done_reason": reason, "logprobs": tokens });
        }
        let (field, logprobs) =
            (if is_streamed { "delta" } else { "message" }, json!({ "content": tokens }));
        json!({ "choices": [{ field: message, "finish_reason": reason, "logprobs": logprobs }] })
    };
    if !is_streamed {
        let mut whole = part(&text, reason);
        whole["prompt_eval_count"] = json!(PROMPT_TOKENS);
        whole["eval_count"] = json!(ANSWER_TOKENS);
        whole["usage"] =
            json!({ "prompt_tokens": PROMPT_TOKENS, "completion_tokens": ANSWER_TOKENS });
        return Json(whole).into_response();
    }
    let letters = text.chars().map(|letter| part(&letter.to_string(), None));
    let line = |part| if as_ollama { format!("{part}\n") } else { format!("data: {part}\n\n") };
    letters.chain([part("", reason)]).map(line).collect::<String>().into_response()
}
