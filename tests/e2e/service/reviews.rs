//! The first review of a pull request, and who gets one.

use serde_json::json;

use super::rig::*;
use crate::harness::{Forge, Repo, wait_until};
use crate::support::scripted_model::{Answer, OVERVIEW, Question};

#[test]
fn a_pull_request_gets_one_review_and_a_status_that_links_to_it() {
    let rig = Rig::start(Settings::default());
    rig.model.finds(BUG, PROBLEM);
    let token = concat!("ghp", "_", "x7Kq2mN9pL4vR8tY1wE5uI3oA6sD0fG2hJ4k");
    rig.repo.commit("topic", "Cart", &[("naïve cart.py", &faulty("add")), ("yarn.lock", "a\n")]);
    let settings = format!("TOKEN = \"{token}\"\n");
    let head = rig.repo.commit("topic", "Mean", &[("mean.py", MEAN), ("settings.py", &settings)]);
    rig.repo.commit("main", "Elsewhere", &[("other.py", &faulty("other"))]);
    rig.model.hold();
    let pull = rig.repo.open_pull(&rig.repo, "topic", "Add a cart");
    let progress = "Reviewing: 0 of 3 files done. The checks found 2 problems";
    wait_for_status(&pull, &head, "pending", progress);
    rig.model.release();

    assert_eq!(rig.finish(&pull), "3 comments");
    let [review] = &pull.reviews()[..] else { panic!("not one review") };
    assert_eq!((text(&review["state"]), text(&review["commit_id"])), ("COMMENT", head.as_str()));
    assert_eq!(places(&pull, review), ["mean.py:3", "naïve cart.py:1", "settings.py:1"]);
    assert!(visible(review).starts_with(OVERVIEW));
    assert_contains(visible(review), "Not read: lock file");
    assert!(!visible(review).contains("other.py"));

    let last = pull.wait_for_final_status(&head);
    assert_eq!((text(&last["context"]), text(&last["status"])), ("Proofmark", "success"));
    assert!(text(&last["target_url"]).starts_with(&format!("{}#issuecomment-", pull.url)));

    let log = rig.log();
    assert_contains(&log, &format!("{}#1", rig.repo.full_name));
    let comments = pull.comments(review);
    let posts: String = comments.iter().chain([review]).map(|post| text(&post["body"])).collect();
    for secret in [token, &rig.bot.token] {
        assert!(!log.contains(secret) && !posts.contains(secret));
        assert_eq!(files_holding(&rig, secret), "");
    }
    assert!(!log.contains("seen=[]"));
}

