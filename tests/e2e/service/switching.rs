//! Switching on and off, repositories that change, and catching up.

use serde_json::json;

use super::proxy::Fault;
use super::rig::*;
use crate::harness::{Forge, wait_until};

fn polling() -> Settings {
    Settings::server("catch_up_seconds = 1")
}

#[test]
fn switching_on_leaves_the_backlog_and_switching_off_leaves_nothing() {
    let rig = Rig::start(polling());
    let (repo, code) = (rig.another_repo(), faulty("add"));
    let old = rig.after(|| repo.propose("Old", &[("old.py", &code)]));
    rig.wait_for_catch_up();
    rig.switch_on(&repo);
    rig.dev.post(&repo.route("/issues/1/comments"), json!({ "body": "Any news?" }));
    old.edit(json!({ "title": "Still old" }));
    assert_eq!(rig.finish(&repo.propose("New", &[("new.py", &code)])), "1 comment");
    rig.wait_for_catch_up();
    assert!(old.reviews().is_empty() && old.statuses(&old.head()).is_empty());

    rig.model.hold();
    let head = repo.commit(&old.branch, "More", &[("mean.py", MEAN)]);
    wait_until("the review to start", || {
        status(&old, &head).is_some_and(|(_, text)| text.starts_with("Reviewing"))
    });
    assert!(rig.content_dir(&repo).join("mirror.git").exists());
    repo.remove_collaborator(&rig.bot.name);
    wait_until("the content to go", || !rig.content_dir(&repo).exists());
    rig.model.release();
    rig.wait_for_catch_up();
    assert!(old.reviews().is_empty() && !rig.content_dir(&repo).exists());
}

/// Switches the rig's repository off and starts the service, whose catch-up never gets to ask.
fn serve_switched_off(rig: &mut Rig) {
    rig.repo.remove_collaborator(&rig.bot.name);
    rig.proxy.break_calls("GET", "/api/v1/version", Fault::Status(500));
    rig.serve();
}

#[test]
fn the_content_of_an_idle_repository_goes_once_it_has_left_the_bot_s_list() {
    let mut rig = Rig::start(Settings::checks_only());
    wait_until("its index", || rig.log().contains("index updated"));
    rig.kill();
    assert!(rig.content_dir(&rig.repo).join("mirror.git").exists());
    // The list is read at the start, as it is every five minutes.
    serve_switched_off(&mut rig);
    wait_until("the content to go", || !rig.content_dir(&rig.repo).exists());
}

#[test]
fn a_job_that_began_as_its_repository_was_left_holds_nothing_up() {
    let mut rig = Rig::start(Settings::default());
    rig.model.hold();
    let left = rig.repo.propose("Cart", &[("cart.py", &faulty("add"))]);
    wait_until("the model's first question", || !rig.model.calls().is_empty());
    rig.kill();
    rig.model.release();
    // What remains when the switch is noticed between a look's question and the start of its job.
    let database = rusqlite::Connection::open(rig.data_dir().join("proofmark.sqlite")).unwrap();
    database.execute_batch("DELETE FROM repositories; UPDATE pulls SET due = NULL").unwrap();
    serve_switched_off(&mut rig);

    let other = rig.another_repo();
    rig.switch_on(&other);
    assert_eq!(rig.finish(&other.propose("More", &[("more.py", &faulty("more"))])), "1 comment");
    assert!(left.reviews().is_empty());
}

#[test]
fn what_happened_while_the_service_was_down_is_caught_up() {
    let mut rig = Rig::stopped(Forge::shared(), polling());
    let file = |name: &str| (format!("{name}.py"), faulty(name));
    let propose = |rig: &Rig, name| rig.repo.propose(name, &[(&file(name).0, &file(name).1)]);
    let before_any_state = propose(&rig, "first");
    let asked = propose(&rig, "asked");
    rig.serve();
    assert_eq!([rig.finish(&before_any_state), rig.finish(&asked)], ["1 comment"; 2]);

    let stopped = rig.process.take().unwrap().end(rustix::process::Signal::TERM);
    assert!(stopped.success());
    assert_contains(text(&rig.bot.get("/user")["description"]), "until=0 ");
    rig.unhook();
    let opened = propose(&rig, "opened");
    asked.request_review(&rig.bot.name);
    rig.repo.commit(&before_any_state.branch, "More", &[("more.py", &faulty("more"))]);
    rig.serve();
    assert_eq!(rig.finish(&opened), "1 comment");
    assert_eq!(places(&before_any_state, &before_any_state.wait_for_review(2)), ["more.py:1"]);
    asked.wait_for_review(2);
    rig.wait_for_catch_up();
    assert_eq!([before_any_state, asked, opened].map(|pull| pull.reviews().len()), [2, 2, 1]);
}

#[test]
fn a_review_follows_a_renamed_and_transferred_repository_and_ends_with_a_deleted_one() {
    let rig = Rig::start(Settings::default());
    let doomed = rig.another_repo();
    rig.switch_on(&doomed);
    rig.model.hold();
    let pull = rig.repo.propose("Cart", &[("cart.py", &faulty("add"))]);
    wait_until("the model's first question", || !rig.model.calls().is_empty());
    let waiting = doomed.propose("Mean", &[("mean.py", MEAN)]);
    wait_for_status(&waiting, &waiting.head(), "pending", "Queued: 1 ahead");

    let (head, organisation) = (pull.head(), rig.dev.organisation("acme"));
    rig.dev.delete(&doomed.route(""));
    rig.repo.edit(json!({ "name": "renamed" }));
    let route = format!("/repos/{}/renamed/transfer", rig.dev.name);
    rig.dev.post(&route, json!({ "new_owner": organisation }));
    rig.model.release();

    rig.wait_until_idle();
    let route = format!("/repos/{organisation}/renamed");
    assert_eq!(rig.dev.list(&format!("{route}/pulls/1/reviews")).len(), 1);
    let status = rig.dev.get(&format!("{route}/commits/{head}/status"));
    assert_eq!(status["statuses"][0]["description"], "1 comment");
    wait_until("the content to go", || !rig.content_dir(&doomed).exists());
}
