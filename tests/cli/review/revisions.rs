use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn with_no_flags_the_branch_and_its_uncommitted_edits_are_read() {
    let checkout = Checkout::with_change(
        &[(".gitignore", "ignored.py\n"), ("edited.py", "x = 1\n"), ("touched.py", "y = 1\n")],
        &[("committed.py", MISTAKE)],
    );
    for path in ["edited.py", "sub/new.py", "ignored.py"] {
        checkout.write(path, MISTAKE);
    }
    checkout.write("touched.py", "y = 1\n");
    let report = checkout.review(&["--no-model", "--repo", "sub"]);
    assert_eq!(paths(&report), ["committed.py", "edited.py", "sub/new.py"]);
    assert_eq!(findings(&report).len(), 3);
    assert_eq!(paths(&checkout.review(&["--no-model", "--head", "topic"])), ["committed.py"]);
}

#[test]
fn what_the_base_gained_since_is_not_the_authors_removal() {
    let checkout = Checkout::with_change(&[("a.py", "x = 1\n")], &[("b.py", "y = 1\n")]);
    checkout.git(&["switch", "-q", "main"]);
    checkout.commit("Move on", &[("a.py", "x = 1\nz = 2\n")]);
    assert_eq!(
        paths(&checkout.review(&["--no-model", "--base", "main", "--head", "topic"])),
        ["b.py"]
    );
}

#[test]
fn on_the_default_branch_only_what_is_not_pushed_is_read() {
    let checkout = Checkout::new();
    let pushed = checkout.commit("Start", &[("a.py", MISTAKE)]);
    checkout.commit("More", &[("b.py", "x = 1\n")]);
    assert_eq!(checks(&checkout)["overview"], "There is no change to review.");
    checkout.git(&["update-ref", "refs/remotes/origin/main", &pushed]);
    assert_eq!(paths(&checks(&checkout)), ["b.py"]);
}

#[test]
fn a_repository_without_commits_is_read() {
    let checkout = Checkout::new();
    checkout.write("a.py", MISTAKE);
    assert_eq!(findings(&checks(&checkout)), ["a.py:1 mutable-default"]);
}

#[test]
fn a_file_moved_without_git_mv_brings_nothing_in() {
    let checkout = Checkout::with_change(&[("a.py", MISTAKE)], &[]);
    std::fs::rename(checkout.dir().join("a.py"), checkout.dir().join("b.py")).unwrap();
    let report = checks(&checkout);
    assert_eq!(row(&report, "b.py")["renamed_from"], "a.py");
    assert_eq!(findings(&report), [""; 0]);
}

#[test]
fn a_bare_repository_is_read() {
    let checkout = Checkout::with_change(&[], &[("a.py", MISTAKE)]);
    checkout.git(&["clone", "-q", "--bare", ".", "../bare.git"]);
    let report = checkout.review(&[
        "--no-model",
        "--repo",
        "../bare.git",
        "--base",
        "main",
        "--head",
        "topic",
    ]);
    assert_eq!(findings(&report), ["a.py:1 mutable-default"]);
}

#[test]
fn the_repository_is_not_written_to_and_none_of_its_programs_run() {
    let checkout = Checkout::with_change(
        &[(".gitattributes", "*.py filter=own diff=own\n"), ("a.py", "x = 1\n")],
        &[],
    );
    let (program, trace) = (checkout.home().join("program"), checkout.home().join("ran"));
    std::fs::write(&program, format!("#!/bin/sh\ntouch {}\ncat\n", trace.display())).unwrap();
    std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
    for key in ["filter.own.clean", "diff.own.textconv", "diff.external", "core.fsmonitor"] {
        checkout.git(&["config", key, program.to_str().unwrap()]);
    }
    checkout.git(&["config", "filter.own.required", "true"]);
    std::fs::rename(checkout.dir().join("a.py"), checkout.dir().join("b.py")).unwrap();
    checkout.write("c.py", MISTAKE);
    let before = contents(&checkout.dir());
    assert_eq!(findings(&checks(&checkout)), ["c.py:1 mutable-default"]);
    assert!(before == contents(&checkout.dir()));
    assert!(!trace.exists());
}

fn contents(path: &std::path::Path) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| contents(&entry.unwrap().path())).collect(),
        Err(_) => vec![(path.to_owned(), std::fs::read(path).unwrap())],
    }
}
