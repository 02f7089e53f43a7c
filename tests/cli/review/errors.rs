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
        ("[forge]\ntoken = \"a\"\n", "1: `url` is missing; add it to this section"),
        (
            "[forge]\nurl = \"http://127.0.0.1\"\ntoken = 1234567\n",
            "3: `token` must be text in quotes",
        ),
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
