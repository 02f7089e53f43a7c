//! Later pushes and requests: nothing is said twice.

use serde_json::json;

use super::rig::*;
use crate::harness::{Forge, Repo, wait_until};
use crate::support::scripted_model::{Answer, Question};

#[test]
fn a_push_is_reviewed_for_what_it_changed() {
    let rig = Rig::start(Settings::default());
    rig.model.finds(BUG, PROBLEM);
    let (repo, cart) = (&rig.repo, faulty("add"));
    let pull =
        repo.propose("Shop", &[("cart.py", &cart), ("mean.py", MEAN), ("tax.py", "RATE = 19\n")]);
    assert_eq!(rig.finish(&pull), "2 comments");
    let first = pull.wait_for_review(1);

    // Only the file that changed reaches the model, and only it is in the table.
    let asked = rig.model.calls().len();
    repo.commit(&pull.branch, "Tax", &[("tax.py", &faulty("tax"))]);
    assert_eq!(rig.finish(&pull), "1 new comment, 3 open in all");
    let second = pull.wait_for_review(2);
    assert_eq!(places(&pull, &second), ["tax.py:1"]);
    assert!(!visible(&second).contains("cart.py") && !visible(&second).contains("mean.py"));
    assert!(rig.model.calls()[asked..].iter().all(|call| !call.prompt.contains("mean.py")));

    // Lines move, a file is renamed and the model finds other words.
    rig.model.finds(BUG, "With one value the divisor is zero, which raises an error.");
    repo.clone.git(&["mv", "cart.py", "basket.py"]);
    let moved = |code: &str| format!("import os\n\nHOME = os.getcwd()\n\n\n{code}");
    repo.commit(&pull.branch, "Move", &[("basket.py", &moved(&cart)), ("mean.py", &moved(MEAN))]);
    assert_eq!(rig.finish(&pull), "3 comments still open");
    assert_eq!(places(&pull, &pull.wait_for_review(3)), [""; 0]);

    let fixed_mean = MEAN.replace("(len(values) - 1)", "max(1, len(values))");
    let head = repo.commit(
        &pull.branch,
        "Fix",
        &[("basket.py", &mended("add")), ("mean.py", &fixed_mean)],
    );
    assert_eq!(rig.finish(&pull), "1 comment still open");
    let fourth = pull.wait_for_review(4);
    assert_contains(visible(&fourth), "Fixed: `mutable-default` at `basket.py:6`");
    assert_contains(visible(&fourth), "commented on at `mean.py:8`");
    for comment in pull.comments(&first) {
        assert_contains(visible(&comment), &format!(" in `{}`.", &head[..10]));
    }
    assert!(!visible(&pull.comments(&second)[0]).contains('✓'));
    let page = look_at(&rig, &pull, "pushes");
    assert!(page.contains("Fixed: mutable-default") && !page.contains("proofmark {"), "{page}");
}

#[test]
fn a_repository_with_sha256_ids_is_reviewed_like_any_other() {
    let rig = Rig::start(Settings::checks_only());
    let repo = Repo::with_sha256(&rig.dev, &[("README.md", "# Shop\n")]);
    rig.hook(&repo);
    rig.switch_on(&repo);
    let pull = repo.propose("Cart", &[("cart.py", &faulty("add"))]);
    assert_eq!((pull.head().len(), &*rig.finish(&pull)), (64, "1 comment"));
    repo.commit(&pull.branch, "Fix", &[("cart.py", &mended("add"))]);
    assert_eq!(rig.finish(&pull), "No open comments");
}

#[test]
fn a_known_edit_in_a_new_place_is_not_passed_over() {
    let rig = Rig::start(Settings::default());
    rig.model.finds(BUG, PROBLEM);
    let (repo, cart, note) = (&rig.repo, faulty("add"), faulty("note"));
    let pull =
        repo.propose("Shop", &[("cart.py", &cart), ("notes.txt", &note), ("vendor/mean.py", MEAN)]);
    assert_eq!(rig.finish(&pull), "1 comment");
    let push = |files: &[(&str, &str)]| {
        let before = pull.reviews().len();
        repo.commit(&pull.branch, "Again", files);
        rig.finish(&pull);
        pull.reviews()[before..].iter().map(|review| places(&pull, review)).collect::<Vec<_>>()
    };
    let rename = |from: &str, to: &str| {
        repo.clone.git(&["mv", from, to]);
        push(&[])
    };

    assert_eq!(push(&[("basket.py", &cart)]), [["basket.py:1"]]);
    assert_eq!(rename("notes.txt", "notes.py"), [["notes.py:1"]]);
    assert_eq!(rename("vendor/mean.py", "mean.py"), [["mean.py:3"]]);
    assert!(rename("notes.py", "remarks.py").is_empty());
}

#[test]
fn rewriting_history_costs_no_model_call_and_no_review() {
    let rig = Rig::start(Settings::default());
    let (repo, git) = (&rig.repo, |args: &[&str]| drop(rig.repo.clone.git(args)));
    let gap = "\n".repeat(10);
    repo.commit("main", "Cart", &[("cart.py", &format!("A = 1\n{gap}"))]);
    repo.commit("topic", "One", &[("cart.py", &format!("A = 1\n{gap}{}", faulty("add")))]);
    repo.commit("topic", "Two", &[("mean.py", MEAN)]);
    let pull = repo.open_pull(repo, "topic", "Shop");
    assert_eq!(rig.finish(&pull), "1 comment");
    let asked = rig.model.calls().len();
    let push = || {
        repo.push("topic");
        assert_eq!(rig.finish(&pull), "1 comment still open");
    };

    repo.commit("main", "Above", &[("cart.py", &format!("Z = 0\nA = 1\n{gap}"))]);
    git(&["rebase", "-q", "main", "topic"]);
    push();
    git(&["reset", "-q", "--soft", "main"]);
    git(&["commit", "-q", "-m", "Squashed"]);
    push();
    repo.commit("main", "Beside", &[("other.py", &faulty("other"))]);
    git(&["switch", "-q", "topic"]);
    git(&["merge", "-q", "--no-edit", "main"]);
    push();
    rig.after(|| pull.edit(json!({ "state": "closed" })));
    rig.after(|| pull.edit(json!({ "state": "open" })));
    assert_eq!(rig.finish(&pull), "1 comment still open");
    assert_eq!((pull.reviews().len(), rig.model.calls().len()), (1, asked));

    // Against an older base, the same head brings more.
    git(&["branch", "old", "main~1"]);
    repo.push("old");
    pull.edit(json!({ "base": "old" }));
    assert_eq!(places(&pull, &pull.wait_for_review(2)), ["other.py:1"]);
}

