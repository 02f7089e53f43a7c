//! What `.proofmark.toml` says about posting.

use serde_json::json;

use super::rig::*;

#[test]
fn the_base_side_s_policy_holds_and_the_next_review_uses_a_new_one() {
    let rig = Rig::start(Settings::default());
    let set = |policy: &str| rig.repo.commit("main", "Policy", &[(".proofmark.toml", policy)]);
    let two = faulty("add") + &faulty("drop");
    let code = [("cart.py", two.as_str())];

    set("max_comments = 1\n");
    let silencing = [code[0], (".proofmark.toml", "disable = [\"mutable-default\"]\n")];
    let pull = rig.repo.propose("Silence", &silencing);
    assert_eq!(rig.finish(&pull), "2 comments");
    assert_eq!(places(&pull, &pull.wait_for_review(1)), ["cart.py:1"]);
    let asked = rig.model.calls().len();

    set(&format!("checks_only_authors = [{:?}]\nskip_branches = [\"release/*\"]\n", rig.dev.name));
    assert_eq!(rig.finish(&rig.repo.propose("Mean", &[("mean.py", MEAN)])), "No comments");
    rig.repo.commit("release/1", "Release", &code);
    let release = rig.repo.open_pull(&rig.repo, "release/1", "Release");
    assert_contains(&rig.finish(&release), "passes over the branch `release/1`");

    set("on_request_only = true\n");
    let pull = rig.repo.propose("Cart", &code);
    assert_contains(&rig.finish(&pull), "on request only");
    assert_eq!((pull.reviews().len(), release.reviews().len()), (0, 0));
    assert_eq!(rig.model.calls().len(), asked);
    assert_eq!(places(&pull, &rig.request(&pull)), ["cart.py:1", "cart.py:4"]);
}

#[test]
fn the_gate_holds_a_commit_until_its_comments_are_fixed_or_resolved() {
    let rig =
        Rig::start(Settings { server: "catch_up_seconds = 1".into(), ..Settings::checks_only() });
    let repo = &rig.repo;
    repo.commit("lax", "No policy", &[]);
    repo.commit(
        "main",
        "Policy",
        &[(".proofmark.toml", "fail_on = \"note\"\nquiet_pushes = true\n")],
    );
    repo.clone.git(&["branch", "topic", "main~1"]);
    let head = repo.commit("topic", "Shop", &[("a.py", &faulty("a")), ("b.py", &faulty("b"))]);
    let pull = repo.open_pull(repo, "topic", "Shop");
    wait_for_status(&pull, &head, "failure", "2 comments. Fix or resolve to pass");

    // The same commit, proposed to a branch without the gate.
    let twin = json!({ "base": "lax", "head": "topic", "title": "Twin" });
    rig.after(|| rig.dev.post(&repo.route("/pulls"), twin));
    assert_eq!(rig.dev.list(&repo.route("/pulls/2/reviews")).len(), 1);
    assert_eq!(status(&pull, &head).unwrap().0, "failure");
    rig.after(|| rig.dev.patch(&repo.route("/pulls/2"), json!({ "state": "closed" })));

    let head = repo.commit("topic", "Fix", &[("a.py", &mended("a"))]);
    wait_for_status(&pull, &head, "failure", "1 comment still open. Fix or resolve to pass");
    let [review] = &pull.reviews()[..] else { panic!("the push was not quiet") };
    let timeline = rig.dev.list(&repo.route("/issues/1/timeline"));
    let summary = timeline.iter().find(|entry| entry["type"] == "review").unwrap();
    assert_contains(visible(summary), "Fixed: `mutable-default` at `a.py:1`");

    let comments = pull.comments(review);
    resolve(&rig, comments.iter().find(|comment| comment["path"] == "b.py").unwrap());
    wait_for_status(&pull, &head, "success", "No open comments");
}
