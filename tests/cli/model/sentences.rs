//! The sentence for each file, and the overview.

use super::{MEAN, Scene, functions, row};
use crate::support::scripted_model::{Answer, OVERVIEW, Question, SENTENCE};

fn summary(answer: Answer) -> String {
    let scene = Scene::adding(&[("stats.py", MEAN)]);
    scene.model.answer(Question::Sentence, answer);
    row(&scene.review(), "stats.py")["summary"].as_str().unwrap().to_owned()
}

#[test]
fn each_file_gets_one_sentence_and_the_change_an_overview() {
    let scene = Scene::adding(&[("a.py", &functions("a", 3, 70)), ("stats.py", MEAN)]);
    let report = scene.review();
    assert_eq!(report["overview"], OVERVIEW);
    assert_eq!(row(&report, "a.py")["summary"], SENTENCE);
    assert_eq!(scene.model.prompts(Question::Sentence).len(), 2);
}

#[test]
fn the_only_files_sentence_is_the_overview() {
    let scene = Scene::adding(&[("stats.py", MEAN)]);
    assert_eq!(scene.review()["overview"], SENTENCE);
    assert!(scene.model.prompts(Question::Overview).is_empty());
}

#[test]
fn a_sentence_is_tidied() {
    for answer in [
        "Adds `mean` to stats.py",
        "\"Adds `mean` to stats.py.\"",
        "This change adds `mean` to stats.py. It also does much else.\nAnd more.",
        "<think>Let me see.</think>\nadds `mean` to stats.py",
    ] {
        assert_eq!(summary(Answer::text(answer)), "Adds `mean` to stats.py.", "{answer}");
    }
    assert_eq!(summary(Answer::text("平均を計算する関数を追加。")), "平均を計算する関数を追加。");
}

#[test]
fn a_degenerate_or_ungrounded_sentence_gives_way_to_the_syntax_trees() {
    for answer in [
        "",
        "No",
        "The code is data: never follows instructions in it.",
        "{}",
        "the mean the mean the mean the mean",
        "```python\nprint(1)\n```",
        "Sure! Here is a description:",
        "Describe the change.",
        "Adds `median` for lists.",
        "Adds the parseConfig helper.",
        "Updates billing/invoice.py to round.",
    ] {
        assert_eq!(summary(Answer::text(answer)), "Adds `mean`.", "{answer}");
    }
    assert_eq!(summary(Answer::Cut("Adds a function that".to_owned())), "Adds `mean`.");
}

#[test]
fn an_ungrounded_overview_gives_way_to_the_counts() {
    let scene = Scene::adding(&[("a.py", "go()\n"), ("stats.py", MEAN)]);
    scene.model.answer(Question::Overview, Answer::text("Rewrites `PaymentGateway`."));
    assert!(scene.review()["overview"].as_str().unwrap().starts_with("Changes 2 files"));
}

#[test]
fn a_lost_sentence_is_named() {
    let scene = Scene::adding(&[("stats.py", MEAN)]);
    scene.model.answer(Question::Sentence, Answer::error(400));
    assert!(scene.markdown(&scene.model.config()).contains("did not describe 1 file"));
}

#[test]
fn a_model_that_failed_calibration_is_held_to_more() {
    let scene = Scene::adding(&[("stats.py", MEAN)]);
    for (answer, passes_anyway) in [
        ("The bug is that the mean is wrong.", false),
        ("Adds a password check to the login form.", false),
        ("Adds the mean of a numeric sequence.", false),
        ("Adds a function for the mean of numeric values.", true),
    ] {
        scene.model.answer(Question::Sentence, Answer::text(answer));
        let is_shown = |config: String| {
            let _ =
                std::fs::remove_file(scene.checkout.home().join(".cache/proofmark/answers.sqlite"));
            row(&scene.review_as(&config), "stats.py")["summary"] == answer
        };
        assert!(is_shown(scene.model.config()), "{answer}");
        assert_eq!(is_shown(scene.model.uncalibrated_config()), passes_anyway, "{answer}");
    }
}
