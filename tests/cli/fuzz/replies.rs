//! What a model answers: verdicts, claims, fixes, sentences and citations.

use fastrand::Rng;
use proofmark::model::PairSet;
use serde_json::json;

use super::damage::{any_of, damaged};
use super::rounds;
use crate::support::checkout::{Checkout, stdout_of};
use crate::support::scripted_model::{Answer, Call, Question, ScriptedModel};

const SENTENCES: &[&str] = &[
    "This change adds `total`, e.g. for a.b(). It is \"new\".",
    "<think>Let me see.</think>\nThe name `value` is undefined, so the loop divides by zero.",
];
const CITATIONS: &str =
    "It is in `total` (src/total.py:2), [`total.py:L1-L2`] and ./src/total.py#L1.\n";

fn answer(rng: &mut Rng, call: &Call) -> Answer {
    let lines: Vec<_> = call.prompt.lines().filter(|line| line.starts_with('+')).collect();
    let line = rng.choice(lines).unwrap_or_default();
    let sound = match call.question {
        Question::Gate | Question::SecondLook if rng.u8(..8) > 0 => return Answer::Yes(0.9),
        Question::Gate | Question::SecondLook => "<think>No.</think> **Yes**".to_owned(),
        Question::Locate => json!({ "line": line, "problem": any_of(rng, SENTENCES) }).to_string(),
        Question::Fix => json!({ "fixed": damaged(rng, line, line) }).to_string(),
        Question::Open => (0..30).map(|_| any_of(rng, &[CITATIONS])).map(clipped).collect(),
        _ => any_of(rng, SENTENCES),
    };
    match rng.u8(..8) {
        0 => Answer::Text(damaged(rng, &sound, line)),
        1 => {
            let body = json!({ "message": { "content": sound }, "done": true, "eval_count": 5 });
            Answer::Raw(any_of(rng, &[body.to_string()]))
        }
        _ => Answer::Text(sound),
    }
}

/// The scripted model streams each letter on its own.
fn clipped(text: String) -> String {
    text.chars().take(200).collect()
}

#[test]
fn damaged_replies_cost_no_more_than_their_piece() {
    let pairs = PairSet::Calibration.pairs();
    for mut rng in rounds() {
        let checkout = Checkout::new();
        let files = rng.choose_multiple(pairs.iter().map(|pair| &pair.buggy), 20);
        files.iter().for_each(|file| checkout.write(&file.path, file.old.as_str()));
        checkout
            .commit("Start", &[("src/total.py", "def total(values):\n    return sum(values)\n")]);
        files.iter().for_each(|file| checkout.write(&file.path, file.new.as_str()));

        let (model, seed) = (ScriptedModel::start(), rng.u64(..));
        model
            .script(move |call| Some(answer(&mut Rng::with_seed(seed ^ call.number as u64), call)));
        let config = checkout.config(&model.config());
        for args in [["review", "--format=markdown"], ["ask", "Where is the total?"]] {
            stdout_of(
                checkout.proofmark().args(args).args(["--config", &config]).output().unwrap(),
            );
        }
        assert!(!model.prompts(Question::Locate).is_empty());
        assert!(!model.prompts(Question::Open).is_empty());
    }
}
