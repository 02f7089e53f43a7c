use proofmark::report::{Wording, markdown};
use proofmark::review::{Checked, Context, ModelUse};

use super::*;

fn sample() -> Checkout {
    let before = "pub fn total(items: &[u32]) -> u32 {\n    items.iter().sum()\n}\n";
    let after = "pub fn total(items: &[u32]) -> u32 {\n    let mut sum = 0;\n    for i in 0..=items.len() {\n        sum += items[i];\n    }\n    sum\n}\n";
    Checkout::with_change(
        &[("src/cart.rs", before)],
        &[
            ("src/cart.rs", after),
            ("users/find me.py", INJECTION),
            ("logo.png", "\0"),
            ("README.md", "Shop\n"),
        ],
    )
}

#[test]
fn each_format_is_as_shown() {
    let checkout = sample();
    for format in ["text", "json", "markdown", "sarif"] {
        insta::assert_snapshot!(
            format,
            printed(&checkout, format).replace(env!("CARGO_PKG_VERSION"), "VERSION")
        );
    }
}

#[test]
fn a_quiet_review_names_parts_briefly_and_owns_up_to_unknown_languages() {
    let cart =
        "package shop\n\nvar limit = 1\n\nfunc (c *Cart) Add() {}\n\nfunc (c *Cart) Drop() {}\n";
    let checkout = Checkout::with_change(
        &[("cart.go", "package shop\n"), ("run.sh", "port=1\necho \"$port\"\n")],
        &[("cart.go", cart), ("run.sh", "port=2\necho \"$port\"\n"), ("keys.fish", "bind a b\n")],
    );
    let page = printed(&checkout, "markdown");
    for part in [
        "| File | Change |\n|:--|:--|\n",
        "| `cart.go` | Adds `Cart.Add`, `Drop` and `limit`. |\n",
        "| `run.sh` | Changes 1 line. |\n",
        "2 of 2 source files. The checks cannot parse `.fish` files",
    ] {
        assert!(page.contains(part), "{part} in {page}");
    }
}

#[test]
fn text_from_the_repository_cannot_steer_the_terminal() {
    let checkout = Checkout::with_change(
        &[],
        &[("\u{1b}[2Ja.sh", "# \u{1b}]0;title\u{7}\nrm -rf $1/* # \u{1b}[31m\u{202e}\n")],
    );
    let output = checkout
        .proofmark()
        .args(["review", "--no-model"])
        .env("CLICOLOR_FORCE", "1")
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("unquoted-shell-variable") && text.contains("\u{1b}[1m"), "{text}");
    assert!(
        !["\u{1b}[2J", "\u{1b}]", "\u{7}", "# \u{1b}[31m", "\u{202e}"]
            .iter()
            .any(|code| text.contains(code)),
        "{text:?}"
    );
}

#[test]
fn a_huge_review_is_collapsed_and_fits_the_forge() {
    let checkout = Checkout::with_change(&[], &[]);
    (0..1500)
        .for_each(|n| checkout.write(&format!("services/billing/handlers/module_{n}.py"), MISTAKE));
    let repo = proofmark::git::Repo::open(&checkout.dir()).unwrap();
    let change =
        proofmark::change::Change::load(&repo, "main", proofmark::change::Head::WorkTree).unwrap();
    let config = proofmark::config::Config::default();
    let policy = proofmark::config::policy::Policy::of_operator(&config.policy);
    let review = Checked::new(
        &change,
        Context { repo: &repo, policy: &policy, config: &config, cache_dir: checkout.home() },
    )
    .without_model(ModelUse::Off);
    let body = markdown::summary(&Wording::english(), &review, &review.findings[20..]);
    assert!(body.len() < 56_000, "{}", body.len());
    for part in [
        "<summary>1500 files</summary>",
        "more files do not fit",
        "1480 more findings:",
        "do not fit here",
        "Checks read 1500 of 1500",
    ] {
        assert!(body.contains(part), "{part}");
    }
}
