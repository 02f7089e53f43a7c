//! `undoes-a-fix`, on real histories.

use serde_json::Value;

use crate::support::checkout::Checkout;

const BUGGY: &str = "def pages(rows, size):\n    count = len(rows) // size\n    return count\n";
const FIXED: &str = "def pages(rows, size):\n    count = -(-len(rows) // size)\n    return count\n";

/// On the branch `topic`, after a fix on `main`, whose id is given too.
fn after_fix(subject: &str) -> (Checkout, String) {
    let checkout = Checkout::new();
    checkout.commit("Start", &[("pages.py", BUGGY)]);
    let fix = checkout.commit(subject, &[("pages.py", FIXED)]);
    checkout.commit("Add notes", &[("notes.txt", "notes\n")]);
    checkout.git(&["switch", "-q", "-c", "topic"]);
    (checkout, fix)
}

fn comments(checkout: &Checkout, flags: &[&str]) -> Vec<Value> {
    let report = checkout.review(&[&["--no-model"], flags].concat());
    let findings = report["findings"].as_array().unwrap().iter();
    findings.filter(|finding| finding["rule"] == "undoes-a-fix").cloned().collect()
}

#[test]
fn cites_the_fix_without_mentioning_or_closing_anything() {
    let (checkout, fix) = after_fix("Fix the last page, closes #7 for @dev");
    checkout.commit("Tidy up", &[("pages.py", BUGGY)]);
    let [comment] = &comments(&checkout, &[])[..] else { panic!("not one comment") };
    assert_eq!((&comment["line"], &comment["side"]), (&2.into(), &"new".into()));
    let output =
        checkout.proofmark().args(["review", "--no-model", "--format", "markdown"]).output();
    let markdown = String::from_utf8(output.unwrap().stdout).unwrap();
    let citation = format!("`{fix:.10}` (`Fix the last page, closes #7 for @dev`)");
    assert!(markdown.contains(&citation), "{markdown}");
}

#[test]
fn an_announced_revert_is_exempt() {
    let (checkout, fix) = after_fix("Fix the last page (#7)");
    checkout.git(&["revert", "--no-edit", &fix]);
    assert!(comments(&checkout, &[]).is_empty());
    checkout.git(&["commit", "-q", "--amend", "-m", &format!("{fix:.8} was wrong")]);
    assert!(comments(&checkout, &[]).is_empty());
    checkout.git(&["commit", "-q", "--amend", "-m", "Drop #7"]);
    assert!(comments(&checkout, &[]).is_empty());
    checkout.git(&["commit", "-q", "--amend", "-m", "Tidy up (#71)"]);
    assert_eq!(comments(&checkout, &[]).len(), 1);
}

#[test]
fn a_fix_that_gives_way_to_other_code_is_not_undone() {
    let (checkout, _) = after_fix("Fix the last page");
    let reworked = "def pages(rows, size):\n    count = len(rows) // size\n    return count\n\n\
        def rest(rows, size):\n    return len(rows) % size\n";
    checkout.write("pages.py", reworked);
    assert!(comments(&checkout, &[]).is_empty());
    checkout.write("pages.py", format!("{BUGGY}\ndef title(book):\n    return book.title\n"));
    assert_eq!(comments(&checkout, &[]).len(), 1);
}

#[test]
fn only_a_bug_fix_counts() {
    for subject in ["Round up", "Fix lint warnings", "Add a prefix"] {
        let (checkout, _) = after_fix(subject);
        checkout.write("pages.py", BUGGY);
        assert!(comments(&checkout, &[]).is_empty(), "{subject}");
    }
}

#[test]
fn a_fix_on_another_branch_does_not_count_though_it_is_cached() {
    let (checkout, fix) = after_fix("Fix the last page");
    checkout.commit("Tidy up", &[("pages.py", BUGGY)]);
    assert_eq!(comments(&checkout, &[]).len(), 1);
    checkout.git(&["switch", "-q", "-c", "other", &format!("{fix}^")]);
    let base = checkout.commit("Round up", &[("pages.py", FIXED)]);
    checkout.commit("Tidy up", &[("pages.py", BUGGY)]);
    assert!(comments(&checkout, &["--base", &base]).is_empty());
}

#[test]
fn a_fix_newer_than_the_cache_is_found_in_a_file_that_has_moved() {
    let checkout = Checkout::new();
    checkout.commit("Start", &[("pages.py", BUGGY)]);
    checkout.write("pages.py", FIXED);
    assert!(comments(&checkout, &[]).is_empty());
    checkout.commit("Fix the last page", &[]);
    std::fs::remove_file(checkout.dir().join("pages.py")).unwrap();
    checkout.commit("Move", &[("src/pages.py", FIXED)]);
    checkout.write("src/pages.py", BUGGY);
    assert_eq!(comments(&checkout, &[]).len(), 1);
}

#[test]
fn lines_that_move_to_another_file_are_not_undone() {
    let checkout = Checkout::new();
    let (without, with) = ("open_door()\nenter()\n", "open_door()\nwipe_feet()\nenter()\n");
    checkout.commit("Start", &[("visit.py", without)]);
    checkout.commit("Fix the dirty floor", &[("visit.py", with)]);
    checkout.write("visit.py", without);
    assert_eq!(comments(&checkout, &[])[0]["side"], "old");
    checkout.write("door.py", "wipe_feet()\n");
    assert!(comments(&checkout, &[]).is_empty());
}

#[test]
fn a_cache_that_is_damaged_or_cannot_be_written_costs_only_time() {
    let (checkout, _) = after_fix("Fix the last page");
    checkout.write("pages.py", BUGGY);
    let cache = checkout.home().join(".cache");
    std::fs::write(&cache, "a file where the folder should be").unwrap();
    assert_eq!(comments(&checkout, &[]).len(), 1);
    std::fs::remove_file(&cache).unwrap();
    std::fs::create_dir_all(cache.join("proofmark")).unwrap();
    std::fs::write(cache.join("proofmark/history.sqlite"), "damaged ".repeat(99)).unwrap();
    assert_eq!(comments(&checkout, &[]).len(), 1);
}
