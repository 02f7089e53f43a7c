//! The index in the service, on a real forge.

mod mcp;
#[path = "../../cli/graph/mcp_client.rs"]
mod mcp_client;
mod siblings;
mod transport;

use serde_json::json;

use crate::harness::{Ollama, Repo, wait_until};
use crate::service::rig::Rig;
use crate::support::checkout::{Checkout, stdout_of};

/// Switches it on, and pushes so that the service hears of it.
fn take_on(rig: &Rig, repo: &Repo) {
    rig.hook(repo);
    rig.switch_on(repo);
    repo.commit("main", "Wake", &[("NOTES", "on\n")]);
    wait_until("its index", || rig.content_dir(repo).join("cache/index").exists());
}

fn publish(repo: &Repo) {
    repo.edit(json!({ "private": false }));
}

/// The model is too small to answer well. Whatever it says, no citation may lead nowhere.
#[test]
fn a_real_model_answers_with_citations_that_hold() {
    let checkout = Checkout::new();
    checkout.commit("Start", &[("money.py", "def with_tax(amount):\n    return amount * 1.19\n")]);
    let config =
        format!("[model]\nurl = \"{}\"\nname = \"{}\"\n", Ollama::shared().url, Ollama::MODEL);
    let args =
        ["ask", "Where is tax added?", "--format", "json", "--config", &checkout.config(&config)];
    let output = stdout_of(checkout.proofmark().args(args).output().unwrap());
    let answer = &serde_json::from_str::<serde_json::Value>(&output).unwrap()["answer"];
    assert!(answer["text"].as_str().is_some_and(|text| !text.is_empty()), "{output}");
    let holds = |it: &serde_json::Value| it["path"] == "money.py" && it["line"].as_u64() <= Some(2);
    assert!(answer["citations"].as_array().unwrap().iter().all(holds), "{output}");
}
