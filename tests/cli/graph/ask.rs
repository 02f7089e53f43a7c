//! `proofmark ask`.

use super::{json, run, shop};
use crate::support::checkout::Checkout;
use crate::support::scripted_model::{Answer, Question, ScriptedModel};

#[test]
fn without_a_model_it_lists_the_best_places() {
    let listed = run(&shop(), &["ask", "--no-model", "Where are orders loaded?"]);
    assert!(
        listed.starts_with("shop/api/orders.py:9  in load_order\n    def load_order(order_id):\n"),
        "{listed}"
    );
    assert_eq!(
        run(&shop(), &["ask", "--no-model", "rotate the master"]),
        "Nothing in the code has these words.\n"
    );
}

#[test]
fn an_identifier_in_the_question_outranks_its_loose_words() {
    let checkout = Checkout::new();
    let chatter = "def open_database(url):\n    return Database(url, database_url_of(url))\n";
    let padding = "retries = 3\n".repeat(40);
    let settings = format!("import os\n{padding}address = os.environ[\"DATABASE_URL\"]\n");
    checkout.commit(
        "Start",
        &[
            ("storage.py", chatter),
            ("settings.py", &settings),
            ("a.py", "a = 1\n"),
            ("b.py", "b = 2\n"),
        ],
    );
    let listed = run(&checkout, &["ask", "--no-model", "Where is DATABASE_URL read?"]);
    assert!(listed.starts_with("settings.py:42"), "{listed}");
}

#[test]
fn it_looks_in_several_repositories() {
    let (checkout, other) = (shop(), Checkout::new());
    other.commit("Start", &[("invoice.ts", "export function sendInvoice() {}\n")]);
    let billing = checkout.home().join("billing");
    std::fs::rename(other.dir(), &billing).unwrap();
    let report = json(
        &checkout,
        &["ask", "--no-model", "--repo", ".", "--repo", billing.to_str().unwrap(), "invoice tax"],
    );
    let places: Vec<_> = report["places"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {}", it["repository"], it["path"]))
        .collect();
    assert!(
        places.contains(&r#""billing" "invoice.ts""#.to_owned())
            && places.contains(&r#""repo" "shop/money.py""#.to_owned()),
        "{places:?}"
    );
}

#[test]
fn a_citation_that_does_not_hold_is_dropped() {
    const SAID: &str = "<think>hm</think>Tax is added by `with_tax` (money.py:1). It is rounded (shop/money.py:99), \
        logged [shop/log.py:1] and keyed (vault/keys.py:1) at 12:30. `audit_trail` keeps it (shop/money.py:2).\u{1b}[2J";
    const SHOWN: &str = "Tax is added by `with_tax` (shop/money.py:1). It is rounded, logged and keyed at 12:30. \
        `audit_trail` keeps it.\u{fffd}[2J\n\n4 citations did not hold and were dropped.\n";
    let (checkout, model) = (shop(), ScriptedModel::start());
    model.answer(Question::Open, Answer::text(SAID));
    for config in
        [model.config(), model.config().replace("\"\nname", "/v1\"\napi = \"openai\"\nname")]
    {
        let answer =
            run(&checkout, &["ask", "How is tax added?", "--config", &checkout.config(&config)]);
        assert!(answer.starts_with(SHOWN), "{answer}");
    }
    let prompts = model.prompts(Question::Open).concat();
    assert!(
        prompts.contains("File shop/money.py\n1: def with_tax(amount):")
            && !prompts.contains("rotate_master_key")
    );
}

#[test]
fn the_places_stand_when_the_model_fails() {
    let (checkout, model) = (shop(), ScriptedModel::start());
    model.answer(Question::Open, Answer::error(400));
    let report = json(
        &checkout,
        &["ask", "How is tax added?", "--config", &checkout.config(&model.config())],
    );
    assert!(report["answer"].is_null() && report["model_failure"].is_string());
    assert_eq!(report["places"][0]["path"], "shop/money.py");
}

#[test]
fn search_syntax_in_a_question_is_only_text() {
    let checkout = shop();
    let report = json(&checkout, &["ask", "--no-model", "\"tax\" NOT (names:* OR ^NEAR Größe"]);
    assert_eq!(report["places"][0]["path"], "shop/money.py");
    assert_eq!(checkout.proofmark().args(["ask", "?"]).output().unwrap().status.code(), Some(2));
}