#[test]
fn a_newer_push_replaces_a_review_in_the_middle_of_a_question() {
    let rig = Rig::start(Settings::default());
    rig.model.script(|call| {
        (call.question == Question::Sentence && call.prompt.contains("stale"))
            .then_some(Answer::Never)
    });
    let pull = rig.repo.propose("Shop", &[("mean.py", MEAN), ("cart.py", &faulty("stale"))]);
    let old = pull.head();
    let about =
        |question, name| rig.model.prompts(question).iter().filter(|it| it.contains(name)).count();
    wait_until("the question that hangs", || about(Question::Sentence, "stale") > 0);
    assert_eq!(about(Question::Gate, "mean.py"), 1);

    rig.repo.clone.write("cart.py", format!("\n\n{}", faulty("add")));
    rig.repo.clone.git(&["commit", "-q", "-a", "--amend", "--no-edit"]);
    let new = rig.repo.push(&pull.branch);
    assert_eq!(rig.finish(&pull), "1 comment");
    let [review] = &pull.reviews()[..] else { panic!("not one review") };
    assert_eq!(
        (text(&review["commit_id"]), places(&pull, review)),
        (&*new, vec!["cart.py:3".into()])
    );
    assert_eq!(status(&pull, &old).unwrap().1, "Not reviewed: replaced by a newer push");
    assert_eq!(about(Question::Gate, "mean.py"), 1, "that answer was kept");
}

#[test]
fn every_request_gets_one_answer_and_a_draft_waits_for_one() {
    let rig = Rig::start(Settings::checks_only());
    let pull = rig.after(|| rig.repo.propose("WIP: Shop", &[("cart.py", &faulty("add"))]));
    assert!(pull.reviews().is_empty() && pull.statuses(&pull.head()).is_empty());

    assert_eq!(places(&pull, &rig.request(&pull)), ["cart.py:1"]);
    for _ in 0..2 {
        let answer = rig.request(&pull);
        assert_eq!(places(&pull, &answer), [""; 0]);
        assert_contains(visible(&answer), "1 earlier comment is still open");
    }
    for action in ["review_requested", "synchronized", "closed", "opened", "review_requested"] {
        rig.announce(&pull, action);
        rig.wait_until_idle();
    }
    assert_eq!(rig.dev.list(&pull.route("/reviews")).len(), 3, "and no request is left");

    rig.after(|| rig.repo.commit(&pull.branch, "More", &[("more.py", &faulty("more"))]));
    assert_eq!(pull.reviews().len(), 3);
    pull.edit(json!({ "title": "Shop" }));
    assert_eq!(places(&pull, &pull.wait_for_review(4)), ["more.py:1"]);
}

#[test]
fn resolved_comments_stay_gone_and_marks_outlive_the_database() {
    let mut rig = Rig::stopped(Forge::shared(), Settings::checks_only());
    rig.serve();
    let functions = |count| (0..count).map(|n| faulty(&format!("f{n}"))).collect::<String>();
    let pull = rig.repo.propose("Shop", &[("cart.py", &functions(22))]);
    assert_eq!(rig.finish(&pull), "22 comments");
    resolve(&rig, &pull.comments(&pull.wait_for_review(1))[0]);

    rig.kill();
    std::fs::remove_dir_all(rig.data_dir()).unwrap();
    rig.serve();
    wait_for_status(&pull, &pull.head(), "success", "21 comments still open");
    assert_eq!(pull.reviews().len(), 1);

    rig.repo.commit(&pull.branch, "More", &[("cart.py", &format!("\n\n{}", functions(23)))]);
    assert_eq!(rig.finish(&pull), "1 new comment, 22 open in all");
    assert_eq!(places(&pull, &pull.wait_for_review(2)), ["cart.py:69"]);
}

#[test]
fn what_is_merged_while_it_waits_gets_its_check_findings() {
    let rig = Rig::start(Settings::default());
    rig.model.hold();
    let faulty = rig.repo.propose("Cart", &[("cart.py", &faulty("add"))]);
    let clean = rig.repo.propose("Mean", &[("mean.py", MEAN)]);
    let heads = [faulty.head(), clean.head()];
    wait_for_status(&clean, &heads[1], "pending", "Queued: 1 ahead");
    clean.merge();
    faulty.merge();
    rig.repo.commit(&faulty.branch, "After the merge", &[("late.py", "LATE = 1\n")]);

    let review = faulty.wait_for_review(1);
    assert_eq!(places(&faulty, &review), ["cart.py:1"]);
    assert_contains(visible(&review), "No model read the change: it was merged first");
    for head in heads {
        assert_contains(text(&clean.wait_for_final_status(&head)["description"]), "did not read");
    }
    rig.announce(&faulty, "synchronized");
    rig.wait_until_idle();
    assert_eq!((faulty.reviews().len(), clean.reviews().len()), (1, 0));
}
