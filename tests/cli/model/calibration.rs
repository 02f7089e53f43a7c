//! Calibration and `proofmark eval`, with models that are scripted from the pairs' labels.

use std::collections::HashSet;

use proofmark::model::PairSet;
use proofmark::{checks, syntax};
use serde_json::Value;

use super::{Scene, comments, row};
use crate::support::checkout::stdout_of;
use crate::support::scripted_model::{Answer, Question, SENTENCE};

#[derive(Clone)]
struct Label {
    path: String,
    problem: String,
    bug: String,
    correction: String,
}

fn labels(set: PairSet) -> Vec<Label> {
    let label = |pair: &str| {
        let head: Vec<_> = pair.lines().next().unwrap().split(" | ").collect();
        let marked =
            |mark| pair.lines().find_map(|line| line.strip_prefix(mark)).unwrap().to_owned();
        Label {
            path: head[0].into(),
            problem: head[2].into(),
            bug: marked('!'),
            correction: marked('='),
        }
    };
    set.text().split("\n## ").skip(1).map(label).collect()
}

impl Scene {
    /// The model blames this line of a pair, as surely as given.
    fn blames(&self, label: &Label, line: &str, sureness: f64) {
        let (label, line) = (label.clone(), line.to_owned());
        let other = if line == label.bug { &label.correction } else { &label.bug }.clone();
        self.model.script(move |call| {
            // One pair differs only in its indentation.
            let is_exact = line.trim() == other.trim();
            let shows = |code: &str| {
                let rows = call.prompt.split("\n\n").next().unwrap().lines();
                let mut rows = rows.map(|row| row.trim_start_matches('+'));
                rows.any(|row| row == code || (!is_exact && row.trim() == code.trim()))
            };
            match call.question {
                _ if !call.prompt.starts_with(&label.path) || !shows(&line) || shows(&other) => {
                    None
                }
                Question::Gate | Question::SecondLook => Some(Answer::Yes(sureness)),
                Question::Locate => Some(Answer::bug(&line, &label.problem)),
                _ => None,
            }
        });
    }

    fn knows(&self, labels: &[Label], sureness: f64) {
        labels.iter().for_each(|label| self.blames(label, &label.bug, sureness));
    }

    fn eval(&self, flags: &[&str]) -> Value {
        let args = [&["eval", "--format", "json"], flags].concat();
        serde_json::from_str(&stdout_of(self.run(&self.model.uncalibrated_config(), &args)))
            .unwrap()
    }

    fn review_calibrated(&self) -> Value {
        self.review_as(&self.model.uncalibrated_config())
    }
}

#[test]
fn the_pairs_are_many_distinct_and_well_formed() {
    assert!(PairSet::Calibration.pairs().len() >= 60);
    let mut paths = HashSet::new();
    for set in [PairSet::Calibration, PairSet::Evaluation] {
        for pair in set.pairs() {
            let (file, line) = (&pair.buggy, pair.bug_lines[0]);
            assert!(paths.insert(file.path.clone()), "{}", file.path);
            let parsed = syntax::Parsed::new(file).unwrap();
            let correction = pair.corrected.new.line(line);
            assert!(checks::accepts_fix(file, &parsed, line, correction), "{}", file.path);
        }
    }
}

#[test]
fn the_chain_lets_every_true_claim_through() {
    let scene = Scene::with_bug();
    scene.knows(&labels(PairSet::Calibration), 0.9);
    scene.knows(&labels(PairSet::Evaluation), 0.9);
    let verdict = &scene.eval(&["--calibrate"])["calibration"];
    let result = &scene.eval(&[])["result"];
    let looked_at = scene.model.prompts(Question::SecondLook).join("\n");
    for label in [PairSet::Calibration, PairSet::Evaluation].into_iter().flat_map(labels) {
        assert!(looked_at.contains(&label.problem), "refuted: {}", label.path);
    }
    assert_eq!([&verdict["found"], &verdict["false_alarms"]], [60, 0]);
    assert_eq!([&result["found"], &result["false_alarms"], &result["pieces"]], [30, 0, 60]);
}

#[test]
fn a_first_dozen_pairs_let_a_good_model_comment_and_are_run_once() {
    let scene = Scene::with_bug();
    scene.knows(&labels(PairSet::Calibration)[1..4], 0.9);
    assert_eq!(comments(&scene.review_calibrated()), ["stats.py:3"]);
    assert_eq!(scene.pieces().len(), 24 + 1);
    scene.review_calibrated();
    assert_eq!(scene.pieces().len(), 24 + 1);

    scene.model.list_with("digest", "second");
    scene.review_calibrated();
    assert_eq!(scene.pieces().len(), 2 * (24 + 1));
}

