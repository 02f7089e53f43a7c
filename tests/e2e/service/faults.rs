//! Whatever fails, a pull request gets one whole review or a status that says why not.

use std::process::Command;

use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process, prlimit};
use serde_json::json;

use super::proxy::Fault;
use super::reviews::files_holding;
use super::rig::*;
use crate::harness::{Forge, Pull, wait_for, wait_until};
use crate::support::scripted_model::Answer;

/// Exactly one review with these comments, nothing pending and no request left.
#[track_caller]
fn assert_reviewed_once(rig: &Rig, pull: &Pull, expected: &[&str], case: &str) {
    let ending = rig.finish(pull);
    let rows = rig.bot.list(&pull.route("/reviews"));
    assert_eq!(rows.len(), 1, "{case}: {ending}: {rows:?}");
    assert_eq!(rows[0]["state"], "COMMENT", "{case}");
    assert_eq!(places(pull, &rows[0]), expected, "{case}");
    assert_eq!(status(pull, &pull.head()).unwrap().0, "success", "{case}");
}

/// The service hears of pull requests from the test alone, so that each run makes the same calls.
fn unhooked(settings: Settings) -> Rig {
    let rig = Rig::start(settings);
    rig.unhook();
    wait_until("the work at the start", || rig.log().contains("index updated"));
    rig
}

/// The calls whose method starts with `method` fail, one in each review.
fn fail_each_forge_call(method: &'static str, fault: Fault) {
    let rig = unhooked(Settings::server("catch_up_seconds = 3600"));
    for nth in 1.. {
        let code = faulty(&format!("add{nth}")) + &faulty("drop");
        let pull = rig.repo.propose("Cart", &[("cart.py", &code)]);
        pull.request_review(&rig.bot.name);
        let (mut calls, before) = (0, rig.proxy.count(method, ""));
        rig.proxy.set(move |call| {
            calls += usize::from(call.starts_with(method));
            (call.starts_with(method) && calls == nth).then_some(fault)
        });
        rig.announce(&pull, "opened");
        assert_reviewed_once(&rig, &pull, &["cart.py:1", "cart.py:4"], &format!("call {nth}"));
        if rig.proxy.count(method, "") - before < nth {
            assert!(nth > 3, "a review takes more calls than that");
            return;
        }
    }
}

#[test]
fn each_forge_call_of_a_review_may_fail() {
    fail_each_forge_call("", Fault::Status(500));
}

#[test]
fn the_reply_to_each_post_may_be_lost() {
    fail_each_forge_call("POST", Fault::LostReply);
}

#[test]
fn each_model_call_of_a_review_may_fail() {
    let rig = unhooked(Settings::default());
    rig.model.finds(BUG, PROBLEM);
    for nth in 1.. {
        let (path, before) = (format!("mean{nth}.py"), rig.model.calls().len());
        let code = MEAN.replace("mean", &format!("mean{nth}"));
        let pull =
            rig.repo.propose("Mean", &[(&path, &code), ("z.py", &faulty(&format!("f{nth}")))]);
        rig.model.on_call(before + nth, Answer::error(500));
        rig.announce(&pull, "opened");
        assert_reviewed_once(
            &rig,
            &pull,
            &[&format!("{path}:3"), "z.py:1"],
            &format!("call {nth}"),
        );
        if rig.model.calls().len() - before < nth {
            assert!(nth > 4, "a review takes more calls than that");
            return;
        }
    }
}

#[test]
fn a_kill_while_posting_and_a_leftover_pending_review_do_no_harm() {
    let mut rig = unhooked(Settings::checks_only());
    for (fault, name) in [(Fault::Silence, "arrived"), (Fault::Status(502), "lost")] {
        let pull = rig.repo.propose("Cart", &[("cart.py", &faulty(name))]);
        let leftover = json!([{ "path": "cart.py", "body": "Half done", "new_position": 2 }]);
        let begun = json!({ "event": "PENDING", "body": "Begun", "comments": leftover });
        rig.bot.post(&pull.route("/reviews"), begun);
        let posts = rig.proxy.count("POST", "/reviews");
        rig.proxy.break_calls("POST", "/reviews", fault);
        rig.announce(&pull, "opened");
        wait_until("the post", || rig.proxy.count("POST", "/reviews") > posts);
        rig.kill();
        rig.proxy.heal();
        rig.serve();
        assert_reviewed_once(&rig, &pull, &["cart.py:1"], name);
    }
}

