use super::*;

fn refusal(checkout: &Checkout, args: &[&str]) -> String {
    let output = checkout.proofmark().args(["review", "--no-model"]).args(args).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(
        (output.status.code(), stderr.lines().count(), output.stdout.len()),
        (Some(2), 1, 0),
        "{stderr}"
    );
    stderr.replace(checkout.home().to_str().unwrap(), "~").trim_end().to_owned()
}

#[test]
fn an_unknown_revision_is_named() {
    let checkout = Checkout::with_change(&[], &[("a.py", MISTAKE)]);
    for flag in ["--base=mian", "--head=mian"] {
        assert!(refusal(&checkout, &[flag]).contains("unknown revision \"mian\"; name a branch"));
    }
    assert!(refusal(&checkout, &["--base=--output=x"]).contains("unknown revision"));
}

#[test]
fn a_folder_that_is_no_repository_is_named() {
    let checkout = Checkout::new();
    let home = checkout.home().to_str().unwrap();
    assert!(
        refusal(&checkout, &["--repo", home])
            .contains("~ is not a Git repository; run this inside one")
    );
    assert!(refusal(&checkout, &["--repo", "missing"]).contains("missing is not a Git repository"));
}

#[test]
fn unrelated_histories_are_refused() {
    let checkout = Checkout::with_change(&[], &[]);
    checkout.git(&["switch", "-q", "--orphan", "other"]);
    checkout.commit("Other", &[("a.py", MISTAKE)]);
    assert!(refusal(&checkout, &[]).contains("have no common ancestor"));
}

#[test]
fn a_base_that_cannot_be_guessed_is_asked_for() {
    let checkout = Checkout::with_change(&[], &[("a.py", MISTAKE)]);
    checkout.git(&["branch", "-m", "main", "stable"]);
    assert!(refusal(&checkout, &[]).ends_with("pass --base REV"));
}

#[test]
fn faults_in_the_settings_name_the_line_and_the_remedy() {
    let checkout = Checkout::with_change(&[], &[]);
    for (settings, expected) in [
        ("[model]\nnmae = \"x\"\n", "2: unknown key `nmae`; did you mean `name`?"),
        ("\u{feff}\r\n[modle]\r\n", "2: unknown key `modle`; did you mean `model`?"),
        ("[model]\nenabled = \"no\"\n", "2: `enabled` must be true or false, without quotes"),
        (
            "[server]\nlisten = \"7878\"\n",
            "2: `listen`: write an address and a port, such as \"127.0.0.1:7878\"",
        ),
        (
            "[model]\nname = “x”\n",
            "2: this line has a typographic quote or space (U+201C); type a plain one",
        ),
        ("[forge]\ntoken = \"a\"\n", "1: `url` is missing; add it to this section"),
        (
            "[forge]\nurl = \"http://127.0.0.1\"\ntoken = 1234567\n",
            "3: `token` must be text in quotes",
        ),
        ("[model]\n\"api_key\" = 1234567\n", "2: this value must be text in quotes"),
    ] {
        let line = refusal(&checkout, &["--config", &checkout.config(settings)]);
        assert_eq!(line, format!("proofmark: ~/config.toml:{expected}"));
    }
    assert!(
        refusal(&checkout, &["--config", "none.toml"])
            .contains("cannot read the settings in none.toml")
    );
}

#[test]
fn fail_on_sets_the_exit_status() {
    let checkout = Checkout::with_change(&[], &[("a.py", MISTAKE)]);
    let status = |flags: &[&str]| {
        checkout
            .proofmark()
            .args(["review", "--no-model"])
            .args(flags)
            .output()
            .unwrap()
            .status
            .code()
    };
    assert_eq!(status(&[]), Some(0));
    assert_eq!(status(&["--fail-on", "error"]), Some(0));
    assert_eq!(status(&["--fail-on", "warning"]), Some(1));
    assert_eq!(status(&["--fail-on", "note"]), Some(1));
}

#[test]
fn variables_override_the_settings_file() {
    let checkout = Checkout::with_change(&[], &[("a.py", MISTAKE)]);
    let config = checkout.config("[forge]\ntoken = \"a\"\n[policy]\nmin_severity = \"error\"\n");
    let run = |variables: &[(&str, &str)]| {
        let mut command = checkout.proofmark();
        command.args(["review", "--fail-on", "note", "--config", &config]);
        command.envs([
            ("PROOFMARK_FORGE_URL", "http://127.0.0.1:1"),
            ("PROOFMARK_MODEL_ENABLED", "false"),
        ]);
        let output = command.envs(variables.iter().copied()).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    let lower = ("PROOFMARK_POLICY_MIN_SEVERITY", "note");
    assert_eq!(
        run(&[("PROOFMARK_FORGE_TOKEN", "1234"), ("PROOFMARK_MODEL_URL", "")]),
        (0, String::new())
    );
    assert_eq!(run(&[lower]).0, 1);
    assert_eq!(run(&[lower, ("PROOFMARK_POLICY_IGNORE", "[\"*.py\"]")]).0, 0);
    let expected = "proofmark: PROOFMARK_MODEL_NAM: unknown key `nam`; did you mean `name`?\n";
    assert_eq!(run(&[("PROOFMARK_MODEL_NAM", "x")]), (2, expected.to_owned()));
}

#[test]
fn the_example_settings_are_valid_with_every_key_set() {
    let checkout = Checkout::with_change(&[], &[]);
    let example = include_str!("../../../config.example.toml");
    let is_setting =
        |line: &&str| line.split_once(" = ").is_some_and(|(key, _)| !key.contains(' '));
    let all: Vec<_> = example
        .lines()
        .map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line))
        .collect();
    for settings in
        [example.to_owned(), all.join("\n").replace("dir = \"/etc/proofmark/wording\"", "")]
    {
        assert_eq!(
            checkout.review(&["--no-model", "--config", &checkout.config(&settings)])["complete"],
            true
        );
    }
}
