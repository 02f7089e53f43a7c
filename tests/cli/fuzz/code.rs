//! Every language's lowering with the rules and the index on top, and through the rules' examples
//! the readers of format strings, regular expressions, SQL and suppression comments.

use std::collections::HashSet;

use fastrand::Rng;
use proofmark::checks::catalog;
use proofmark::model::PairSet;
use regex::{Regex, regex};

use super::change::{Case, Files, assert_survives};
use super::damage::damaged;
use super::rounds;

const CASES: usize = 300;
const ATTRIBUTES: &str = "*.min.js linguist-generated=true\n\"a b/**\" linguist-vendored\n/[ab]{c,d}? -linguist-generated\n";

fn one_file(path: &str, before: Option<&str>, after: &str) -> Case {
    let files = |text: &str| vec![(path.to_owned(), text.to_owned())];
    Case { before: before.map(files).unwrap_or_default(), after: files(after) }
}

fn single_files() -> Vec<Case> {
    let examples = catalog().flat_map(|rule| rule.bad.iter().chain(rule.good));
    let pairs = [PairSet::Calibration, PairSet::Evaluation].into_iter().flat_map(PairSet::pairs);
    let pairs = pairs.map(|pair| pair.buggy);
    examples
        .map(|it| one_file(it.path, it.before, it.code))
        .chain(pairs.map(|it| one_file(&it.path, Some(it.old.as_str()), it.new.as_str())))
        .collect()
}

/// The changes of several files that test `broken-caller`.
fn scenes() -> Vec<Case> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/graph/callers"));
    let mut texts: Vec<_> =
        folder.unwrap().map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap()).collect();
    texts.sort();
    let without = |signs: &Regex, text: &str| -> Files {
        let text = signs.replace_all(text, "");
        let files = text.split("=== ").skip(1).filter_map(|file| file.split_once('\n'));
        files.map(|(path, code)| (path.to_owned(), code.to_owned())).collect()
    };
    let case = |text: &String| Case {
        before: without(regex!(r"(?m)^(?:\+[|!].*\n|[-!]\|)"), text),
        after: without(regex!(r"(?m)^(?:-\|.*\n|[+!][|!])"), text),
    };
    texts.iter().map(case).collect()
}

/// In a folder of its own, except for a workflow, which counts only at the top.
fn placed(path: &str, number: usize) -> String {
    match path.split_once("/workflows/") {
        Some((forge, name)) => format!("{forge}/workflows/{number}-{name}"),
        None => format!("case{number}/{path}"),
    }
}

fn damaged_case(rng: &mut Rng, sample: &Case, other: &str, number: usize) -> Case {
    let is_edit_of_itself = rng.u8(..4) == 0;
    let mut side = |files: &Files, chance: f32| -> Files {
        let file = |(path, text): &(String, String)| {
            let text = if rng.f32() < chance { damaged(rng, text, other) } else { text.clone() };
            (placed(path, number), text)
        };
        files.iter().map(file).collect()
    };
    let before = if is_edit_of_itself { &sample.after } else { &sample.before };
    let mut case = Case { before: side(before, 0.3), after: side(&sample.after, 0.9) };
    if number.is_multiple_of(20) {
        case.before.push((placed(".gitattributes", number), damaged(rng, ATTRIBUTES, other)));
    }
    case
}

#[test]
fn damaged_code_is_reviewed_and_indexed() {
    let (files, scenes) = (single_files(), scenes());
    for mut rng in rounds() {
        let case = |number: usize| {
            let samples = if number.is_multiple_of(25) { &scenes } else { &files };
            let [sample, other] = [samples, &files].map(|from| rng.choice(from).unwrap());
            damaged_case(&mut rng, sample, &other.after[0].1, number)
        };
        let cases: Vec<_> = (0..CASES).map(case).collect();
        let report = assert_survives(
            &cases,
            &[&["docs", "--no-model"], &["review", "--no-model", "--format", "json"]],
        );
        let rules: HashSet<_> =
            regex!(r#""rule": ".*""#).find_iter(&report).map(|it| it.as_str()).collect();
        assert!(rules.len() >= 15, "the damage leaves the rules too little to read: {rules:?}");
    }
}

#[test]
fn what_a_grammars_scanner_cannot_take_is_kept_from_it() {
    let stairs = |step: &str| String::from_iter((0..520).map(|at| " ".repeat(at) + step));
    let python = format!("{}{:520}'a'\n", stairs("if a:\n"), "");
    let ruby = format!("x = <<{}\nb\n", "A".repeat(300));
    let rule = "[[rules]]\nid = 'a'\nlanguage = 'kotlin'\npattern = 'f($A)'\nmessage = 'No.'\n";
    let cases = [
        one_file(".proofmark.toml", Some(rule), rule),
        one_file("a.kt", None, "class A\n@Marked"),
        one_file("b.kt", None, "class B {\n  val x = 1\n  @One @Two(a, é"),
        one_file("c.kt", None, "val x = 1\n@Marked fun g() = f(x)"),
        one_file("a.yml", None, &"- ".repeat(300)),
        one_file("b.yml", None, &stairs("a:\n")),
        one_file("setup.py", None, &python),
        one_file("Gemfile", None, &ruby),
    ];
    let report = assert_survives(&cases, &[&["index"], &["review", "--no-model"]]);
    assert!(report.contains("c.kt:2"), "{report}");
}