#[test]
fn a_job_that_keeps_failing_says_why_and_holds_nothing_up() {
    let rig = unhooked(Settings { server: "attempts = 2".into(), ..Settings::checks_only() });
    let [failing, other] =
        ["a", "b"].map(|name| rig.repo.propose(name, &[("cart.py", &faulty(name))]));
    rig.proxy.break_calls("POST", "/pulls/1/reviews", Fault::Status(500));
    rig.announce(&failing, "opened");
    rig.announce(&other, "opened");
    assert_eq!(rig.finish(&other), "1 comment");
    let why = "Not reviewed: the forge keeps answering with error 500";
    wait_for_status(&failing, &failing.head(), "error", why);
    assert_eq!(rig.proxy.count("POST", "/pulls/1/reviews"), 2);

    rig.proxy.break_calls("GET", "/info/refs", Fault::Status(500));
    let head = rig.repo.commit(&failing.branch, "Again", &[]);
    rig.announce(&failing, "synchronized");
    wait_for_status(&failing, &head, "error", "Not reviewed: the code could not be fetched");
    assert!(!rig.log().contains(&rig.bot.token));
    assert_eq!(files_holding(&rig, &rig.bot.token), "");

    // The mirror is damaged too by the time that the forge works again.
    rig.proxy.heal();
    let mut damage = Command::new("find");
    damage.arg(rig.content_dir(&rig.repo).join("mirror.git/objects")).args(["-type", "f"]);
    assert!(
        damage
            .args(["-exec", "sh", "-c", "rm -f \"$0\"; echo junk >\"$0\"", "{}", ";"])
            .status()
            .unwrap()
            .success()
    );
    failing.request_review(&rig.bot.name);
    rig.announce(&failing, "review_requested");
    assert_eq!(places(&failing, &failing.wait_for_review(1)), ["cart.py:1"]);
}

#[test]
fn a_failure_stands_for_as_long_as_it_is_true() {
    let rig = unhooked(Settings { server: "attempts = 1".into(), ..Settings::checks_only() });
    rig.set_policy("fail_on = \"note\"\n");
    let pull = rig.repo.propose("Cart", &[("cart.py", &faulty("add"))]);
    rig.announce(&pull, "opened");
    assert_eq!(rig.finish(&pull), "1 comment. Fix or resolve to pass");

    rig.proxy.break_calls("GET", "/pulls/1", Fault::Status(500));
    rig.announce(&pull, "synchronized");
    wait_until("a failed look", || rig.standing(&[]).contains("Failures"));
    rig.proxy.heal();
    rig.wait_until_idle();
    assert!(!rig.standing(&[]).contains("Failures"));

    rig.proxy.break_calls("GET", "/info/refs", Fault::Status(500));
    let head = rig.repo.commit(&pull.branch, "More", &[("more.py", &faulty("more"))]);
    rig.announce(&pull, "synchronized");
    wait_for_status(&pull, &head, "error", "Not reviewed: the code could not be fetched");
    // A deleted comment counts as resolved.
    rig.bot.delete(&pull.route(&format!("/reviews/{}", pull.wait_for_review(1)["id"])));
    rig.announce(&pull, "synchronized");
    rig.wait_until_idle();
    assert_eq!(status(&pull, &head).unwrap().0, "error");
    assert_contains(&rig.standing(&[]), "Failures");
}

/// The service's child that is asking the model.
fn reader_of(rig: &Rig, calls_before: usize) -> Pid {
    wait_until("a question", || rig.model.calls().len() > calls_before);
    let service = rig.process.as_ref().unwrap().id();
    let has_answers_open = |child: &&str| {
        let files = std::fs::read_dir(format!("/proc/{child}/fd")).into_iter().flatten().flatten();
        let mut paths = files.filter_map(|file| std::fs::read_link(file.path()).ok());
        paths.any(|path| path.ends_with("answers.sqlite"))
    };
    wait_for("the child", || {
        let children = format!("/proc/{service}/task/{service}/children");
        let children = std::fs::read_to_string(children).unwrap();
        Pid::from_raw(children.split_whitespace().find(has_answers_open)?.parse().unwrap())
    })
}

