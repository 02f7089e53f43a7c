//! After the first day: upgrading, undoing, and switching many repositories.

use std::fs;

use reqwest::Method;
use serde_json::json;

use super::operator::{Operator, assert_has, refused, succeed};
use crate::harness::{Api, Forge, Repo};

const FOOTER: &str = "custom/templates/custom/footer.tmpl";

#[test]
fn setup_brings_scopes_events_and_the_switch_up_to_date() {
    let forge = Forge::new();
    let operator = Operator::installed_on(&forge);
    let older =
        json!({ "name": "proofmark-setup-older", "scopes": ["write:repository", "read:user"] });
    let older = forge.admin.by_password().post("/users/proofmark/tokens", older);
    operator.set("forge", "token", older["sha1"].as_str().unwrap());
    let older_bot = operator.bot();
    let hook = format!("/admin/hooks/{}", forge.admin.list("/admin/hooks")[0]["id"]);
    forge.admin.patch(&hook, json!({ "events": ["push"] }));
    let footer = b"caf\xe9\r\n{{/* Proofmark: begin */}}\r\n<i>older</i>\r\n{{/* Proofmark: end */}}\r\nafter\r\n";
    fs::write(forge.dir().join(FOOTER), footer).unwrap();
    fs::write(forge.dir().join("custom/public/assets/proofmark/switch.js"), "// older").unwrap();

    succeed(&mut operator.setup_locally(&forge));

    let _service = operator.serve();
    operator.assert_healthy();
    assert_eq!(older_bot.send(Method::GET, "/user", None).0, 401);
    let footer = fs::read(forge.dir().join(FOOTER)).unwrap();
    assert!(footer.starts_with(b"caf\xe9\r\nafter\r\n{{/* Proofmark: begin"));
}

#[test]
fn undo_takes_back_what_setup_made_and_nothing_else() {
    let forge = Forge::new();
    let footer = forge.dir().join(FOOTER);
    fs::create_dir_all(footer.parent().unwrap()).unwrap();
    fs::write(&footer, "<p>Imprint</p>\n").unwrap();
    let config =
        json!({ "url": "http://ci.invalid", "content_type": "json", "is_system_webhook": "true" });
    let other_hook = forge.admin.post("/admin/hooks", json!({ "type": "gitea", "config": config }));
    let operator = Operator::installed_on(&forge);
    let bot = operator.bot();

    succeed(operator.setup_locally(&forge).arg("--undo"));

    assert_eq!(bot.send(Method::GET, "/user", None).0, 401);
    let hooks: Vec<_> =
        forge.admin.list("/admin/hooks").iter().map(|hook| hook["id"].clone()).collect();
    assert_eq!(hooks, [other_hook["id"].clone()]);
    assert_eq!(fs::read_to_string(&footer).unwrap(), "<p>Imprint</p>\n");
    assert!(!forge.dir().join("custom/public/assets/proofmark").exists());
    assert!(!Api::new(&forge.url).get("/user/login").to_string().contains("proofmark"));
    assert!(operator.settings()["forge"].is_null());
    assert_eq!(operator.settings()["server"]["listen"], operator.listen.as_str());
    refused(
        operator.setup_locally(&forge).args(["--undo", "--delete-bot"]),
        "neither a token nor a webhook",
    );

    succeed(operator.setup_locally(&forge).arg("--adopt-bot"));
    let repo = Repo::new(&forge.admin, &[("README", "Hello\n")]);
    repo.add_collaborator("proofmark", "write");
    succeed(operator.setup_locally(&forge).args(["--undo", "--delete-bot"]));
    assert_eq!(forge.admin.send(Method::GET, "/users/proofmark", None).0, 404);
}

#[test]
fn undo_says_when_it_cannot_revoke_the_token() {
    let (operator, owner, organisation) = Operator::owning_an_organisation();
    let printed =
        succeed(operator.setup().arg("--undo").env("PROOFMARK_ADMIN_TOKEN", &owner.token));
    assert_has(&printed, "Delete the token of bot");
    assert_eq!(owner.get(&format!("/orgs/{organisation}/hooks")), json!([]));
}

#[test]
fn an_admin_switches_many_repositories_with_their_own_token() {
    let (operator, owner, team) = Operator::owning_an_organisation();
    let bot = operator.bot().get("/user")["login"].as_str().unwrap().to_owned();
    for name in ["api-a", "api-b", "api-old", "web"] {
        owner.post(
            &format!("/orgs/{team}/repos"),
            json!({ "name": name, "private": name != "web" }),
        );
    }
    owner.patch(&format!("/repos/{team}/api-old"), json!({ "archived": true }));
    owner.post("/user/repos", json!({ "name": "own" }));
    let token = owner.with_scopes(&["write:repository", "read:user"]).token;
    let switch = |action: &str, pattern: &str| {
        let mut command = operator.proofmark("switch");
        command.args([action, pattern]).env("PROOFMARK_ADMIN_TOKEN", &token);
        command
    };
    let states = |action, pattern: &str| {
        let printed = succeed(&mut switch(action, &format!("{team}/{pattern}")));
        printed.replace(&format!("{team}/"), "").split_whitespace().collect::<Vec<_>>().join(" ")
    };

    assert_eq!(states("on", "API-*"), "api-a turned on api-b turned on api-old off (archived)");
    assert_eq!(operator.bot().get(&format!("/repos/{team}/api-b"))["permissions"]["push"], true);
    assert_eq!(states("off", "api-b"), "api-b turned off");
    refused(switch("on", &format!("{team}/web")).arg(format!("{team}/wbe")), "no repository like");
    assert_eq!(states("show", "*"), "api-a on api-b off api-old off web off");
    refused(&mut switch("on", &format!("{}/own", owner.name)), "1 of 1 failed");

    // Someone with no settings, who is not the repository's admin and then someone who is.
    let visitor = Operator::new();
    let mut elsewhere = visitor.proofmark("switch");
    elsewhere.args(["on", &format!("{team}/*"), "--url", &owner.forge_url, "--bot", &bot]);
    refused(
        elsewhere.env("PROOFMARK_ADMIN_TOKEN", Forge::shared().user("visitor").token),
        "1 of 1 failed",
    );
    assert_has(&succeed(elsewhere.env("PROOFMARK_ADMIN_TOKEN", &token)), "turned on");
    assert_eq!(states("show", "*"), "api-a on api-b on api-old off web on");
}
