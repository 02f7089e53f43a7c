//! Models and servers that misbehave.

use serde_json::json;

use super::{BUG, MEAN, PROBLEM, Scene, comments, functions, reason, row};
use crate::support::scripted_model::{Answer, Question};

#[test]
fn whichever_call_fails_once_the_review_is_the_same() {
    let scene = Scene::adding(&[("stats.py", MEAN), ("b.py", "print(1)\n")]);
    scene.model.finds(BUG, PROBLEM);
    let whole = scene.review();
    for nth in 1..=scene.model.calls().len() {
        for fault in [Answer::error(500), Answer::Unfinished, Answer::Raw("<html>".to_owned())] {
            scene.forget_answers();
            scene.model.on_call(scene.model.calls().len() + nth, fault.clone());
            assert_eq!(scene.review(), whole, "call {nth}: {fault:?}");
        }
    }
}

#[test]
fn when_everything_fails_nothing_reads_as_clean_and_the_checks_still_speak() {
    let code = format!("def add(items=[]):\n    items.append(1)\n{}", functions("a", 20, 70));
    let scene = Scene::adding(&[("a.py", &code)]);
    scene.model.script(|_| Some(Answer::error(500)));
    let report = scene.review();
    assert_eq!(report["complete"], false);
    assert_eq!(row(&report, "a.py")["status"], "checks-only");
    assert!(
        reason(&report, "a.py")
            .contains("0 of 20 pieces: the model server answered with error 500")
    );
    assert_eq!(report["findings"][0]["rule"], "mutable-default");
    assert_eq!(scene.model.calls().len(), 12, "three tries at four pieces, then no more");
}

#[test]
fn a_bad_answer_fails_only_its_piece_and_is_asked_again_next_time() {
    let overflow = Answer::Status(400, "the input length exceeds the context length".to_owned());
    for (question, answer, why) in [
        (Question::Gate, Answer::Unfinished, "cut off"),
        (Question::Gate, Answer::text("{}"), "not in the form"),
        (Question::Gate, Answer::Cut("<think>Hm, so".to_owned()), "cut off"),
        (Question::Gate, overflow, "does not fit"),
        (Question::Gate, Answer::Raw("x".repeat(9 << 20)), "cut off"),
        (Question::Locate, Answer::text("{}"), "not in the form"),
        (Question::Locate, Answer::text("{\"line\": oops"), "not in the form"),
        (Question::Locate, Answer::Cut("{\"line\": \"ret".to_owned()), "cut off"),
        (Question::SecondLook, Answer::text("Perhaps"), "not in the form"),
    ] {
        let scene = Scene::adding(&[("stats.py", MEAN), ("b.py", "print(1)\n")]);
        scene.model.finds(BUG, PROBLEM);
        scene.model.script(move |call| {
            (call.question == question && call.prompt.contains(BUG)).then(|| answer.clone())
        });
        let report = scene.review();
        assert!(reason(&report, "stats.py").contains(why), "{question:?} {why}: {report:#}");
        assert_eq!(row(&report, "b.py")["status"], "reviewed");
        assert!(
            scene.model.prompts(question).iter().filter(|asked| asked.contains(BUG)).count() <= 2
        );

        scene.model.finds(BUG, PROBLEM);
        assert_eq!(comments(&scene.review()), ["stats.py:3"]);
    }
}

#[test]
fn a_server_that_never_answers_costs_one_timeout() {
    let scene = Scene::with_bug();
    scene.model.script(|_| Some(Answer::Never));
    let report = scene.review_with("timeout_seconds = 1");
    assert!(reason(&report, "stats.py").contains("no answer within 1 s"), "{report:#}");
    assert!(scene.model.calls().len() <= 1);
}

#[test]
fn a_model_that_thinks_aloud_is_given_room_and_its_thoughts_are_ignored() {
    let scene = Scene::with_bug();
    scene.model.script(|call| {
        if call.body["options"]["num_predict"].as_u64().unwrap() < 1000 {
            return Some(Answer::Cut("<think>".to_owned()));
        }
        let answer = match call.question {
            Question::Gate | Question::SecondLook => "**Yes**, it is.".to_owned(),
            Question::Locate => {
                format!("```json\n{}\n```", json!({ "line": BUG, "problem": PROBLEM }))
            }
            _ => "Adds a mean.".to_owned(),
        };
        Some(Answer::Text(format!("<think>No. {{Or}} is it?</think>\n{answer}")))
    });
    let report = scene.review();
    assert_eq!(comments(&report), ["stats.py:3"]);
    assert_eq!(report["overview"], "Adds a mean.");
    assert_eq!(scene.pieces().len(), 2);
    assert_eq!(scene.model.prompts(Question::Locate).len(), 1);
}

#[test]
fn a_missing_model_is_named_and_never_pulled() {
    let scene = Scene::with_bug();
    scene.model.uninstall();
    assert!(scene.markdown(&scene.model.config()).contains("`scripted:1b` is not installed"));
    assert_eq!(scene.model.pulls(), 0);
}

#[test]
fn a_server_that_is_down_leaves_the_review_incomplete() {
    let scene = Scene::with_bug();
    scene.model.set_down(true);
    assert_eq!(scene.review()["complete"], false);
    assert!(scene.markdown(&scene.model.config()).contains("could not be reached"));
}
