//! What a repository's policy and guide tell the model.

use serde_json::json;

use super::{BUG, MEAN, PROBLEM, Scene, comments};
use crate::support::scripted_model::{Answer, Question};

#[test]
fn the_guide_is_cut_to_its_share_and_instructions_reach_only_their_paths() {
    let policy = "[[instructions]]\npaths = [\"stats.py\"]\ntext = \"Means are floats.\"\n";
    let filler = "Take care. ".repeat(2000);
    let guide = format!("# Building\nRun make.\n# Reviews\nMind rounding.\n{filler}");
    let before = [(".proofmark.toml", policy), ("AGENTS.md", &guide)];
    let scene = Scene::new(&before, &[("stats.py", MEAN), ("b.py", "go()\n")]);
    scene.review();
    for call in scene.model.calls() {
        let system = call.body["messages"][0]["content"].as_str().unwrap();
        assert!(system.contains("Mind rounding.") && !system.contains("Run make."));
        assert!(system.len() < 2000);
        assert_eq!(call.prompt.contains("Means are floats."), call.prompt.contains(BUG));
    }
}

#[test]
fn a_claim_is_translated_only_after_it_has_stood() {
    let scene = Scene::new(&[(".proofmark.toml", "language = \"de\"\n")], &[("stats.py", MEAN)]);
    let german = "Die Summe wird mit der Anzahl multipliziert.";
    scene.model.finds(BUG, PROBLEM);
    scene.model.answer(Question::Translate, Answer::Text(json!({ "claim": german }).to_string()));
    assert!(scene.review()["findings"][0]["message"].as_str().unwrap().ends_with(german));
    assert!(scene.model.prompts(Question::Sentence)[0].ends_with("Answer in German."));

    scene.forget_answers();
    scene.model.finds(BUG, "`total` is not defined.");
    assert!(comments(&scene.review()).is_empty());
    assert_eq!(scene.model.prompts(Question::Translate).len(), 1);
}
