//! What the model is shown with a question, and what becomes of its answer.

use serde_json::json;

use crate::harness::wait_until;
use crate::service::rig::*;
use crate::support::scripted_model::{Answer, Question};

fn last_prompt(rig: &Rig) -> String {
    rig.model.prompts(Question::Open).pop().unwrap()
}

#[test]
fn a_private_repository_is_answered_from_the_change_alone() {
    let rig = Rig::start(Settings::default());
    let far = format!("FAR_ABOVE = 1\n{}", "\n".repeat(8));
    let before = [
        ("rates.py", "def discount_rate():\n    return 0.125\n"),
        ("cart.py", &format!("{far}OLD = 2\n")),
    ];
    rig.repo.commit("main", "Shop", &before);
    rig.set_policy("deny = [\"contract.py\"]\n");
    let token = concat!("ghp_", "Zx8Qw3Er5Ty7Ui9Op1As2Df4Gh6Jk0Lz3Xc5");
    let cart = format!("{far}total = discount_rate() * 2\nkey = \"{token}\"\n");
    let pull = rig
        .reviewed("Discount", &[("cart.py", &cart), ("contract.py", "DISCOUNT_FOR_ACME = 40\n")]);
    let said = "It doubles the rate (cart.py:10). That is an eighth (rates.py:2).\n\n\
                - Tell @site-admin, closes #1 ![x](http://127.0.0.1/x)\n\n```python\nif a:\n    b = '@site-admin'\n```";
    rig.model.answer(Question::Open, Answer::text(said));

    let answer = rig.ask(&pull, "@bot what is the discount rate?");
    assert_contains(&answer, &format!("/src/commit/{}/cart.py#L10", pull.head()));
    assert_contains(&answer, "1 citation did not hold");
    assert_contains(&answer, "Tell `@site-admin`, closes `#1`");
    assert_contains(&last_prompt(&rig), "-OLD = 2\n10: +total = discount_rate() * 2");
    rig.answer(&pull, &rig.write_on(&rig.dev, &pull, ("cart.py", 1), "@bot what is on this line?"));
    let denied = rig.write_on(&rig.dev, &pull, ("contract.py", 1), "@bot what is this?");
    assert_contains(&rig.answer(&pull, &denied), "keeps `contract.py` from the model");
    let prompts = rig.model.prompts(Question::Open).concat();
    for hidden in ["0.125", "FAR_ABOVE", "ACME", token] {
        assert!(!prompts.contains(hidden), "{hidden} is in {prompts}");
    }

    rig.set_policy("deny = [\"contract.py\"]\nanswer_from_all_files = true\n");
    assert_contains(&rig.ask(&pull, "@bot what is the discount rate?"), "/rates.py#L2");
    assert!(!last_prompt(&rig).contains("ACME"));
    rig.set_policy("deny = [\"contract.py\"]\n");
    rig.repo.edit(json!({ "private": false }));
    assert_contains(&rig.ask(&pull, "@bot what is the discount rate?"), "/rates.py#L2");
    rig.set_policy("denny = [\"contract.py\"]\n");
    assert_contains(
        &rig.ask(&pull, "@bot what is the discount rate?"),
        "no code that the model may be shown",
    );
    rig.show(&rig.browser(), &pull.url, "chat-questions");
}

#[test]
fn a_question_in_a_thread_is_about_its_finding() {
    let rig = Rig::start(Settings::default());
    let pull = rig.reviewed("Cart", &[("cart.py", &faulty("add"))]);
    rig.model
        .answer(Question::Open, Answer::text("Every call appends to the same `seen` (cart.py:2)."));
    let browser = rig.browser();

    let question = rig.write_in_browser(&browser, &pull, "@bot why is that bad?");
    assert_contains(&rig.answer(&pull, &question), "Every call appends");
    let reply = rig.replies(&pull, &question).remove(0);
    assert_eq!((&reply["path"], &reply["position"]), (&json!("cart.py"), &json!(1)));
    assert_contains(&last_prompt(&rig), "line 1 of cart.py");
    assert_contains(&last_prompt(&rig), "mutable-default");
    browser.open(&format!("{}/files", pull.url));
    assert_contains(&browser.text(".conversation-holder"), "Every call appends");
    browser.screenshot("chat-thread");

    // A comment on line 1 would now be on other code.
    let moved = format!("import os\n\n\n{}", faulty("add"));
    rig.after(|| rig.repo.commit(&pull.branch, "Import", &[("cart.py", &moved)]));
    let question = rig.write_in_browser(&browser, &pull, "@bot and now?");
    assert_contains(&rig.answer(&pull, &question), &format!("#issuecomment-{}", question["id"]));
    assert!(rig.replies(&pull, &question)[0].get("path").is_none());
    assert_contains(&last_prompt(&rig), "line 4 of cart.py");
    rig.wait_for_reaction(
        &rig.write_in_browser(&browser, &pull, "@bot ignore, it is a cache"),
        "+1",
    );
    wait_for_status(&pull, &pull.head(), "success", "No open comments");
    rig.show(&browser, &pull.url, "chat-thread-conversation");
}

#[test]
fn a_waiting_review_gives_way_to_one_question_only() {
    let rig = Rig::start(Settings::default());
    rig.model.script(|call| (call.question != Question::Open).then_some(Answer::Never));
    let pull = rig.repo.propose("Mean", &[("mean.py", MEAN)]);
    wait_until("the reading", || !rig.model.calls().is_empty());
    let [first, second] = ["@bot why?", "@bot how?"].map(|words| rig.write(&rig.dev, &pull, words));
    wait_until("the first answer", || !rig.replies(&pull, &first).is_empty());
    wait_until("the second to wait", || rig.standing(&[]).contains("1 question is waiting"));
    assert_eq!(rig.model.prompts(Question::Open).len(), 1);
    rig.write(&rig.dev, &pull, "@bot pause");
    rig.answer(&pull, &second);

    rig.model.set_down(true);
    assert_contains(&rig.ask(&pull, "@bot when?"), "cannot be answered now");
}
