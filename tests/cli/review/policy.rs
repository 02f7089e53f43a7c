use super::*;
use crate::support::scripted_model::ScriptedModel;

const POLICY: &str = ".proofmark.toml";

fn with_policy(policy: &str, after: &[(&str, &str)]) -> Checkout {
    Checkout::with_change(&[(POLICY, policy)], after)
}

fn messages(report: &Value) -> Vec<&str> {
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["message"].as_str().unwrap())
        .collect()
}

#[test]
fn ignored_files_and_disabled_rules_are_silent() {
    let paths = [
        "fixtures/a.py",
        "src/fixtures/b.py",
        "src/old_c.py",
        "top/d.py",
        "src/top/e.py",
        "win/f.py",
    ];
    let policy = "\u{feff}ignore = [\"fixtures/\", \"old_*.py\", \"/top\", 'win\\*.py']\r\ndisable = [\"sql-from-values\"]\r\n";
    let report = checks(&with_policy(
        policy,
        &[&paths.map(|path| (path, MISTAKE))[..], &[("q.py", INJECTION)]].concat(),
    ));
    assert_eq!(findings(&report), ["src/top/e.py:1 mutable-default"]);
    assert_eq!(row(&report, "top/d.py")["reason"], "ignored by the policy");
}

#[test]
fn a_change_cannot_silence_its_own_review() {
    let report = checks(&with_policy("", &[(POLICY, "ignore = [\"*\"]\n"), ("a.py", MISTAKE)]));
    assert_eq!(findings(&report), ["a.py:1 mutable-default"]);
}

#[test]
fn the_repository_overrides_the_operators_defaults() {
    let files = [("a.py", MISTAKE), ("b.py", INJECTION)];
    let count = |policy| {
        let checkout = with_policy(policy, &files);
        findings(&checkout.review(&[
            "--no-model",
            "--config",
            &checkout.config("[policy]\nmin_severity = \"error\"\n"),
        ]))
        .len()
    };
    assert_eq!((count(""), count("min_severity = \"note\"")), (1, 2));
}

#[test]
fn a_change_that_breaks_the_policy_hears_of_it_on_that_line() {
    for (line, expected) in [
        ("ignor = [\"a\"]", "unknown key `ignor`; did you mean `ignore`?"),
        ("deny = \"secrets\"", "`deny` must be a list"),
        ("deny = [\"a[\"]", "`a[` is not a pattern"),
        ("fail_on = \"fatal\"", "`fail_on` must be one of `note`, `warning`, `error`"),
        (
            "disable = [\"mutable-defaults\"]",
            "There is no rule `mutable-defaults`. Did you mean `mutable-default`?",
        ),
        ("language = \"tlh\"", "The bot has no wording in `tlh`."),
    ] {
        let report = checks(&with_policy(
            "max_comments = 5\n",
            &[(POLICY, &format!("max_comments = 5\n{line}\n"))],
        ));
        assert_eq!(findings(&report), [".proofmark.toml:2 broken-policy"], "{line}");
        assert!(messages(&report)[0].contains(expected), "{:?}", messages(&report));
    }
}

/// All that the model was shown, and the report.
fn shown_to_model(checkout: &Checkout, settings: &str) -> (String, Value) {
    let model = ScriptedModel::start();
    let report = checkout
        .review(&["--config", &checkout.config(&format!("{}\n{settings}", model.config()))]);
    (format!("{:?}", model.calls()), report)
}

#[test]
fn denied_files_never_reach_the_model_whoever_denies_them() {
    let filler: String = (0..20).map(|n| format!("kept_{n} = {n}\n")).collect();
    let checkout = Checkout::with_change(
        &[(POLICY, "deny = [\"private\"]"), ("private/moved.py", &filler)],
        &[
            (POLICY, ""),
            ("private/a.py", MISTAKE),
            ("ops/b.py", "operators = 1\n"),
            ("c.py", "visible = 1\n"),
        ],
    );
    checkout.git(&["rm", "-q", "private/moved.py"]);
    checkout.commit("Move", &[("moved.py", &format!("{filler}smuggled = 1\n"))]);
    let (shown, report) = shown_to_model(&checkout, "[policy]\ndeny = [\"ops/**\"]");
    assert!(
        shown.contains("visible")
            && !["collect", "operators", "smuggled"].iter().any(|word| shown.contains(word)),
        "{shown}"
    );
    assert_eq!(findings(&report), ["private/a.py:1 mutable-default"]);
    assert_eq!(row(&report, "private/a.py")["reason"], "The policy keeps it from the model");
}

