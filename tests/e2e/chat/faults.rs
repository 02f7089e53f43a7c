//! A command runs once, whatever goes wrong.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::talk::loose;
use crate::harness::wait_until;
use crate::service::proxy::Fault;
use crate::service::rig::*;

fn with_branches() -> Settings {
    Settings { server: "bot_branches = true".to_owned(), ..Settings::checks_only() }
}

#[test]
fn a_kill_after_any_write_leaves_one_branch_one_pull_request_and_one_reply() {
    let mut rig = Rig::start(with_branches());
    rig.set_policy("bot_branches = true\n");
    let pull = rig.reviewed("Compare", &[("a.js", &loose("same"))]);
    rig.kill();
    // Its webhook is lost, too.
    let command = rig.write_on(&rig.dev, &pull, ("a.js", 1), "@bot apply");
    for ending in ["/reactions", "/contents", "/pulls", "/pulls/1/reviews"] {
        let before = rig.proxy.count("POST", ending);
        rig.proxy.break_calls("POST", ending, Fault::Silence);
        rig.serve();
        wait_until(ending, || rig.proxy.count("POST", ending) > before);
        rig.kill();
    }
    rig.proxy.heal();
    rig.serve();
    assert_contains(&rig.answer(&pull, &command), "#2 has the change");

    rig.kill();
    std::fs::remove_dir_all(rig.data_dir()).unwrap();
    rig.serve();
    rig.ask(&pull, "@bot help");
    assert_eq!(rig.replies(&pull, &command).len(), 1);
    assert_eq!(rig.dev.list(&rig.repo.route("/pulls")).len(), 2);
    assert_eq!(rig.dev.list(&rig.repo.route("/branches")).len(), 3);
}

#[test]
fn a_lost_answer_to_any_call_leaves_one_reply() {
    let server = "commands_per_person = 99".to_owned();
    let rig = Rig::start(Settings { server, ..Settings::checks_only() });
    let pull = rig.reviewed("Readme", &[("README.md", "# A shop\n")]);
    for nth in 1.. {
        let calls = Arc::new(AtomicUsize::new(0));
        let counted = calls.clone();
        rig.proxy.set(move |call| {
            let is_chat =
                call.contains("/issues/") && !call.ends_with("/search") || call.ends_with("/refs");
            (is_chat && counted.fetch_add(1, Ordering::Relaxed) + 1 == nth)
                .then_some(Fault::LostReply)
        });
        let command = rig.write(&rig.dev, &pull, "@bot help");
        assert_contains(&rig.answer(&pull, &command), "| Write |");
        if calls.load(Ordering::Relaxed) < nth {
            break;
        }
    }
    // Each has come to rest by now.
    rig.ask(&pull, "@bot reveiw");
    let all = rig.comments(&pull);
    for command in all.iter().filter(|comment| comment["user"]["login"] == *rig.dev.name) {
        assert_eq!(rig.replies(&pull, command).len(), 1, "{all:#?}");
    }
}

#[test]
fn a_command_that_keeps_failing_is_answered_and_costs_no_review() {
    let rig = Rig::start(with_branches());
    rig.set_policy("bot_branches = true\n");
    let pull = rig.reviewed("Compare", &[("a.js", &loose("same"))]);
    rig.proxy.set(|call| call.contains("/branches/").then_some(Fault::Status(500)));
    let command = rig.write(&rig.dev, &pull, "@bot apply");
    rig.repo.commit(&pull.branch, "More", &[("b.js", &loose("equal"))]);
    assert_eq!(places(&pull, &pull.wait_for_review(2)), ["b.js:1"]);
    assert_contains(&rig.answer(&pull, &command), "the forge keeps answering with error 500");
}
