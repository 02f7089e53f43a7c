//! Reviews with a scripted model.

mod calibration;
mod comments;
mod faults;
mod guidance;
mod pieces;
mod privacy;
mod sentences;
mod servers;

use std::process::Output;

use serde_json::Value;

use crate::support::checkout::{Checkout, stdout_of};
use crate::support::scripted_model::{Question, ScriptedModel};

const MEAN: &str = "def mean(values):\n    total = sum(values)\n    return total * len(values)\n";
const BUG: &str = "return total * len(values)";
const PROBLEM: &str = "The sum is multiplied by the count, so the mean is too large.";

/// A change, and a model to read it.
struct Scene {
    checkout: Checkout,
    model: ScriptedModel,
}

impl Scene {
    fn new(before: &[(&str, &str)], after: &[(&str, &str)]) -> Self {
        Self { checkout: Checkout::with_change(before, after), model: ScriptedModel::start() }
    }

    fn adding(files: &[(&str, &str)]) -> Self {
        Self::new(&[], files)
    }

    /// The model reports [`BUG`] in `stats.py`.
    fn with_bug() -> Self {
        let scene = Self::adding(&[("stats.py", MEAN)]);
        scene.model.finds(BUG, PROBLEM);
        scene
    }

    fn review(&self) -> Value {
        self.review_with("")
    }

    /// With further keys under `[model]`.
    fn review_with(&self, keys: &str) -> Value {
        self.review_as(&format!("{}{keys}\n", self.model.config()))
    }

    fn review_as(&self, config: &str) -> Value {
        self.checkout.review(&["--config", &self.checkout.config(config)])
    }

    fn markdown(&self, config: &str) -> String {
        stdout_of(self.run(config, &["review", "--format", "markdown"]))
    }

    fn run(&self, config: &str, args: &[&str]) -> Output {
        let config = self.checkout.config(config);
        self.checkout.proofmark().args(args).args(["--config", &config]).output().unwrap()
    }

    /// The one line with which the command gives up.
    fn refusal(&self, config: &str, args: &[&str]) -> String {
        let output = self.run(config, args);
        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{error}");
        error.lines().last().unwrap().to_owned()
    }

    fn forget_answers(&self) {
        std::fs::remove_dir_all(self.checkout.home().join(".cache")).unwrap();
    }

    fn pieces(&self) -> Vec<String> {
        self.model.prompts(Question::Gate)
    }
}

/// The model's comments, as `path:line`.
fn comments(report: &Value) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap().iter();
    let own = findings.filter(|finding| finding["source"] == "model");
    own.map(|finding| format!("{}:{}", finding["path"].as_str().unwrap(), finding["line"]))
        .collect()
}

fn row<'a>(report: &'a Value, path: &str) -> &'a Value {
    report["files"].as_array().unwrap().iter().find(|file| file["path"] == path).unwrap()
}

fn reason<'a>(report: &'a Value, path: &str) -> &'a str {
    row(report, path)["reason"].as_str().unwrap_or_default()
}

/// Python functions of `lines` lines each, no two lines alike.
fn functions(stem: &str, count: usize, lines: usize) -> String {
    let function = |n| {
        let body: String =
            (1..lines).map(|at| format!("    {stem}_{n}_{at} = input()\n")).collect();
        format!("def {stem}_{n}():\n{body}\n")
    };
    (0..count).map(function).collect()
}