#[test]
fn a_broken_policy_is_named_and_denies_everything() {
    let (shown, report) =
        shown_to_model(&with_policy("denny = [\"private\"]", &[("a.py", MISTAKE)]), "");
    assert!(!shown.contains("collect"));
    assert_eq!(findings(&report), ["a.py:1 mutable-default"]);
    assert!(
        report["notes"][0]
            .as_str()
            .unwrap()
            .contains("line 1: unknown key `denny`; did you mean `deny`?")
    );
}

#[test]
fn a_broken_policy_keeps_its_gate() {
    use proofmark::config::policy::{Policy, PolicyFile};
    use proofmark::finding::Severity::{Error, Note};
    for (policy, gate) in [
        ("denny = []\nfail_on = \"error\" # Agreed.\n", Some(Error)),
        ("deny = [\nfail_on = 'error'\n", Some(Error)),
        ("fail_on = \"eror\"\n", Some(Note)),
        ("fail-on: error\n", Some(Note)),
        ("denny = []\n# fail_on = \"error\"\n", None),
    ] {
        let checkout = with_policy(policy, &[]);
        let repo = proofmark::git::Repo::open(&checkout.dir()).unwrap();
        let base = repo.resolve("main").unwrap();
        let loaded = Policy::load(&repo, &base, &base, &PolicyFile::default()).unwrap();
        assert_eq!((loaded.faults.len(), loaded.fail_on), (1, gate), "{policy}");
    }
}

fn rule(language: &str, pattern: &str, fix: &str) -> String {
    format!(
        "[[rules]]\nid = \"own\"\nlanguage = \"{language}\"\npattern = '{pattern}'\nfix = '{fix}'\nmessage = \"Use the logger. $A is lost.\"\n"
    )
}

#[test]
fn a_teams_rule_works_in_every_language() {
    for (language, path, call, around) in [
        ("python", "a.py", "print(x)", "def f(x):\n    @\n"),
        ("js", "a.js", "console.log(x)", "function f(x) {\n  @;\n}\n"),
        (
            "TypeScript",
            "a.tsx",
            "console.log(x)",
            "function f(x: string) {\n  @;\n  return <p/>;\n}\n",
        ),
        ("go", "a.go", "fmt.Println(x)", "package a; func f(x int) {\n\t@\n}\n"),
        ("rust", "a.rs", "show(x)", "fn f(x: u8) {\n    @;\n}\n"),
        ("java", "A.java", "System.out.println(x)", "class A { void f(int x) {\n    @;\n} }\n"),
        ("c#", "A.cs", "Console.WriteLine(x)", "class A { void F(int x) {\n    @;\n} }\n"),
        ("c", "a.c", "puts(x)", "void f(char *x) {\n    @;\n}\n"),
        ("c++", "a.cc", "std::puts(x)", "void f(char *x) {\n    @;\n}\n"),
        ("php", "a.php", "var_dump(x)", "<?php\n@;\n"),
        ("ruby", "a.rb", "puts(x)", "def f(x)\n  @\nend\n"),
        ("kotlin", "a.kt", "println(x)", "fun f(x: Int) {\n    @\n}\n"),
        ("bash", "a.sh", "echo x", "#!/bin/sh\n@\n"),
    ] {
        let fixed = &call.replace('x', if language == "bash" { "x x" } else { "x, x" });
        let policy = rule(language, &call.replace('x', "$A"), &fixed.replace('x', "$A"));
        let report = checks(&with_policy(&policy, &[(path, &around.replace('@', call))]));
        assert_eq!(findings(&report), [format!("{path}:2 own")], "{report}");
        assert_eq!(messages(&report), ["Use the logger. `x` is lost."]);
        assert_eq!(
            report["findings"][0]["suggestion"],
            around.replace('@', fixed).lines().nth(1).unwrap()
        );
    }
}

