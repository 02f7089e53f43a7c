use cyclonedx_bom::prelude::{Bom, SpecVersion, Validate};
use serde_json::Value;

use super::samples::{self, Files, with_hashes};
use super::{Audited, items};
use crate::support::checkout::Checkout;

fn audit(files: Files, encode: impl Fn(String) -> Vec<u8>) -> Audited {
    let checkout = Checkout::new();
    files.iter().for_each(|(path, text)| checkout.write(path, encode(with_hashes(text))));
    Audited::of(checkout)
}

/// A line for each file and package: what it is, its hashes, and what it depends on.
fn graph(audited: &Audited) -> String {
    let bom = Bom::parse_from_json(audited.text("sbom.cdx.json").as_bytes()).unwrap();
    let validation = bom.validate_version(SpecVersion::V1_6);
    assert!(validation.passed(), "{validation:?}");
    let sbom = audited.json("sbom.cdx.json");
    let short = |reference: &Value| reference.as_str().unwrap().replace("%40", "@");
    let line = |component: &Value| {
        let edges =
            items(&sbom["dependencies"]).iter().find(|edges| edges["ref"] == component["bom-ref"]);
        let needed = edges.unwrap()["dependsOn"].as_array().into_iter().flatten();
        let hashes =
            component["hashes"].as_array().into_iter().flatten().map(|hash| short(&hash["alg"]));
        let scope = (component["scope"] == "excluded").then(|| "dev".to_owned());
        let needed =
            needed.map(|reference| format!("-> {}", short(reference).split('?').next().unwrap()));
        let words =
            [short(&component["bom-ref"])].into_iter().chain(hashes).chain(scope).chain(needed);
        words.collect::<Vec<_>>().join(" ")
    };
    let mut lines: Vec<_> = items(&sbom["components"]).iter().map(line).collect();
    lines.sort();
    lines.join("\n")
}

fn graph_of(files: Files) -> String {
    graph(&audit(files, String::into_bytes))
}

#[test]
fn each_package_manager_gives_packages_hashes_and_a_graph() {
    use samples::*;
    let projects = [CARGO, NPM, PIP, UV, POETRY, GO, COMPOSER, BUNDLER, MAVEN, GRADLE, NUGET];
    insta::assert_snapshot!(projects.map(graph_of).join("\n\n"));
}

#[test]
fn all_javascript_lock_files_give_the_same_graph() {
    let expected = graph_of(samples::NPM);
    for files in [samples::NPM_6, samples::PNPM, samples::PNPM_7, samples::YARN] {
        assert_eq!(graph_of(files), expected, "{:?}", files.last());
    }
    assert_eq!(graph_of(samples::BERRY), expected.replace(" SHA-512", ""));
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    for files in samples::ALL {
        let windows =
            audit(files, |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes());
        assert_eq!(graph(&windows), graph_of(files));
    }
    let utf16 = |text: String| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    assert_eq!(graph(&audit(samples::PIP, utf16)), graph_of(samples::PIP));
}

#[test]
fn a_password_in_an_address_reaches_no_document() {
    let audited = audit(samples::PIP, String::into_bytes);
    assert!(audited.text("sbom.cdx.json").contains("git.example"));
    for name in ["sbom.cdx.json", "coverage.json", "findings.json", "report.html"] {
        assert!(!audited.text(name).contains("hunter2"), "{name}");
    }
}

#[test]
fn malformed_and_unknown_files_are_named_and_the_rest_goes_on() {
    let checkout = Checkout::new();
    checkout.commit(
        "Start",
        &[
            ("a/package-lock.json", "{\n<<<<<<< ours\n"),
            ("b/composer.lock", "{}"),
            ("c/mix.lock", "%{}"),
            ("d/pom.xml", &"<a>".repeat(100_000)),
            ("e/Gemfile", "gem name_from_elsewhere\n"),
            ("node_modules/x/package.json", "{}"),
            ("requirements.txt", "alpha==1.0\n"),
        ],
    );
    std::os::unix::fs::symlink("../requirements.txt", checkout.dir().join("c/requirements.txt"))
        .unwrap();
    let audited = Audited::of(checkout);
    assert_eq!(graph(&audited), "file:requirements.txt -> pkg:pypi/alpha@1.0\npkg:pypi/alpha@1.0");
    assert_eq!(audited.json("coverage.json")["complete"], false);
    insta::assert_snapshot!(audited.stdout.split("Evidence pack").next().unwrap());
}

#[test]
fn damaged_files_never_stop_an_audit_or_a_review() {
    const SCRAPS: &[&str] =
        &["\"", "é", "@", "/", ":", "{", "}", "[", "\n", " ", "$", "${", "#", "npm:", "=", "-"];
    let mut random = fastrand::Rng::with_seed(8);
    let (checkout, mut damaged) = (Checkout::new(), Vec::new());
    for (number, files) in samples::ALL.iter().cycle().take(10 * samples::ALL.len()).enumerate() {
        for (path, text) in *files {
            let (path, mut characters) =
                (format!("{number}/{path}"), text.chars().collect::<Vec<_>>());
            checkout.write(&path, text);
            for _ in 0..random.usize(..3) {
                let start = random.usize(..characters.len());
                let end = characters.len().min(start + random.usize(..6));
                characters.splice(start..end, SCRAPS[random.usize(..SCRAPS.len())].chars());
            }
            damaged.push((path, String::from_iter(characters)));
        }
    }
    checkout.commit("Start", &[]);
    damaged.iter().for_each(|(path, text)| checkout.write(path, text));
    assert!(!items(&checkout.review(&["--no-model"])["findings"]).is_empty());
    let coverage = Audited::of(checkout).json("coverage.json");
    let unread = items(&coverage["files"]).iter().filter(|file| file["read"] == false).count();
    assert!((1..damaged.len() / 2).contains(&unread), "{unread}");
}

#[test]
fn odd_but_valid_forms_are_read_and_carriage_returns_alone_are_named() {
    for (files, usual, odd) in [
        (samples::YARN, "\n", "  \n"),
        (samples::BERRY, "\n", "  \n"),
        (samples::MAVEN, "<project", "<!DOCTYPE project><project"),
    ] {
        let coverage =
            |form| audit(files, |text| text.replace(usual, form).into()).json("coverage.json");
        assert_eq!(coverage(odd), coverage(usual));
    }
    let audited = audit(samples::PIP, |text| text.replace('\n', "\r").into());
    assert!(audited.stdout.contains("carriage returns"), "{}", audited.stdout);
}
