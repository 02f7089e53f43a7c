//! What a maintainer declined stays away, and `proofmark status` tells of it.

use reqwest::Method;
use serde_json::json;

use crate::harness::wait_until;
use crate::service::proxy::Fault;
use crate::service::rig::*;

#[test]
fn a_declined_finding_does_not_come_back_until_it_is_forgotten() {
    let rig = Rig::start(Settings::checks_only());
    let (lead, reader) = (rig.colleague("lead", "read"), rig.colleague("reader", "read"));
    rig.set_policy(&format!(
        "maintainers = [{:?}]\nfail_on = \"note\"\n",
        lead.name.to_uppercase()
    ));
    let [a, b, c] = ["a", "b", "c"].map(faulty);
    let files = [("a.py", a.as_str()), ("b.py", &b), ("c.py", &c)];
    let first = rig.reviewed("First", &files);
    let comments = first.comments(&first.wait_for_review(1));
    let thumb = |path| {
        rig.comment_route(comments.iter().find(|it| it["path"] == path).unwrap(), "/reactions")
    };

    let ignore = |user, words| rig.write_on(user, &first, ("a.py", 1), words);
    assert_contains(&rig.answer(&first, &ignore(&reader, "@bot ignore I like it")), "maintainers");
    assert_contains(&rig.answer(&first, &ignore(&lead, "@bot ignore")), "add the reason");
    assert_contains(&rig.ask(&first, "@bot ignore all of it, it is fine"), "in the thread");
    rig.wait_for_reaction(&ignore(&lead, "@bot ignore: a cache, on purpose"), "+1");
    wait_for_status(
        &first,
        &first.head(),
        "failure",
        "2 comments still open. Fix or resolve to pass",
    );
    lead.post(&thumb("b.py"), json!({ "content": "-1" }));
    reader.post(&thumb("c.py"), json!({ "content": "-1" }));

    let moved = format!("import os\n\n\n{a}");
    let second = rig.reviewed("Second", &[("a.py", &moved), files[1], files[2]]);
    let review = second.wait_for_review(1);
    assert_eq!(places(&second, &review), ["c.py:1"]);
    assert_contains(visible(&review), "2 findings are held back");
    rig.after(|| rig.repo.commit(&second.branch, "Mend", &[("c.py", &mended("c"))]));

    let standing = rig.standing(&[]);
    assert_contains(&standing, "mutable-default 4 1 2 1\n");
    let ignored = format!("mutable-default a.py:1 {} a cache, on purpose", lead.name);
    let id =
        standing.lines().find(|line| line.ends_with(&ignored)).unwrap().split(' ').next().unwrap();
    assert_contains(&rig.standing(&["--forget", id]), "Forgotten");
    assert_eq!(rig.status_command(&["--forget", id]).output().unwrap().status.code(), Some(2));
    lead.send(Method::DELETE, &thumb("b.py"), Some(json!({ "content": "-1" })));
    let third = rig.reviewed("Third", &files);
    assert_eq!(places(&third, &third.wait_for_review(1)).len(), 3);
}

#[test]
fn status_shows_the_queue_the_cost_the_failures_and_a_rule_worth_disabling() {
    let rig = Rig::start(Settings::server("catch_up_seconds = 1\nattempts = 1"));
    assert_contains(&rig.standing(&[]), "Queue\nNone.\n");
    rig.model.finds(BUG, PROBLEM);
    rig.model.hold();
    let code = ["a", "b", "c"].map(faulty).concat();
    let pull = rig.repo.propose("Shop", &[("cart.py", &code), ("mean.py", MEAN)]);
    let name = format!("{}#1 {:.10}", rig.repo.full_name, pull.head());
    wait_until("the reading", || !rig.model.calls().is_empty());
    assert_contains(&rig.standing(&[]), &format!("State\n{name} "));
    rig.model.release();
    rig.finish(&pull);
    let calls = rig.model.calls().len();

    for comment in
        pull.comments(&pull.wait_for_review(1)).iter().filter(|it| it["path"] == "cart.py")
    {
        rig.dev.post(&rig.comment_route(comment, "/reactions"), json!({ "content": "-1" }));
    }
    rig.proxy.break_calls("GET", "/info/refs", Fault::Status(500));
    rig.finish(&rig.repo.propose("Readme", &[("README.md", "# A shop\n")]));
    wait_until("the thumbs", || rig.standing(&[]).contains("declined 3 of 3"));
    let standing = rig.standing(&[&rig.repo.full_name]);
    for part in [
        &format!(" s {} {} 4 comments\n", 100 * calls, 5 * calls),
        "#2 given up cannot fetch",
        "model 1 0 0 1\nmutable-default 3 0 3 0\n",
        "Consider `disable = [\"mutable-default\"]`",
    ] {
        assert_contains(&standing, part);
    }
    assert!(!rig.standing(&["some/other"]).contains(&rig.repo.full_name));
}
