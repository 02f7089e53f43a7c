use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Output;

use sha2::{Digest, Sha256};

use super::{Audited, items};
use crate::support::checkout::stdout_of;

const FILES: &[(&str, &str)] = &[("requirements.txt", "alpha==1.0\n    # via app\n")];

fn digest(audited: &Audited) -> &str {
    audited.stdout.split_whitespace().last().unwrap()
}

fn outcome(output: Output) -> (i32, String) {
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn without_a_scanner_the_pack_is_written_and_does_not_look_clean() {
    let audited = Audited::new(FILES);
    assert!(
        audited.stdout.contains("Not checked for vulnerabilities: 1 package listed, none scanned.")
    );
    let findings = audited.json("findings.json");
    assert_eq!(
        (&findings["complete"], &findings["coverage"][0]["status"]),
        (&false.into(), &"not-checked".into())
    );
    assert!(audited.text("report.html").contains("nothing is known about vulnerabilities"));
    assert!(audited.json("sbom.cdx.json").get("vulnerabilities").is_none());
    assert_eq!(digest(&audited), hex::encode(Sha256::digest(audited.text("SHA256SUMS"))));
    assert_eq!(outcome(audited.run(&["verify", "../pack", "--digest", digest(&audited)])).0, 0);
    let (status, text) = outcome(audited.run(&["audit", "--out", "../pack", "--fail-on", "high"]));
    assert!(
        status == 2 && text.ends_with("because PyPI was not checked; the coverage says why\n"),
        "{text}"
    );
}

#[test]
fn verify_fails_on_a_changed_missing_or_added_file() {
    type Tampering = fn(&Audited) -> std::io::Result<()>;
    let cases: [(&str, Tampering); 7] = [
        ("changed: findings.json", |pack| fs::write(pack.path("findings.json"), "{}")),
        ("missing: report.html", |pack| fs::remove_file(pack.path("report.html"))),
        ("missing: SHA256SUMS", |pack| fs::remove_file(pack.path("SHA256SUMS"))),
        ("added: .note", |pack| fs::write(pack.path(".note"), "")),
        ("added: folder", |pack| fs::create_dir(pack.path("folder"))),
        ("changed: coverage.json", |pack| fs::write(pack.path("SHA256SUMS"), "")),
        ("changed: report.html", |pack| {
            fs::rename(pack.path("report.html"), pack.path("../outside"))?;
            std::os::unix::fs::symlink("../outside", pack.path("report.html"))
        }),
    ];
    for (expected, tamper) in cases {
        let audited = Audited::new(FILES);
        tamper(&audited).unwrap();
        let (status, text) = outcome(audited.run(&["verify", "../pack"]));
        assert_eq!((status, text.lines().next().unwrap()), (1, expected));
    }
}

#[test]
fn only_the_kept_digest_shows_a_rewritten_manifest() {
    let audited = Audited::new(FILES);
    let sum = |text: &str| hex::encode(Sha256::digest(text));
    let manifest =
        audited.text("SHA256SUMS").replace(&sum(&audited.text("findings.json")), &sum("{}"));
    fs::write(audited.path("findings.json"), "{}").unwrap();
    fs::write(audited.path("SHA256SUMS"), manifest).unwrap();
    assert_eq!(outcome(audited.run(&["verify", "../pack"])).0, 0);
    assert_eq!(outcome(audited.run(&["verify", "../pack", "--digest", digest(&audited)])).0, 1);
    assert_eq!(outcome(audited.run(&["verify", "../pack", "--digest", "abc"])).0, 2);
}

#[test]
fn the_timeline_survives_a_new_folder_and_a_lost_cache() {
    let audited = Audited::new(FILES);
    stdout_of(audited.run(&["audit", "--out", "../second"]));
    fs::remove_dir_all(audited.checkout.home().join(".cache")).unwrap();
    audited.checkout.write("requirements.txt", "alpha==1.0\nbeta==2.0\n");
    stdout_of(audited.run(&["audit", "--out", "../second"]));
    let timeline = audited.json("../second/timeline.json");
    let [first, second, third] = items(&timeline["audits"]) else { panic!("{timeline}") };
    assert_eq!(first["digest"], digest(&audited));
    assert!(second["digest"].is_string() && third["digest"].is_null());
    assert_eq!(
        [&second["subject"]["uncommitted"], &third["subject"]["uncommitted"]],
        [false, true]
    );
    assert_eq!([&second["packages"], &third["packages"]], [1, 2]);
}

#[test]
fn a_bare_repository_and_an_earlier_commit_can_be_audited() {
    let audited = Audited::new(FILES);
    let first = audited.checkout.git(&["rev-parse", "HEAD"]);
    audited
        .checkout
        .commit("Add", &[("sample/go.mod", "module a\ngo 1.22\nrequire example.com/b v1.0.0\n")]);
    audited.checkout.git(&["clone", "-q", "--bare", ".", "../shop.git"]);
    let coverage = |flags: &[&str]| {
        stdout_of(
            audited.run(&[&["audit", "--repo", "../shop.git", "--out", "../pack"], flags].concat()),
        );
        audited.json("coverage.json")
    };
    assert_eq!(items(&coverage(&[])["ecosystems"]).len(), 2);
    assert_eq!(
        coverage(&["--exclude", "sample"])["files"][1]["reason"],
        "Not read: 1 dependency file left out with `--exclude`."
    );
    assert_eq!(items(&coverage(&["--rev", "HEAD~"])["ecosystems"]).len(), 1);
    let subject = serde_json::json!({ "name": "shop", "commit": first, "uncommitted": false });
    assert_eq!(audited.json("findings.json")["subject"], subject);
}

#[test]
fn bad_input_gets_one_line() {
    let audited = Audited::new(FILES);
    let cases: [&[&str]; 7] = [
        &["audit"],
        &["audit", "--out", "."],
        &["audit", "--out", "../pack", "--rev", "nowhere"],
        &["audit", "--fix", "omega"],
        &["audit", "--fix", "Alpha"],
        &["audit", "--all"],
        &["verify", "nowhere"],
    ];
    let line =
        |args| Some(outcome(audited.run(args))).filter(|(status, _)| *status == 2).unwrap().1;
    insta::assert_snapshot!(cases.map(line).concat());
}

#[test]
fn the_scanner_is_offline_and_downloads_only_when_asked() {
    let audited = Audited::new(FILES);
    let (scanner, calls) = (audited.path("../scanner"), audited.path("../calls"));
    fs::write(&scanner, format!("#!/bin/sh\necho \"$*\" >>'{}'\nexit 127\n", calls.display()))
        .unwrap();
    fs::set_permissions(&scanner, fs::Permissions::from_mode(0o755)).unwrap();
    let database = audited.path("../.cache/osv-scanner/PyPI");
    fs::create_dir_all(&database).and_then(|()| fs::write(database.join("all.zip"), "")).unwrap();
    let config = audited.checkout.config(&format!("[audit]\nscanner = {scanner:?}\n"));
    let audit = ["--config", &config, "audit", "--out", "../pack"];
    assert!(stdout_of(audited.run(&audit)).contains("Not checked: OSV-Scanner failed"));
    let (status, text) = outcome(audited.run(&[&audit[..], &["--download-advisories"]].concat()));
    assert!(status == 2 && text.contains("cannot download the advisories for PyPI"), "{text}");
    let calls = fs::read_to_string(calls).unwrap();
    assert!(calls.lines().all(|call| call.starts_with("scan source --offline ")), "{calls}");
    assert_eq!(
        calls.lines().map(|call| call.contains("--download")).collect::<Vec<_>>(),
        [false, true, false]
    );
}

#[test]
fn a_file_that_is_denied_or_excluded_is_not_read_for_a_manifest_that_includes_it() {
    use proofmark::audit::Snapshot;
    let checkout = crate::support::checkout::Checkout::new();
    let files =
        [("requirements.txt", "-rvault/base.txt\nopen==1\n"), ("vault/base.txt", "shut==1\n")];
    checkout.commit("Start", &files);
    let repo = proofmark::git::Repo::open(&checkout.dir()).unwrap();
    let names = |snapshot: anyhow::Result<Snapshot>| -> Vec<_> {
        snapshot.unwrap().inventory.components.into_iter().map(|it| it.release.name).collect()
    };
    assert_eq!(names(Snapshot::new(&repo, "", None, &[])), ["open", "shut"]);
    assert_eq!(names(Snapshot::new(&repo, "", None, &["vault".parse().unwrap()])), ["open"]);
    let denied = vec!["vault".to_owned()].try_into().unwrap();
    assert_eq!(names(Snapshot::without(&repo, "", None, &denied)), ["open"]);
}
