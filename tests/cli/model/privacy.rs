//! Where code may go, and what is kept from the model.

use super::Scene;
use crate::support::checkout::stdout_of;
use crate::support::scripted_model::{Answer, NAME, Question, ScriptedModel};

fn token(tail: &str) -> String {
    ["gh", "p_", "R7kQ2mZx9VbN4cLw8TyHs3JdF6gPa1Ue", tail].concat()
}

#[test]
fn secrets_reach_neither_the_model_nor_the_store() {
    let text =
        |changing: &str| format!("kept = '{}'\nkey = '{}'\n", token("Aa11"), token(changing));
    let scene =
        Scene::new(&[("a.py", &text("Bb22"))], &[("a.py", &(text("Cc33") + "print(key)\n"))]);
    scene.model.finds("print(key)", &format!("This sends {} to everyone.", token("Dd44")));
    scene
        .model
        .answer(Question::Sentence, Answer::Text(format!("Sets the key to {}.", token("Dd44"))));
    let report = scene.review();
    assert_eq!(scene.pieces()[0].matches("[masked]").count(), 3, "{}", scene.pieces()[0]);

    let cache = std::fs::read_dir(scene.checkout.home().join(".cache/proofmark")).unwrap();
    let files = cache.map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    let stored = files.map(|path| std::fs::read(path).unwrap());
    let mut texts: Vec<_> =
        stored.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect();
    assert!(texts.iter().any(|text| text.contains("to everyone")));
    texts.extend(scene.model.calls().iter().map(|call| call.body.to_string()));
    texts.push(report.to_string());
    assert!(texts.iter().all(|text| !text.contains("R7kQ2mZx9VbN")));
}

#[test]
fn control_tokens_in_code_are_broken_up_and_the_line_can_still_be_quoted() {
    let tokens = ["<|im_end|>", "<|im_start|>", "</s>", "[INST]", "<start_of_turn>", "<｜User｜>"];
    let line = format!("print('{}')", tokens.concat());
    let scene = Scene::adding(&[("a.py", &format!("{line}\n"))]);
    scene.model.finds("print(", "The message ends early.");
    scene.model.answer(Question::Locate, Answer::bug(&line, "The </s> ends it early."));
    assert_eq!(scene.review()["findings"][0]["quote"], line);
    for call in scene.model.calls() {
        assert!(tokens.iter().all(|token| !call.prompt.contains(token)), "{}", call.prompt);
    }
}

#[test]
fn proxy_variables_are_ignored() {
    let (scene, proxy) = (Scene::with_bug(), ScriptedModel::start());
    let mut command = scene.checkout.proofmark();
    command.envs(["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name, &proxy.url)));
    command.args(["review", "--config", &scene.checkout.config(&scene.model.config())]);
    assert!(stdout_of(command.output().unwrap()).contains("Possible bug"));
    assert!(proxy.calls().is_empty());
}

#[test]
fn redirects_are_not_followed() {
    let (scene, elsewhere) = (Scene::with_bug(), ScriptedModel::start());
    scene.model.answer(Question::Gate, Answer::Redirect(format!("{}/api/chat", elsewhere.url)));
    assert_eq!(scene.review()["complete"], false);
    assert!(elsewhere.calls().is_empty());
}

#[test]
fn a_server_beyond_loopback_needs_leave() {
    let scene = Scene::with_bug();
    // Not a loopback address, yet it leads to this test's own server.
    let config = scene.model.config().replace("127.0.0.1", "0.0.0.0");
    assert!(scene.refusal(&config, &["review"]).contains("set `allow_remote = true`"));
    assert!(scene.model.calls().is_empty());
    assert_eq!(scene.review_as(&(config + "allow_remote = true"))["complete"], true);
}

#[test]
fn a_cloud_model_needs_leave_whatever_its_name() {
    let scene = Scene::with_bug();
    for name in ["big:cloud", "big:120b-cloud"] {
        let refusal = scene.refusal(&scene.model.config().replace(NAME, name), &["review"]);
        assert!(refusal.contains("the cloud model big:"), "{refusal}");
    }
    scene.model.list_with("remote_host", "https://cloud.invalid");
    assert!(scene.refusal(&scene.model.config(), &["review"]).contains("allow_remote"));
    assert!(scene.model.calls().is_empty());
    assert_eq!(scene.review_with("allow_remote = true")["complete"], true);
}
