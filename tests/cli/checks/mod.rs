//! The checks as a user meets them. Each rule's own examples run beside its source.

use serde_json::Value;

use crate::support::checkout::{Checkout, stdout_of};

fn review(before: &[(&str, &str)], after: &[(&str, &str)]) -> Value {
    Checkout::with_change(before, after).review(&["--no-model"])
}

/// Each finding as `path:line rule`, with `-` before a removed line.
fn places(report: &Value) -> Vec<String> {
    let place = |it: &Value| {
        let sign = if it["side"] == "old" { "-" } else { "" };
        format!(
            "{}:{sign}{} {}",
            it["path"].as_str().unwrap(),
            it["line"],
            it["rule"].as_str().unwrap()
        )
    };
    let mut places: Vec<_> = report["findings"].as_array().unwrap().iter().map(place).collect();
    places.sort();
    places
}

fn rules(args: &[&str]) -> std::process::Output {
    Checkout::new().proofmark().arg("rules").args(args).output().unwrap()
}

#[test]
fn only_what_the_change_brought_in_is_reported() {
    let before = "function f() {\n  g(a == b);\n}\nh(c == d);\n";
    let after = "h(c == d);\nfunction f() {\n  if (x) {\n    g(a == b);\n  }\n  g(e == f);\n}\n";
    assert_eq!(places(&review(&[("a.js", before)], &[("a.js", after)])), ["a.js:6 loose-equality"]);
}

#[test]
fn a_fault_caused_by_a_removal_stands_on_the_removed_line() {
    let before = "import json\nimport os\n\nprint(json.dumps(os.name))\n";
    let report = review(&[("a.py", before)], &[("a.py", &before.replace("import json\n", ""))]);
    assert_eq!(places(&report), ["a.py:-1 removed-but-used"]);
    assert!(report["findings"][0]["message"].as_str().unwrap().contains("line 3"));
}

#[test]
fn code_from_another_file_is_not_new_but_must_still_find_its_names() {
    let code = "def save(rows=[]):\n    rows.append(1)\n    return json.dumps(rows)\n";
    let before = format!("import json\nprint(json)\n{code}");
    let after = [("a.py", "import json\nprint(json)\n"), ("b.py", code)];
    assert_eq!(places(&review(&[("a.py", &before)], &after)), ["b.py:3 undefined-name"]);
}

#[test]
fn an_unquoted_variable_that_recurs_in_a_file_is_said_once() {
    let script = |count| (0..count).map(|n| format!("echo {n} | tee -a $1\n")).collect::<String>();
    let before = [("README.md", "Tools\n")];
    assert_eq!(places(&review(&before, &[("a.sh", &script(3))])).len(), 3);
    let report = review(&before, &[("a.sh", &(script(9) + "rm $2\n"))]);
    assert_eq!(
        places(&report),
        ["a.sh:1 unquoted-shell-variable", "a.sh:10 unquoted-shell-variable"]
    );
    let first = &report["findings"][0];
    assert!(first["message"].as_str().unwrap().contains("8 more changed lines"), "{first}");
    assert_eq!(first["suggestion"], "echo 0 | tee -a \"$1\"");
}

#[test]
fn one_removal_gets_one_comment() {
    let before = "void f(void) {\n  T *p = malloc(9);\n  if (!p) return;\n  p->a = 1;\n}\n";
    let after = before.replace("  if (!p) return;\n", "");
    let report = review(&[("a.c", before)], &[("a.c", &after)]);
    assert_eq!(places(&report), ["a.c:-3 unchecked-allocation"]);
}

#[test]
fn a_suppression_counts_only_for_the_rule_that_it_names() {
    let python = "def a(x=[]): ...  # noqa\ndef b(x=[]): ...  # noqa: E501\ndef c(x=[]): ...  # nosec\n\
        def d(x=[]): ...  # proofmark: ignore mutable-default\n\
        def e(q, x): q(f\"SELECT a FROM t WHERE b = {x}\")  # nosec B608\n";
    let script = "// eslint-disable-next-line eqeqeq -- ids are strings\nf(a == 1);\nf(a == 2);\n\
        /* eslint-disable eqeqeq */\nf(a == 3);\n/* eslint-enable eqeqeq */\nf(a == 4);\n";
    let shell = "#!/bin/sh\n# shellcheck disable=SC2086\n\ntrue\nrm $1\n";
    assert_eq!(
        places(&review(&[], &[("a.py", python), ("a.js", script), ("a.sh", shell)])),
        [
            "a.js:3 loose-equality",
            "a.js:7 loose-equality",
            "a.py:2 mutable-default",
            "a.py:3 mutable-default"
        ]
    );
}

#[test]
fn tests_are_held_to_what_matters_there_and_fixtures_to_nothing() {
    let code = "def test_a(q, count, name):\n    q(f\"SELECT a FROM t WHERE b = '{name}'\")\n    count() == 1\n";
    assert_eq!(
        places(&review(&[], &[("tests/test_a.py", code), ("tests/fixtures/a.py", code)])),
        ["tests/test_a.py:3 dropped-result"]
    );
}

#[test]
fn a_change_is_described_by_the_definitions_that_it_touches() {
    let before = "class Orders:\n    def load(self):\n        return 1\n\ndef old():\n    pass\n";
    let after = "class Orders:\n    def load(self):\n        return 2\n\ndef export_csv(a):\n    return a\n";
    let report = review(&[("a.py", before)], &[("a.py", after)]);
    assert_eq!(
        report["files"][0]["summary"],
        "Adds `export_csv`; changes `Orders.load`; removes `old`."
    );
}

#[test]
fn rules_lists_explains_and_corrects() {
    let list = stdout_of(rules(&[]));
    assert!(proofmark::checks::catalog().all(|rule| list.contains(rule.id)));
    assert!(stdout_of(rules(&["range-past-end"])).contains("0..=items.len()"));
    let wrong = rules(&["mutable-defaults"]);
    assert_eq!(wrong.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&wrong.stderr).contains("the closest is `mutable-default`"));
}

#[test]
fn the_manual_is_up_to_date() {
    let written = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md"));
    let is_current = written.is_ok_and(|it| it == stdout_of(rules(&["--markdown"])));
    assert!(is_current, "run `cargo run -- rules --markdown > docs/rules.md`");
}