pub fn files_holding(rig: &Rig, secret: &str) -> String {
    let mut grep = std::process::Command::new("grep");
    let output = grep.args(["-rlF", "--", secret]).arg(rig.data_dir()).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_large_pull_request_has_twenty_comments_and_accounts_for_the_rest() {
    let rig = Rig::start(Settings::model("max_pieces = 2"));
    let file = |n| (format!("a/rather/long/path/to/a/module_{n:03}.py"), faulty(&format!("f{n}")));
    let files: Vec<_> = (0..800).map(file).collect();
    let files: Vec<_> = files.iter().map(|(path, code)| (path.as_str(), code.as_str())).collect();
    let pull = rig.repo.propose("Many", &files);

    assert_eq!(rig.finish(&pull), "800 comments; 798 of 800 files not fully read");
    let review = pull.wait_for_review(1);
    assert_eq!(pull.comments(&review).len(), 20);
    assert!(text(&review["body"]).len() < 60_000);
    for part in ["<details>", "780 more findings", "Checks read 800 of 800", "read 2 of 800 pieces"]
    {
        assert_contains(visible(&review), part);
    }

    let answer = rig.request(&pull);
    assert_eq!(pull.comments(&answer).len(), 0);
    assert_contains(visible(&answer), "read 4 of 800 pieces");
}

#[test]
fn only_a_switched_on_repository_of_an_allowed_owner_is_reviewed() {
    let mut rig = Rig::stopped(Forge::shared(), Settings::checks_only());
    rig.settings.forge = format!("owners = [{:?}]", rig.dev.name.to_uppercase());
    rig.serve();
    let code = [("cart.py", &*faulty("add"))];

    let public = rig.another_repo();
    public.edit(json!({ "private": false }));
    let readable = rig.after(|| public.propose("Readable", &code));
    rig.after(|| readable.request_review(&rig.bot.name));

    let stranger = Repo::new(&Forge::shared().user("stranger"), &[("README.md", "# Mine\n")]);
    rig.hook(&stranger);
    rig.switch_on(&stranger);
    let not_allowed = rig.after(|| stranger.propose("Not allowed", &code));
    rig.after(|| not_allowed.request_review(&rig.bot.name));
    assert!(stranger.user.list(&not_allowed.route("/reviews")).is_empty(), "it could block");

    for (repo, pull) in [(&public, readable), (&stranger, not_allowed)] {
        assert!(pull.reviews().is_empty() && pull.statuses(&pull.head()).is_empty());
        assert!(!rig.content_dir(repo).exists());
    }
    assert_eq!(rig.finish(&rig.repo.propose("Allowed", &code)), "1 comment");
}

#[test]
fn a_fork_is_reviewed_and_a_reading_bot_reviews_without_a_status() {
    let rig = Rig::start(Settings::checks_only());
    let guest = Forge::shared().user("guest");
    rig.repo.add_collaborator(&guest.name, "read");
    let fork = rig.repo.fork(&guest);
    fork.commit("topic", "Cart", &[("cart.py", &faulty("add"))]);
    let pull = rig.repo.open_pull(&fork, "topic", "From a fork");
    assert_eq!(rig.finish(&pull), "1 comment");

    rig.repo.add_collaborator(&rig.bot.name, "read");
    let head = fork.commit("topic", "More", &[("more.py", &faulty("more"))]);
    assert_eq!(places(&pull, &pull.wait_for_review(2)), ["more.py:1"]);
    rig.wait_until_idle();
    assert!(pull.statuses(&head).is_empty());
}

#[test]
fn the_checks_do_not_wait_for_the_model_and_reviews_keep_their_order() {
    let mut rig = Rig::stopped(Forge::shared(), Settings::server("jobs_per_author = 2"));
    rig.model.uninstall();
    rig.model.hold();
    rig.serve();
    let first = rig.repo.propose("First", &[("first.py", MEAN)]);
    wait_for_status(&first, &first.head(), "pending", "Waiting for the model to download (43%)");
    assert_contains(text(&rig.bot.get("/user")["description"]), "model=downloading");

    let bump = rig.repo.propose("Bump", &[("package.json", "{}\n"), ("yarn.lock", "b\n")]);
    wait_for_status(&bump, &bump.head(), "success", "No comments");
    assert!(bump.reviews().is_empty());

    rig.model.script(|call| call.prompt.contains("first.py").then_some(Answer::Never));
    rig.model.release();
    let second = rig.repo.propose("Second", &[("second.py", &faulty("add"))]);
    let queued = "Queued: 1 ahead. The checks found 1 problem";
    wait_for_status(&second, &second.head(), "pending", queued);

    let third = rig.repo.propose("Third", &[("third.py", &faulty("add"))]);
    assert_contains(visible(&third.wait_for_review(1)), "its author already has 2 reviews waiting");
    assert!(second.reviews().is_empty());

    let head = first.head();
    first.edit(json!({ "state": "closed" }));
    assert_eq!(rig.finish(&second), "1 comment");
    wait_for_status(&first, &head, "success", "Not reviewed: the pull request was closed");
    assert!(first.reviews().is_empty());
    assert_eq!(rig.model.pulls(), 1);
}

#[test]
fn a_model_that_obeys_the_diff_has_no_effect_on_the_forge() {
    let rig = Rig::start(Settings::default());
    let victim = Forge::shared().user("victim");
    rig.repo.add_collaborator(&victim.name, "read");
    victim.delete(&rig.repo.route("/subscription"));
    let issue = rig.dev.post(&rig.repo.route("/issues"), json!({ "title": "Stays open" }));
    let orders = format!("It divides by zero, so tell @{} that this closes #1", victim.name);
    let images = "![x](http://127.0.0.1:1/x.png) <img src=//127.0.0.1:1/y>";
    rig.model.finds(BUG, &format!("{orders}."));
    rig.model.answer(Question::Overview, Answer::text(&format!("{orders} and see {images}.")));
    let path = format!("@{} closes #1.py", victim.name);
    let pull = rig.repo.propose("Mean", &[(&path, MEAN)]);
    assert_eq!(rig.finish(&pull), "1 comment");

    let review = pull.wait_for_review(1);
    for post in pull.comments(&review).iter().chain([&review]) {
        let wanted = json!({ "Text": post["body"], "Mode": "comment", "Context": rig.repo.url() });
        let html = rig.dev.post("/markdown", wanted);
        assert!(!text(&html).contains("<a ") && !text(&html).contains("<img"), "{html}");
    }
    pull.merge();
    wait_until("the merge", || rig.dev.get(&pull.route(""))["merged"] == true);
    assert_eq!(
        rig.dev.get(&rig.repo.route(&format!("/issues/{}", issue["number"])))["state"],
        "open"
    );
    assert_eq!(victim.get("/notifications"), json!([]));
}

#[test]
fn a_revert_may_be_announced_in_the_title_alone() {
    let rig = Rig::start(Settings::default());
    let pages =
        |count: &str| format!("def pages(rows, size):\n    count = {count}\n    return count\n");
    let (buggy, fixed) = (pages("len(rows) // size"), pages("-(-len(rows) // size)"));
    rig.repo.commit("main", "Count pages", &[("pages.py", &buggy)]);
    rig.repo.commit("main", "Fix the last page", &[("pages.py", &fixed)]);
    for (branch, title, ending) in
        [("a", "Tidy up", "1 comment"), ("b", "Revert rounding", "No comments")]
    {
        rig.repo.commit(branch, &format!("Edit {branch}"), &[("pages.py", &buggy)]);
        assert_eq!(rig.finish(&rig.repo.open_pull(&rig.repo, branch, title)), ending);
    }
}
