//! `broken-caller`. Each file under `callers/` is one change. `=== path` begins a file, and a line
//! may begin with a sign: `-|` only before, `+|` only after, `!|` left behind and to be named,
//! `+!` added and to get a comment of its own. Nothing else may be reported.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use serde_json::Value;

use super::{findings, messages, run};
use crate::support::checkout::Checkout;
use crate::support::scripted_model::{Question, ScriptedModel};

const RULE: &str = "broken-caller";

fn reported(report: &Value) -> BTreeSet<String> {
    let place = Regex::new(r"[\w./-]+:[0-9]+").unwrap();
    let of_finding = |finding: &Value| {
        let message = finding["message"].as_str().unwrap();
        match message.contains("The definition at") || message.contains("offers nothing") {
            true => vec![format!("{}:{}", finding["path"].as_str().unwrap(), finding["line"])],
            false => place.find_iter(message).map(|it| it.as_str().to_owned()).collect(),
        }
    };
    findings(report, RULE).into_iter().flat_map(of_finding).collect()
}

fn check(scene: &str) {
    let (mut versions, mut expected, mut path) =
        ([BTreeMap::<_, String>::new(), BTreeMap::new()], BTreeSet::new(), "");
    for line in scene.lines() {
        if let Some(next) = line.strip_prefix("=== ") {
            path = next;
            continue;
        }
        let (sign, code) = line
            .split_at_checked(2)
            .filter(|(sign, _)| ["-|", "+|", "!|", "+!"].contains(sign))
            .unwrap_or(("", line));
        for (files, other) in versions.iter_mut().zip(['+', '-']) {
            if !sign.starts_with(other) {
                files.entry(path).or_default().extend([code, "\n"]);
            }
        }
        if sign.contains('!') {
            expected.insert(format!("{path}:{}", versions[1][path].lines().count()));
        }
    }
    let [before, after] = versions
        .each_ref()
        .map(|files| files.iter().map(|(path, text)| (*path, text.as_str())).collect::<Vec<_>>());
    let checkout = Checkout::with_change(&before, &after);
    for gone in versions[0].keys().filter(|path| !versions[1].contains_key(*path)) {
        checkout.git(&["rm", "-q", gone]);
    }
    let cold = checkout.review(&["--no-model"]);
    assert_eq!(reported(&cold), expected, "{:#?}", messages(&cold, RULE));
    run(&checkout, &["index", "--head", "main"]);
    assert_eq!(checkout.review(&["--no-model"]), cold, "a warm index gives the same review");
}

macro_rules! scenes {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!("callers/", stringify!($name), ".txt")));
        }
    )*};
}

scenes!(python javascript typescript components go rust java kotlin csharp c cpp php ruby swift shell);

fn renaming(extra: &[(&str, &str)]) -> Checkout {
    let before = [
        ("money.py", "def with_tax(amount):\n    return amount\n"),
        ("cart.py", "from money import with_tax\n\ntotal = with_tax(private_margin)\n"),
    ];
    Checkout::with_change(
        &[&before, extra].concat(),
        &[("money.py", "def add_tax(amount):\n    return amount\n")],
    )
}

#[test]
fn the_comment_sits_on_the_change_and_quotes_nothing_from_outside() {
    let report = renaming(&[]).review(&["--no-model"]);
    let [finding] = findings(&report, RULE)[..] else { panic!("{report:#}") };
    assert_eq!(
        (&finding["path"], &finding["line"], &finding["side"]),
        (&"money.py".into(), &1.into(), &"new".into())
    );
    assert_eq!(
        finding["message"],
        "The old name `with_tax` is still in use. It is now `add_tax`, but not at `cart.py:1`, `cart.py:3`."
    );
    assert!(!report.to_string().contains("private_margin"));
}

#[test]
fn a_denied_file_is_not_named_and_a_disabled_rule_is_silent() {
    for policy in ["deny = [\"cart.py\"]\n", "disable = [\"broken-caller\"]\n"] {
        let report = renaming(&[(".proofmark.toml", policy)]).review(&["--no-model"]);
        assert!(!report.to_string().contains("cart.py"), "{report:#}");
    }
}

#[test]
fn a_cache_that_is_unusable_or_damaged_changes_nothing() {
    let checkout = renaming(&[]);
    let cache = checkout.home().join(".cache");
    std::fs::write(&cache, "a file where the folder should be").unwrap();
    let report = checkout.review(&["--no-model"]);
    assert_eq!((findings(&report, RULE).len(), &report["complete"]), (1, &true.into()));

    std::fs::remove_file(&cache).unwrap();
    run(&checkout, &["index"]);
    for kept in [0, 4096] {
        for file in std::fs::read_dir(cache.join("proofmark/index")).unwrap() {
            let path = file.unwrap().path();
            let mut bytes = std::fs::read(&path).unwrap();
            bytes.iter_mut().skip(kept).for_each(|byte| *byte = 0x55);
            std::fs::write(path, bytes).unwrap();
        }
        assert_eq!(checkout.review(&["--no-model"]), report);
        run(&checkout, &["index"]);
    }
}

#[test]
fn a_file_that_cannot_be_parsed_is_not_taken_for_clean() {
    let deep =
        format!("from money import with_tax\nx = {}1{}\n", "[\n".repeat(600), "]\n".repeat(600));
    let report = renaming(&[("deep.py", &deep)]).review(&["--no-model"]);
    assert_eq!(
        (&report["complete"], &report["files"][0]["status"]),
        (&false.into(), &"partial".into())
    );
    assert!(report["notes"].to_string().contains("`deep.py` could not be parsed"), "{report:#}");
}

#[test]
fn a_moved_file_has_no_line_for_a_comment_and_gets_a_note() {
    let checkout = Checkout::with_change(
        &[
            ("a/tax.ts", "export const rate = 19;\n"),
            ("a/cart.ts", "import { rate } from './tax';\n"),
        ],
        &[],
    );
    checkout.git(&["mv", "a/tax.ts", "tax.ts"]);
    let report = checkout.review(&["--no-model"]);
    assert!(report["notes"].to_string().contains("`rate` has moved"), "{report:#}");
}

#[test]
fn the_second_look_sees_what_the_line_calls_unless_it_is_denied() {
    for (policy, is_shown) in [("", true), ("deny = [\"money.py\"]\n", false)] {
        let before = [
            ("money.py", "def with_tax(amount):\n    return amount * 119\n"),
            (".proofmark.toml", policy),
        ];
        let checkout = Checkout::with_change(
            &before,
            &[(
                "cart.py",
                "from money import with_tax\n\n\ndef total(net):\n    return with_tax(net) * 100\n",
            )],
        );
        let model = ScriptedModel::start();
        model.finds(
            "return with_tax(net) * 100",
            "The amount is scaled twice, so the total is too large.",
        );
        checkout.review(&["--config", &checkout.config(&model.config())]);
        assert_eq!(
            model.prompts(Question::SecondLook)[0].contains("return amount * 119"),
            is_shown
        );
    }
}