#[test]
fn a_model_that_finds_nothing_or_raises_a_false_alarm_writes_summaries_only() {
    let labels = labels(PairSet::Calibration);
    for (known, said) in
        [(0, "0 of 12 known bugs, with 0 false"), (12, "12 of 12 known bugs, with 1 false")]
    {
        let scene = Scene::with_bug();
        scene.knows(&labels[..known], 0.9);
        labels[..known]
            .iter()
            .take(1)
            .for_each(|label| scene.blames(label, &label.correction, 0.6));
        let report = scene.review_calibrated();
        assert!(comments(&report).is_empty());
        assert_eq!(row(&report, "stats.py")["status"], "checks-only");
        assert_eq!(row(&report, "stats.py")["summary"], SENTENCE);
        assert_eq!(scene.pieces().len(), 24, "the change itself is not searched for bugs");
        let review = scene.markdown(&scene.model.uncalibrated_config());
        assert!(review.contains("summaries only") && review.contains(said), "{review}");
        assert_eq!(comments(&scene.review()).len(), 1, "a set threshold overrides the verdict");
    }
}

#[test]
fn the_rest_of_the_pairs_set_the_threshold_for_one_false_alarm_in_60() {
    let (scene, labels) = (Scene::with_bug(), labels(PairSet::Calibration));
    scene.knows(&labels[..20], 0.99);
    for (label, sureness) in labels[30..].iter().zip([0.97, 0.93, 0.6]) {
        scene.blames(label, &label.correction, sureness);
    }
    assert_eq!(comments(&scene.review_calibrated()).len(), 1);

    let verdict = &scene.eval(&["--calibrate"])["calibration"];
    assert_eq!(scene.pieces().len(), 120 + 1);
    assert_eq!([&verdict["passed"], &verdict["provisional"]], [true, false]);
    assert_eq!([&verdict["found"], &verdict["false_alarms"]], [20, 1]);
    assert!((verdict["threshold"].as_f64().unwrap() - 0.93).abs() < 1e-9);
    assert!(comments(&scene.review_calibrated()).is_empty(), "0.9 is no longer sure enough");
}

#[test]
fn an_outage_is_not_held_against_the_model_and_calibration_resumes() {
    let scene = Scene::with_bug();
    scene.knows(&labels(PairSet::Calibration)[6..12], 0.9);
    (9..=14).for_each(|number| scene.model.on_call(number, Answer::error(500)));
    let report = scene.review_calibrated();
    assert_eq!(report["complete"], false);
    assert!(scene.eval(&["--limit", "1"])["calibration"].is_null());

    let before = scene.pieces().len();
    assert_eq!(comments(&scene.review_calibrated()).len(), 1);
    assert_eq!(scene.pieces().len() - before, 16 + 1);
}

#[test]
fn eval_prints_recall_false_alarms_and_time() {
    let (scene, labels) = (Scene::with_bug(), labels(PairSet::Evaluation));
    scene.knows(&labels[..4], 0.9);
    scene.blames(&labels[5], &labels[5].correction, 0.9);
    let table = stdout_of(scene.run(&scene.model.config(), &["eval", "--limit", "10"]));
    for row in [
        "Recall             4 of 10 (40%)",
        "False alarms       1 of 10 (10%)",
        "Seconds per piece",
    ] {
        assert!(table.contains(row), "{table}");
    }
}

#[test]
fn eval_reverses_a_repositorys_own_fixes() {
    let scene = Scene::with_bug();
    let repo = scene.checkout.dir();
    let flags = ["--repo", repo.to_str().unwrap()];
    let refusal = scene.refusal(&scene.model.config(), &[&["eval"], &flags[..]].concat());
    assert!(refusal.contains("has no small fix"), "{refusal}");

    let fixed = super::MEAN.replace('*', "/");
    scene.checkout.commit("Fix the mean", &[("stats.py", &fixed), ("tests/test_a.py", "pass\n")]);
    scene.checkout.commit("Fix a typo", &[("stats.py", &fixed.replace("total", "whole"))]);
    let result = &scene.eval(&flags)["result"];
    assert_eq!([&result["pairs"], &result["found"], &result["false_alarms"]], [1, 1, 0]);
}
