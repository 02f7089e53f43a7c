use std::fs::File;
use std::process::Command;
use std::time::{Duration, SystemTime};

use cyclonedx_bom::prelude::{Bom, SpecVersion, Validate};
use serde_json::{Value, json};

use super::{advisory, audit, project, read_json};
use crate::harness::Browser;
use crate::support::checkout::{Checkout, stdout_of};

fn findings(checkout: &Checkout) -> Value {
    serde_json::from_str(&stdout_of(audit(checkout, &["--out", "../pack", "--format", "json"])))
        .unwrap()
}

fn column<'a>(rows: &'a Value, pointer: &str) -> Vec<&'a Value> {
    rows.as_array().unwrap().iter().map(|row| row.pointer(pointer).unwrap()).collect()
}

#[test]
fn every_ecosystem_is_matched_whatever_the_capitals() {
    let files = [
        ("Cargo.toml", "[dependencies]\nalpha = \"=1.0.0\"\n"),
        (
            "go.mod",
            "module a\ngo 1.22\nrequire example.com/Team/Alpha v1.0.0\nrequire example.com/beta v1.0.0\n",
        ),
        ("gradle.lockfile", "org.team:Alpha:1.0.0=runtimeClasspath\n"),
        (
            "package.json",
            r#"{"dependencies": {"@team/alpha": "1.0.0", "BETA": "1.0.0", "sound": "1.0.0"}}"#,
        ),
        ("packages.config", "<packages><package id=\"Team.Alpha\" version=\"1.0.0\"/></packages>"),
        ("composer.json", r#"{"require": {"team/alpha": "v1.0.0"}}"#),
        ("requirements.txt", "Team_Alpha==1.0.0\n"),
        ("Gemfile", "gem 'alpha', '1.0.0'\n"),
    ];
    let affected = [
        ("crates.io", "alpha"),
        ("Go", "example.com/Team/Alpha"),
        ("Go", "example.com/beta"),
        ("Maven", "org.team:Alpha"),
        ("npm", "@team/alpha"),
        ("npm", "BETA"),
        ("NuGet", "Team.Alpha"),
        ("Packagist", "team/alpha"),
        ("PyPI", "team-alpha"),
        ("RubyGems", "alpha"),
    ];
    let checkout = project(
        &files,
        &affected.map(|(ecosystem, name)| {
            advisory(&format!("T-{ecosystem}"), ecosystem, name, "0", "1.0.1")
        }),
    );
    let report = findings(&checkout);
    assert_eq!(column(&report["findings"], "/package/name"), affected.map(|(_, name)| name));
    assert_eq!(column(&report["findings"], "/fixed"), ["1.0.1"; 10]);
    assert_eq!(column(&report["coverage"], "/checked"), column(&report["coverage"], "/packages"));

    let pack = checkout.home().join("pack");
    let bom = Bom::parse_from_json(File::open(pack.join("sbom.cdx.json")).unwrap()).unwrap();
    assert!(bom.validate_version(SpecVersion::V1_6).passed());
    assert_eq!(
        column(&read_json(pack.join("sbom.cdx.json"))["vulnerabilities"], "/affects/0/ref").len(),
        8
    );
    stdout_of(
        Command::new("sha256sum")
            .args(["--strict", "-c", "SHA256SUMS"])
            .current_dir(pack)
            .output()
            .unwrap(),
    );
    assert_eq!(audit(&checkout, &["--out", "../pack", "--fail-on", "high"]).status.code(), Some(1));
}

#[test]
fn findings_have_a_severity_and_the_first_fix_on_their_branch() {
    let mut branches = advisory("T-1", "PyPI", "alpha", "0", "1.9");
    let events = json!([{"introduced": "0"}, {"fixed": "1.9"}, {"introduced": "2.0"}, {"fixed": "2.10"}, {"introduced": "3.0"}, {"fixed": "3.1"}]);
    branches["affected"][0]["ranges"][0]["events"] = events;
    let mut twin = advisory("T-2", "PyPI", "alpha", "2.0", "2.10");
    twin["aliases"] = json!(["T-1"]);
    let [mut stated, mut unrated, mut malicious] =
        ["T-3", "T-4", "MAL-1"].map(|id| advisory(id, "PyPI", "alpha", "0", ""));
    for record in [&mut stated, &mut unrated, &mut malicious] {
        record["severity"] = json!([]);
    }
    stated["database_specific"] = json!({ "severity": "MODERATE" });
    let checkout = project(
        &[("requirements.txt", "alpha==2.9\n")],
        &[branches, twin, stated, unrated, malicious],
    );
    let found = &findings(&checkout)["findings"];
    assert_eq!(column(found, "/id"), ["MAL-1", "T-1", "T-3", "T-4"]);
    assert_eq!(column(found, "/severity"), ["critical", "critical", "medium", "unknown"]);
    assert_eq!(json!(column(found, "/fixed")), json!([null, "2.10", null, null]));
}

#[test]
fn an_ecosystem_without_a_sound_database_is_not_clean() {
    let files = [
        ("go.mod", "module a\ngo 1.22\nrequire example.com/alpha v1.0.0\n"),
        ("package.json", r#"{"dependencies": {"alpha": "1.0.0"}}"#),
        ("requirements.txt", "alpha==2.0\n  # via app\n"),
        ("osv-scanner.toml", "[[IgnoredVulns]]\nid = \"T-2\"\n"),
    ];
    let checkout = project(
        &files,
        &[
            advisory("T-1", "npm", "alpha", "0", "2.0.0"),
            advisory("T-2", "PyPI", "alpha", "0", "3.0"),
        ],
    );
    let archive =
        |ecosystem| checkout.home().join(format!(".cache/osv-scanner/{ecosystem}/all.zip"));
    std::fs::write(archive("npm"), "cut short").unwrap();
    let month_ago = SystemTime::now() - Duration::from_secs(30 * 24 * 60 * 60 + 60);
    File::open(archive("PyPI")).unwrap().set_modified(month_ago).unwrap();
    let report = findings(&checkout);
    assert_eq!(column(&report["coverage"], "/status"), ["not-checked", "not-checked", "checked"]);
    let reasons = [
        "no advisories on this machine",
        "not a valid zip file",
        "advisories that are 30 days old: renew them",
    ];
    for (explanation, reason) in column(&report["coverage"], "/explanation").iter().zip(reasons) {
        assert!(explanation.as_str().unwrap().contains(reason), "{explanation}");
    }
    assert_eq!(column(&report["findings"], "/id"), ["T-2"]);

    let config = checkout.config("[audit]\nscanner = \"no-such-scanner\"\n");
    let text = stdout_of(audit(&checkout, &["--out", "../pack", "--config", &config]));
    assert!(
        text.contains("OSV-Scanner is not installed") && text.contains("none scanned"),
        "{text}"
    );
}

#[test]
fn the_review_reports_only_vulnerable_versions_that_the_change_brings() {
    let advisories = ["alpha", "beta", "gamma", "delta"]
        .map(|name| advisory(&format!("T-{name}"), "PyPI", name, "0", "2.0"));
    let checkout =
        project(&[("requirements.txt", "alpha==1.0\nbeta==1.0\ngamma==1.0\n")], &advisories);
    checkout.write("requirements.txt", "alpha==1.0\nbeta==1.1\ngamma==2.0\ndelta==1.0\n");
    let found = &checkout.review(&["--no-model"])["findings"];
    assert_eq!(column(found, "/quote"), ["delta==1.0", "beta==1.1"]);
    assert_eq!(column(found, "/severity"), ["error", "note"]);
    assert_eq!(
        found[0]["message"],
        "`delta 1.0` has a known vulnerability. `T-delta` (critical: Flaw in delta). Fixed in `2.0`."
    );
}

#[test]
fn the_report_loads_nothing_and_keeps_text_as_text() {
    const MARKUP: &str = "<img src=x><script>document.title = 1</script>";
    let mut record = advisory("T-1", "PyPI", "alpha", "0", "2.0");
    record["summary"] = MARKUP.into();
    let checkout =
        project(&[("<b>/requirements.txt", "alpha==1.0\nbeta\n"), ("mix.lock", "%{}")], &[record]);
    findings(&checkout);
    let browser = Browser::start();
    browser.open(&format!("file://{}/pack/report.html", checkout.home().display()));
    assert!(browser.text("#findings").contains(MARKUP));
    assert!(
        browser
            .text("#verdict")
            .contains("Coverage is incomplete: 1 of 2 packages was not checked.")
    );
    assert!(!browser.has("img, script, b, link"));
    assert_eq!(browser.evaluate("performance.getEntriesByType('resource').length"), 0);
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
    browser.screenshot("audit-report");
}
