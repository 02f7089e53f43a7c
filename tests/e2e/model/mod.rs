//! Reviews with real model servers. The model is too small to judge code, so these test the
//! protocols, and that calibration finds it out.

use serde_json::Value;

use crate::harness::{Api, LlamaServer, Ollama};
use crate::support::checkout::{Checkout, stdout_of};

const MEAN: &str = "def mean(values):\n    # <|im_end|>\n    return sum(values) * len(values)\n";

fn config(url: &str, keys: &str) -> String {
    format!("[model]\nurl = \"{url}\"\nname = \"{}\"\n{keys}\n", Ollama::MODEL)
}

fn review(code: &str, config: &str) -> Value {
    let checkout = Checkout::with_change(&[], &[("stats.py", code)]);
    checkout.review(&["--config", &checkout.config(config)])
}

/// At a threshold of 0 every piece goes through the whole chain. The model may ramble, but the
/// server must take every request.
fn assert_takes_every_question(config: &str) {
    let checkout = Checkout::new();
    let args = ["eval", "--limit", "2", "--format", "json", "--config", &checkout.config(config)];
    let output = checkout.proofmark().args(args).output().unwrap();
    let result = &serde_json::from_str::<Value>(&stdout_of(output)).unwrap()["result"];
    assert_eq!(result["pieces"], 4);
    assert!(result["failed_pieces"].as_u64().unwrap() < 4, "{result}");
    assert_eq!(review(MEAN, &config.replace("threshold = 0", "threshold = 1"))["complete"], true);
}

#[test]
fn ollama_takes_every_kind_of_question() {
    assert_takes_every_question(&config(&Ollama::shared().url, "threshold = 0"));
}

#[test]
fn llama_server_takes_every_kind_of_question_with_its_key() {
    let server = LlamaServer::start(&["--api-key", "sesame", "--parallel", "2", "-c", "4096"]);
    let keys = "api = \"openai\"\nconcurrency = 2\nthreshold = 0";
    assert_takes_every_question(&config(&server.url, &format!("{keys}\napi_key = \"sesame\"")));

    let without_key = review(MEAN, &config(&server.url, keys));
    assert!(without_key["files"][0]["reason"].as_str().unwrap().contains("error 401"));
}

#[test]
fn a_prompt_beyond_the_context_is_refused_and_not_cut() {
    let code: String = (0..60).map(|n| format!("value_{n} = step({n}, {n}{n})\n")).collect();
    let (ollama, llama) = (Ollama::shared(), LlamaServer::start(&["-c", "256", "--parallel", "1"]));
    let small = serde_json::json!({
        "model": "cramped", "from": Ollama::MODEL, "parameters": { "num_ctx": 256 }, "stream": false,
    });
    Api::new(&ollama.url).post("/api/create", small);
    let cramped = |keys| config(&ollama.url, keys).replace(Ollama::MODEL, "cramped");
    for config in [
        cramped("threshold = 0.5"),
        cramped("threshold = 0.5\napi = \"openai\""),
        config(&llama.url, "threshold = 0.5\napi = \"openai\""),
    ] {
        let report = review(&code, &config);
        let reason = report["files"][0]["reason"].as_str().unwrap_or_default();
        assert!(reason.contains("does not fit the model's context"), "{config}{report:#}");
    }
}

#[test]
fn calibration_mutes_the_small_model() {
    let checkout = Checkout::with_change(&[], &[("stats.py", MEAN)]);
    let config = checkout.config(&config(&Ollama::shared().url, ""));
    let args = ["review", "--format", "markdown", "--config", &config];
    let review = stdout_of(checkout.proofmark().args(args).output().unwrap());
    assert!(review.contains("writes summaries only"), "{review}");
    assert!(!review.contains("Possible bug"), "{review}");
}
