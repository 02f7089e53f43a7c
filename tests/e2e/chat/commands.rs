//! Who may ask for what, and how often.

use serde_json::json;

use crate::harness::{Repo, wait_until};
use crate::service::rig::*;
use crate::support::checkout::Checkout;

#[test]
fn the_author_asks_for_reviews_and_pauses_them() {
    let rig = Rig::start(Settings::checks_only());
    let (author, reader) = (rig.colleague("author", "write"), rig.colleague("reader", "read"));
    rig.set_policy("fail_on = \"error\"\n");
    rig.repo.commit("topic", "Cart", &[("a.py", &faulty("a"))]);
    let (full_name, id) = (rig.repo.full_name.clone(), rig.repo.id);
    let as_author = Repo { full_name, id, user: author.clone(), clone: Checkout::new() };
    let pull = rig.repo.open_pull(&as_author, "topic", "Cart");
    assert_eq!(rig.finish(&pull), "1 comment");

    let quoted = rig.write(&author, &pull, "> @bot review\n\nSay `@bot review` for that.");
    let help = rig.answer(&pull, &rig.write(&reader, &pull, "@bot help"));
    assert_contains(&help, &rig.addressed("| `@bot pause` | Stops"));
    let refusal = rig.answer(&pull, &rig.write(&reader, &pull, "@bot review"));
    assert_contains(&refusal, &format!("add `{}` to `maintainers`", reader.name));
    assert_contains(
        &rig.answer(&pull, &rig.write(&author, &pull, "@bot apply")),
        "is for this repository's maintainers",
    );
    assert_eq!((pull.reviews().len(), rig.reactions(&quoted).len()), (1, 0));

    let command = rig.write(&author, &pull, "Done.  @bot   REVIEW please");
    assert_contains(visible(&pull.wait_for_review(2)), "1 earlier comment is still open");
    assert_eq!(rig.reactions(&command), ["eyes"]);

    assert_contains(&rig.answer(&pull, &rig.write(&author, &pull, "@bot pause")), "Paused");
    let head = rig.repo.commit("topic", "More", &[("b.py", &faulty("b"))]);
    wait_for_status(
        &pull,
        &head,
        "failure",
        "Not reviewed: reviews of this pull request are paused",
    );
    assert_eq!(pull.reviews().len(), 2);
    rig.write(&author, &pull, "@bot resume");
    assert_eq!(places(&pull, &pull.wait_for_review(3)), ["b.py:1"]);
    wait_for_status(&pull, &head, "success", "1 new comment, 2 open in all");
    assert_contains(&rig.ask(&pull, "@bot why?"), "runs without one");
    rig.show(&rig.browser(), &pull.url, "chat-commands");
}

#[test]
fn an_edit_neither_repeats_a_command_nor_lends_anyone_a_name() {
    let rig = Rig::start(Settings::checks_only());
    let writer = rig.colleague("writer", "write");
    let pull = rig.reviewed("Cart", &[("a.py", &faulty("a"))]);
    let harmless = rig.write(&rig.dev, &pull, "Looks fine.");
    let help = rig.write(&rig.dev, &pull, "@bot help");
    rig.answer(&pull, &help);

    let edit = |comment| {
        writer
            .patch(&rig.comment_route(comment, ""), json!({ "body": rig.addressed("@bot review") }))
    };
    edit(&help);
    // The forge counts in seconds.
    std::thread::sleep(std::time::Duration::from_secs(2));
    edit(&harmless);
    assert_contains(&rig.answer(&pull, &harmless), "this comment was edited");
    assert_eq!((pull.reviews().len(), rig.replies(&pull, &help).len()), (1, 1));

    rig.repo.remove_collaborator(&rig.bot.name);
    let before = rig.health("deliveries");
    let unheard = rig.write(&rig.dev, &pull, "@bot pause");
    wait_until("the service to find it off", || {
        rig.health("deliveries") > before && !rig.content_dir(&rig.repo).exists()
    });
    rig.switch_on(&rig.repo);
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_contains(&rig.ask(&pull, "@bot resume"), "are not paused");
    assert!(rig.reactions(&unheard).is_empty());
}

#[test]
fn past_a_limit_there_is_one_reply_and_then_silence() {
    let server = "commands_per_person = 2\ncommands_per_pull = 3".to_owned();
    let rig = Rig::start(Settings { server, ..Settings::checks_only() });
    let (echo, other) = (rig.colleague("echo", "read"), rig.colleague("other", "read"));
    let pull = rig.reviewed("Readme", &[("README.md", "# A shop\n")]);
    // Another bot that answers every reply.
    let replies = [(); 3].map(|()| rig.answer(&pull, &rig.write(&echo, &pull, "@bot help")));
    assert_contains(&replies[1], "| Write |");
    assert_contains(&replies[2], "You have asked 2 times");
    let last = rig.write(&echo, &pull, "@bot help");
    rig.wait_for_reaction(&last, "confused");

    let replies = [(); 2].map(|()| rig.answer(&pull, &rig.write(&other, &pull, "@bot help")));
    assert_contains(&replies[1], "This pull request has had 3 commands");
    assert_contains(&rig.ask(&pull, "@bot pause"), "Paused");
    assert!(rig.replies(&pull, &last).is_empty());
}
