//! Files as people really save and name them.

use super::*;

#[test]
fn every_encoding_and_line_end_gives_the_same_finding() {
    let clean = format!("# Größe\n{MISTAKE}");
    let utf16 = |text: &str| {
        [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
    };
    let forms: [Vec<u8>; 6] = [
        clean.clone().into(),
        clean.replace('\n', "\r\n").into(),
        format!("\u{feff}{clean}").into(),
        clean.chars().map(|c| c as u8).collect(),
        utf16(&clean),
        clean.trim_end().into(),
    ];
    let reports = forms.map(|bytes| {
        let checkout = Checkout::with_change(&[], &[]);
        checkout.write("a.py", bytes);
        checkout.commit("Add", &[]);
        checkout.review(&["--no-model", "--head", "topic"])
    });
    assert_eq!(findings(&reports[0]), ["a.py:2 mutable-default"]);
    reports.iter().for_each(|report| assert_eq!(report, &reports[0]));
}

#[test]
fn odd_names_beside_a_binary_are_all_read() {
    let mut names = [
        "naïve file.py",
        "it's \"quoted\".py",
        "-dash.py",
        "tab\tand\nbreak.py",
        ":(glob)*.py",
        "a|b`c.py",
    ];
    names.sort_unstable();
    let checkout = Checkout::with_change(&[], &names.map(|name| (name, MISTAKE)));
    checkout.commit("Binary", &[("logo.png", "\u{89}PNG\0\0")]);
    let expected = names.map(|name| format!("{name}:1 mutable-default"));
    assert_eq!(findings(&checks(&checkout)), expected);
    assert_eq!(findings(&checkout.review(&["--no-model", "--head", "topic"])), expected);
}

#[test]
fn a_script_is_known_by_its_first_line() {
    let checkout = Checkout::with_change(
        &[],
        &[
            ("bin/tidy", "#!/bin/sh\r\nrm -rf $1/*\r\n"),
            ("bin/tool", &format!("\u{feff}#!/usr/bin/env python3\n{MISTAKE}")),
        ],
    );
    let mut found = findings(&checks(&checkout));
    found.sort();
    assert_eq!(found, ["bin/tidy:2 unquoted-shell-variable", "bin/tool:2 mutable-default"]);
}

#[test]
fn new_line_ends_bring_nothing_in() {
    let crlf = MISTAKE.replace('\n', "\r\n");
    let checkout = Checkout::with_change(
        &[("a.py", MISTAKE), ("b.py", MISTAKE)],
        &[("a.py", &crlf), ("b.py", &format!("{crlf}x = 1\r\n"))],
    );
    let report = checkout.review(&["--no-model", "--head", "topic"]);
    assert_eq!(row(&report, "a.py")["reason"], "only its line ends or encoding changed");
    assert_eq!(findings(&report), [""; 0]);
}

#[test]
fn a_line_that_is_not_utf8_gets_its_comment_but_no_damaged_fix() {
    let checkout = Checkout::with_change(&[], &[]);
    checkout.write("a.sh", b"rm -rf $1/* # Gr\xF6\xDFe\n");
    let report = checks(&checkout);
    assert_eq!(findings(&report), ["a.sh:1 unquoted-shell-variable"]);
    assert_eq!(report["findings"][0]["suggestion"], Value::Null);
}

#[test]
fn carriage_returns_alone_are_a_named_gap() {
    let report = checks(&Checkout::with_change(&[], &[("a.py", &MISTAKE.replace('\n', "\r"))]));
    assert!(row(&report, "a.py")["reason"].as_str().unwrap().contains("carriage returns"));
    assert_eq!(report["complete"], false);
}