#[test]
fn kills_use_up_no_attempts_and_a_crash_costs_only_the_model_s_part() {
    let mut rig = unhooked(Settings::server("attempts = 2"));
    rig.model.hold();
    let pull = rig.repo.propose("Cart", &[("cart.py", &faulty("add"))]);
    rig.announce(&pull, "opened");
    for round in 0..4 {
        kill_process(reader_of(&rig, 2 * round), Signal::KILL).unwrap();
        let orphan = reader_of(&rig, 2 * round + 1).as_raw_nonzero();
        rig.kill();
        wait_until("the orphan to end", || {
            std::fs::read(format!("/proc/{orphan}/cmdline")).unwrap_or_default().is_empty()
        });
        rig.serve();
    }
    for crash in 0..3 {
        kill_process(reader_of(&rig, 8 + crash), Signal::ABORT).unwrap();
    }
    assert_reviewed_once(&rig, &pull, &["cart.py:1"], "crashes");
    assert_contains(visible(&pull.wait_for_review(1)), "the reviewer crashed on this change");
}

#[test]
fn a_reading_that_is_always_killed_gives_way_to_the_checks() {
    let rig = unhooked(Settings::default());
    rig.model.hold();
    let pull = rig.repo.propose("Cart", &[("cart.py", &faulty("add"))]);
    rig.announce(&pull, "opened");
    for kill in 0..9 {
        kill_process(reader_of(&rig, kill), Signal::KILL).unwrap();
    }
    assert_reviewed_once(&rig, &pull, &["cart.py:1"], "kills");
}

#[test]
fn a_model_that_is_away_is_waited_for_until_the_deadline() {
    let mut rig = Rig::start(Settings::default());
    rig.model.finds(BUG, PROBLEM);
    rig.model.set_down(true);
    let patient = rig.repo.propose("Mean", &[("mean.py", MEAN)]);
    wait_for_status(&patient, &patient.head(), "pending", "Waiting for the model server");
    rig.model.set_down(false);
    assert_eq!(rig.finish(&patient), "1 comment");

    rig.kill();
    rig.settings.server = "model_deadline_seconds = 1".into();
    rig.serve();
    rig.model.set_down(true);
    let pull = rig.repo.propose("Cart", &[("cart.py", &faulty("add"))]);
    let unread = "1 comment; 1 of 1 file not fully read";
    assert_eq!(
        rig.finish(&pull),
        format!("The model did not read the change. From the checks: {unread}")
    );
    assert_contains(visible(&pull.wait_for_review(1)), "the model server could not be reached");

    rig.model.set_down(false);
    rig.model.script(|_| Some(Answer::error(500)));
    assert_eq!(rig.finish(&rig.repo.propose("More", &[("more.py", &faulty("more"))])), unread);
}

#[test]
fn a_forge_restart_uses_up_no_attempts() {
    let forge = Forge::with_settings("[service]\nREQUIRE_SIGNIN_VIEW = true");
    let mut rig = Rig::stopped(&forge, Settings::server("attempts = 1"));
    rig.serve();
    rig.model.hold();
    let pull = rig.repo.propose("Cart", &[("cart.py", &faulty("add"))]);
    wait_until("a question", || !rig.model.calls().is_empty());
    forge.stop();
    rig.model.release();
    wait_until("two failed looks", || rig.log().matches("will try again").count() >= 2);
    rig.kill();
    rig.serve();
    wait_until("the wait", || rig.log().contains("waiting for the forge"));
    forge.start();
    assert_reviewed_once(&rig, &pull, &["cart.py:1"], "restart");
}

#[test]
fn a_disk_that_takes_no_more_loses_nothing() {
    let mut rig = Rig::stopped(Forge::shared(), Settings::server("catch_up_seconds = 1"));
    // A limit on file sizes makes every write fail, as a full disk does, and needs no privileges.
    let serve = rig.command(&rig.config());
    let mut shell = Command::new("sh");
    shell.args(["-c", "trap '' XFSZ; exec \"$@\"", "sh"]).arg(serve.get_program());
    rig.serve_as(shell.args(serve.get_args()));
    let service = Pid::from_raw(rig.process.as_ref().unwrap().id() as i32);
    let room = getrlimit(Resource::Fsize);

    rig.model.hold();
    let under_way = rig.repo.propose("Cart", &[("cart.py", &faulty("add"))]);
    wait_until("a question", || !rig.model.calls().is_empty());
    prlimit(service, Resource::Fsize, Rlimit { current: Some(0), ..room }).unwrap();
    rig.model.release();
    let refused = rig.repo.propose("More", &[("more.py", &faulty("more"))]);
    assert_eq!(rig.deliver(SECRET, rig.event(&refused, "opened").to_string().into_bytes()), 503);
    wait_until("the webhook", || rig.health("pull_request_deliveries") >= 3);

    prlimit(service, Resource::Fsize, room).unwrap();
    assert_reviewed_once(&rig, &under_way, &["cart.py:1"], "under way");
    assert_reviewed_once(&rig, &refused, &["more.py:1"], "refused");
}
