//! The settings, and the two kinds of server.

use std::process::Stdio;

use serde_json::json;

use super::{Scene, comments, functions, reason};
use crate::support::checkout::stdout_of;
use crate::support::scripted_model::{Answer, Question};

#[test]
fn by_default_nothing_is_sent_that_would_reload_a_shared_model() {
    let scene = Scene::with_bug();
    scene.review();
    for call in scene.model.calls() {
        let (body, options) = (&call.body, &call.body["options"]);
        assert!(
            [&options["num_ctx"], &options["num_thread"], &body["keep_alive"]]
                .iter()
                .all(|v| v.is_null())
        );
        assert_eq!([&body["truncate"], &body["shift"], &body["think"]], [false; 3]);
    }
}

#[test]
fn threads_context_and_keep_alive_go_with_every_question() {
    for (setting, sent) in [("\"30m\"", json!(1800)), ("-1", json!(-1))] {
        let scene = Scene::with_bug();
        scene.review_with(&format!("threads = 1\ncontext = 2048\nkeep_alive = {setting}"));
        for call in scene.model.calls() {
            assert_eq!(
                [&call.body["options"]["num_thread"], &call.body["options"]["num_ctx"]],
                [1, 2048]
            );
            assert_eq!(call.body["keep_alive"], sent);
        }
    }
}

#[test]
fn a_wrong_setting_gets_one_line_that_names_it() {
    let scene = Scene::with_bug();
    for key in
        ["threshold = 2", "context = 10", "keep_alive = \"-1\"", "concurrency = 0", "api = \"x\""]
    {
        let refusal = scene.refusal(&(scene.model.uncalibrated_config() + key), &["review"]);
        assert!(refusal.contains(key.split(' ').next().unwrap()), "{refusal}");
    }
    let wrong_path =
        scene.model.config().replace(&scene.model.url, &format!("{}/v1", scene.model.url));
    assert!(scene.refusal(&wrong_path, &["review"]).contains("correct `url` or `api`"));
}

#[test]
fn questions_are_asked_one_at_a_time_unless_concurrency_is_raised() {
    for (keys, at_once) in [("", 1), ("concurrency = 3", 3)] {
        let scene = Scene::adding(&[("a.py", &functions("a", 5, 70))]);
        let config = scene.checkout.config(&(scene.model.config() + keys));
        scene.model.hold();
        let mut command = scene.checkout.proofmark();
        let mut review =
            command.args(["review", "--config", &config]).stdout(Stdio::piped()).spawn().unwrap();
        while scene.model.calls().len() < at_once && review.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        // Time for a question too many to arrive.
        std::thread::sleep(std::time::Duration::from_millis(200));
        assert_eq!(scene.model.calls().len(), at_once);
        scene.model.release();
        assert!(stdout_of(review.wait_with_output().unwrap()).contains("5 of 5 pieces"));
    }
}

#[test]
fn an_openai_server_gets_the_key_and_gives_the_same_review() {
    for path in ["", "/v1", "/v1/"] {
        let scene = Scene::with_bug();
        let key_file = scene.checkout.home().join("key");
        std::fs::write(&key_file, "sesame\n").unwrap();
        let config =
            scene.model.config().replace(&scene.model.url, &format!("{}{path}", scene.model.url));
        let report =
            scene.review_as(&format!("{config}api = \"openai\"\napi_key_file = {key_file:?}"));
        assert_eq!(comments(&report), ["stats.py:3"]);
        assert!(
            scene
                .model
                .calls()
                .iter()
                .all(|call| call.authorization.as_deref() == Some("Bearer sesame"))
        );
        assert_eq!(scene.review(), report);
    }
}

#[test]
fn a_server_that_refuses_probabilities_and_schemas_is_asked_plainly() {
    let scene = Scene::with_bug();
    scene.model.answer(Question::Gate, Answer::text("yes"));
    scene.model.answer(Question::SecondLook, Answer::text("Yes."));
    scene.model.script(|call| {
        let options = ["logprobs", "response_format", "chat_template_kwargs"];
        options.iter().any(|name| !call.body[name].is_null()).then(|| Answer::error(400))
    });
    assert_eq!(comments(&scene.review_with("api = \"openai\"")), ["stats.py:3"]);
    assert_eq!(scene.pieces().len(), 2);
    assert_eq!(scene.model.prompts(Question::Locate).len(), 1);
}

#[test]
fn a_server_that_drops_part_of_the_prompt_is_found_out() {
    let scene = Scene::adding(&[("a.py", &"go(to, the, next, step)\n".repeat(80))]);
    let choice = json!({ "message": { "content": "No" }, "finish_reason": "stop" });
    let reply = json!({ "choices": [choice], "usage": { "prompt_tokens": 256 } });
    scene.model.answer(Question::Gate, Answer::Raw(reply.to_string()));
    assert!(reason(&scene.review_with("api = \"openai\""), "a.py").contains("does not fit"));
}

#[test]
fn the_key_is_not_logged_when_the_server_repeats_it() {
    let scene = Scene::with_bug();
    scene.model.script(|_| Some(Answer::Status(401, "wrong key sesame".to_owned())));
    let refusal = scene.refusal(&(scene.model.config() + "api_key = \"sesame\""), &["eval"]);
    assert!(refusal.contains("wrong key [masked]") && refusal.contains("`api_key`"), "{refusal}");
}
