//! Pull requests of the bot's own.

use reqwest::Method;
use serde_json::json;

use super::talk::loose;
use crate::deps::{advisory, database};
use crate::harness::{scratch, wait_until};
use crate::service::rig::*;

#[test]
fn apply_opens_a_pull_request_into_the_author_s_branch() {
    let mut rig = Rig::start(Settings::checks_only());
    let windows = format!("\u{feff}// Größe\n{}", loose("same")).replace('\n', "\r\n");
    let files = [("a.js", windows.as_str()), ("b.js", &loose("equal")), ("c.js", &loose("alike"))];
    let pull = rig.reviewed("Compare", &files);
    assert_contains(&rig.ask(&pull, "@bot apply"), "Its operator can allow that");
    rig.kill();
    rig.settings.server = "bot_branches = true".to_owned();
    rig.serve();
    assert_contains(
        &rig.ask(&pull, "@bot apply"),
        "set `bot_branches = true` in `.proofmark.toml`",
    );
    rig.set_policy("bot_branches = true\n");

    let edited = loose("equal").replace("b;", "b.id;");
    let head = rig.after(|| rig.repo.commit(&pull.branch, "By id", &[("b.js", &edited)]));
    rig.wait_for_reaction(
        &rig.write_on(&rig.dev, &pull, ("c.js", 1), "@bot ignore it is meant"),
        "+1",
    );

    let reply = rig.ask(&pull, "@bot apply");
    assert_contains(&reply, "#2 has the change");
    assert_contains(&reply, "1 suggestion is left out");
    assert_contains(&rig.ask(&pull, "@bot apply"), "exists already");
    assert_eq!(pull.head(), head);
    let opened = rig.dev.get(&rig.repo.route("/pulls/2"));
    assert_eq!(
        (text(&opened["base"]["ref"]), text(&opened["user"]["login"])),
        (&*pull.branch, &*rig.bot.name)
    );
    wait_for_status(&pull, text(&opened["head"]["sha"]), "success", "No comments");
    let browser = rig.browser();
    rig.show(&browser, text(&opened["html_url"]), "chat-proposal");

    let merge = || {
        rig.dev.send(
            Method::POST,
            &rig.repo.route("/pulls/2/merge"),
            Some(json!({ "Do": "merge" })),
        )
    };
    wait_until("the merge", || merge().0 == 200);
    rig.repo.clone.git(&["pull", "-q", "origin", &pull.branch]);
    let merged = rig.repo.clone.git(&["rev-parse", "HEAD"]);
    assert_eq!(rig.repo.clone.git(&["diff", "--name-only", &head, "HEAD"]), "a.js");
    assert_eq!(
        rig.dev.get(&rig.repo.route(&format!("/raw/a.js?ref={merged}"))),
        *windows.replace("==", "===")
    );
    wait_for_status(&pull, &merged, "success", "1 comment still open");
    assert_contains(&rig.ask(&pull, "@bot apply"), "the line has changed");
    rig.show(&browser, &pull.url, "chat-apply");
}

#[test]
fn fix_raises_a_dependency_but_never_for_a_fork() {
    let advisories = scratch();
    database(advisories.path(), &[advisory("TEST-1", "PyPI", "requests", "0", "2.31.0")]);
    let rig = Rig::start(Settings {
        server: "bot_branches = true".to_owned(),
        tables: format!("[audit]\ndatabase_dir = {:?}\n", advisories.path()),
        ..Settings::checks_only()
    });
    rig.set_policy("bot_branches = true\n");
    let files = [("requirements.txt", "requests==2.20.0\n"), ("a.js", &loose("same"))];
    let pull = rig.reviewed("Fetch", &files);
    assert_contains(&rig.ask(&pull, "@bot fix flask"), "Nothing was changed");
    assert_contains(&rig.ask(&pull, "@bot fix requests"), "#2 has the change");
    assert_contains(
        text(&rig.dev.get(&rig.repo.route("/pulls/2.diff"))),
        "-requests==2.20.0\n+requests==2.31.0\n",
    );

    rig.show(&rig.browser(), &format!("{}/pulls/2", rig.repo.url()), "chat-fix");

    let fork = rig.repo.fork(&rig.colleague("guest", "read"));
    // The repository has a branch of that name too.
    fork.commit(&pull.branch, "Fetch", &files);
    let foreign = rig.repo.open_pull(&fork, &pull.branch, "Fetch");
    rig.finish(&foreign);
    for command in ["@bot apply", "@bot fix requests"] {
        assert_contains(
            &rig.ask(&foreign, command),
            "does not come from a branch of this repository",
        );
    }
}