#[test]
fn a_teams_rule_reports_only_what_is_new_and_cannot_be_waved_off() {
    let before =
        [(POLICY, &*rule("python", "print($A)", "log($A)")), ("a.py", "print(1)\nprint(2)\n")];
    let after = "print(1)\nif True:\n    print(2)\n    # ast-grep-ignore\n    print(3)\ntext = 'print(4)'\n";
    assert_eq!(
        findings(&checks(&Checkout::with_change(&before, &[("a.py", after)]))),
        ["a.py:5 own"]
    );
}

#[test]
fn a_rule_that_cannot_run_is_named_before_and_after_it_is_merged() {
    for (policy, line, expected) in [
        (rule("pyton", "print($A)", "log($A)"), 3, "Did you mean `python`?"),
        (rule("python", "print($A", "log($A)"), 4, "not one whole Python expression"),
        (rule("python", "print($A)", "log($B)"), 5, "The fix uses `$B`"),
    ] {
        let report = checks(&Checkout::with_change(&[], &[(POLICY, &policy)]));
        assert_eq!(findings(&report), [format!("{POLICY}:{line} broken-policy")]);
        assert!(messages(&report)[0].contains(expected), "{report}");
        let report = checks(&with_policy(&policy, &[("a.py", "print(1)\n")]));
        assert!(report["notes"][0].as_str().unwrap().contains(expected), "{report}");
    }
}

#[test]
fn the_review_is_in_the_policys_language() {
    let report = checks(&with_policy("language = \"DE\"", &[("a.py", MISTAKE), ("b.lock", "a\n")]));
    assert_eq!(report["overview"], "Ändert 2 Dateien: 4 Zeilen hinzugefügt, 0 entfernt.");
    assert!(messages(&report)[0].starts_with("Alle Aufrufe teilen sich diesen Standardwert."));
    assert_eq!(report["notes"][0], "Die Prüfungen haben 1 von 1 Quelldatei gelesen.");
}

#[test]
fn an_unknown_language_is_named_and_the_rest_of_the_policy_holds() {
    let (language, rest) = ("language = \"German\"\n", "ignore = [\"b.py\"]\n");
    for (own, operators, place) in [
        ([language, rest].concat(), "", "in `.proofmark.toml`"),
        (rest.to_owned(), language, "under `[policy]` in the operator's settings"),
    ] {
        let checkout = with_policy(&own, &[("a.py", MISTAKE), ("b.py", MISTAKE)]);
        let config = checkout.config(&format!("[policy]\n{operators}"));
        let report = checkout.review(&["--no-model", "--config", &config]);
        assert_eq!(findings(&report), ["a.py:1 mutable-default"]);
        assert_eq!(
            report["notes"][0],
            format!(
                "This review is in English: `language` {place} has no effect. \
                 The bot has no wording in `German`. Use one of `de`, `en`."
            )
        );
    }
}

#[test]
fn the_operator_can_reword_and_add_a_language() {
    let checkout = with_policy("language = \"nl-BE\"", &[("a.txt", "a\n")]);
    let folder = checkout.home().join("wording");
    for (language, wording) in
        [("nl", "[coverage]\nno-model = \"Geen model.\""), ("en", "row.lines = \"+{{ added }}\"")]
    {
        std::fs::create_dir_all(folder.join(language)).unwrap();
        std::fs::write(folder.join(language).join("own.toml"), wording).unwrap();
    }
    let flags =
        ["--no-model", "--config", &checkout.config(&format!("[wording]\ndir = {folder:?}"))];
    let report = checkout.review(&flags);
    assert_eq!(
        (&row(&report, "a.txt")["summary"], &report["notes"][1]),
        (&"+1".into(), &"Geen model.".into())
    );

    std::fs::write(folder.join("en/own.toml"), "row.line = \"a\"").unwrap();
    let stderr =
        String::from_utf8(checkout.proofmark().arg("review").args(flags).output().unwrap().stderr)
            .unwrap();
    assert!(
        stderr.contains("own.toml: unknown key `row.line`; did you mean `row.lines`?"),
        "{stderr}"
    );
}

#[test]
fn the_published_schema_is_current() {
    let schema =
        format!("{:#}\n", schemars::schema_for!(proofmark::config::policy::PolicyFile).as_value());
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/policy.schema.json");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &schema).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == schema, "run the tests with UPDATE_DOCS=1");
}
