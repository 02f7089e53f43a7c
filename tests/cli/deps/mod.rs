mod inventory;
mod pack;
mod review;
pub mod samples;

use std::path::PathBuf;
use std::process::Output;

use serde_json::Value;

use crate::support::checkout::{Checkout, stdout_of};

/// A repository with these files, after one audit without advisories.
struct Audited {
    checkout: Checkout,
    stdout: String,
}

impl Audited {
    fn new(files: &[(&str, &str)]) -> Self {
        let checkout = Checkout::new();
        checkout.commit("Start", files);
        Self::of(checkout)
    }

    fn of(checkout: Checkout) -> Self {
        let mut audited = Self { checkout, stdout: String::new() };
        audited.stdout = stdout_of(audited.run(&["audit", "--out", "../pack"]));
        audited
    }

    fn run(&self, args: &[&str]) -> Output {
        self.checkout.proofmark().args(args).output().unwrap()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.checkout.home().join("pack").join(name)
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}
