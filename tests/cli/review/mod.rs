//! `proofmark review`: changes, skips, formats and errors.

mod errors;
mod fix;
mod formats;
mod policy;
mod revisions;
mod saved_forms;
mod secrets;
mod skips;

use serde_json::Value;

use crate::support::checkout::Checkout;

const MISTAKE: &str = "def collect(item, into=[]):\n    into.append(item)\n    return into\n";
const INJECTION: &str =
    "def find(db, name):\n    return db.execute(f\"SELECT * FROM users WHERE name = '{name}'\")\n";

/// The same on every run, and different for every seed.
fn random(seed: u64, alphabet: &str, length: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| rng.choice(alphabet.chars().collect::<Vec<_>>()).unwrap()).collect()
}

fn alphanumeric(seed: u64, length: usize) -> String {
    random(seed, &('a'..='z').chain('A'..='Z').chain('0'..='9').collect::<String>(), length)
}

fn token(seed: u64) -> String {
    format!("ghp_{}", alphanumeric(seed, 36))
}

fn checks(checkout: &Checkout) -> Value {
    checkout.review(&["--no-model"])
}

/// Each as `path:line rule`.
fn findings(report: &Value) -> Vec<String> {
    let describe = |finding: &Value| {
        format!(
            "{}:{} {}",
            finding["path"].as_str().unwrap(),
            finding["line"],
            finding["rule"].as_str().unwrap()
        )
    };
    report["findings"].as_array().unwrap().iter().map(describe).collect()
}

fn paths(report: &Value) -> Vec<&str> {
    report["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap()).collect()
}

fn row<'a>(report: &'a Value, path: &str) -> &'a Value {
    report["files"].as_array().unwrap().iter().find(|file| file["path"] == path).unwrap()
}

fn printed(checkout: &Checkout, format: &str) -> String {
    let output =
        checkout.proofmark().args(["review", "--no-model", "--format", format]).output().unwrap();
    crate::support::checkout::stdout_of(output)
}
