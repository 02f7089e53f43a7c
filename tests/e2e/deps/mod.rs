//! With the real OSV-Scanner, on advisories that the tests make up.

mod fix;
mod forge;
mod scan;

use std::path::Path;
use std::process::Output;

use serde_json::{Value, json};

use crate::support::checkout::Checkout;

/// Rated 9.8. With an empty `fixed`, every version from `introduced` on is affected.
pub fn advisory(id: &str, ecosystem: &str, name: &str, introduced: &str, fixed: &str) -> Value {
    let events = [json!({ "introduced": introduced }), json!({ "fixed": fixed })];
    json!({
        "id": id,
        "modified": "2024-01-01T00:00:00Z",
        "summary": format!("Flaw in {name}"),
        "severity": [{ "type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H" }],
        "affected": [{
            "package": { "ecosystem": ecosystem, "name": name },
            "ranges": [{ "type": "ECOSYSTEM", "events": events[..if fixed.is_empty() { 1 } else { 2 }] }],
        }],
    })
}

/// Makes `dir` fit for `database_dir`.
pub fn database(dir: &Path, advisories: &[Value]) {
    let ecosystem = |advisory: &Value| {
        advisory["affected"][0]["package"]["ecosystem"].as_str().unwrap().to_owned()
    };
    // Git can write a zip file.
    let records = Checkout::new();
    for (number, advisory) in advisories.iter().enumerate() {
        records.write(&format!("{}/{number}.json", ecosystem(advisory)), advisory.to_string());
    }
    records.commit("Advise", &[]);
    for ecosystem in advisories.iter().map(ecosystem) {
        let archive = dir.join("osv-scanner").join(&ecosystem).join("all.zip");
        std::fs::create_dir_all(archive.parent().unwrap()).unwrap();
        let tree = format!("HEAD:{ecosystem}");
        records.git(&["archive", "--format=zip", "--output", archive.to_str().unwrap(), &tree]);
    }
}

/// With the advisories where the scanner keeps them when nobody says otherwise.
fn project(files: &[(&str, &str)], advisories: &[Value]) -> Checkout {
    let checkout = Checkout::new();
    checkout.commit("Start", files);
    database(&checkout.home().join(".cache"), advisories);
    checkout
}

fn audit(checkout: &Checkout, flags: &[&str]) -> Output {
    checkout.proofmark().arg("audit").args(flags).output().unwrap()
}

fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}
