//! `proofmark doctor`, with each thing that it checks broken in turn.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use rustix::process::Signal;
use serde_json::json;

use super::operator::{Operator, assert_has, refused, succeed};
use crate::harness::{Forge, Ollama, Repo, free_port, wait_until};
use crate::support::scripted_model::{Answer, ScriptedModel};

/// For a delivery that is to arrive, and for one that is not.
const LONG: &str = "--wait=120";
const SHORT: &str = "--wait=15";

/// The exit status must agree with the lines.
fn examine(doctor: &mut Command) -> String {
    let output = doctor.output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{report}");
    assert_eq!(output.status.code(), Some(report.contains("FAIL").into()), "{report}");
    report
}

#[track_caller]
fn assert_line(report: &str, start: &str, words: &str) {
    let line = report.lines().find(|line| line.starts_with(start));
    assert_has(line.unwrap_or_else(|| panic!("no {start:?} in:\n{report}")), words);
}

impl Operator {
    #[track_caller]
    fn hears(&self, wait: &str, start: &str, words: &str) {
        assert_line(&examine(self.proofmark("doctor").arg(wait)), start, words);
    }

    #[track_caller]
    pub fn assert_healthy(&self) {
        let report = examine(self.proofmark("doctor").arg(LONG));
        assert_eq!(report.lines().filter(|line| line.starts_with("ok")).count(), 8, "{report}");
    }
}

#[test]
fn finds_each_fault_of_the_webhook() {
    let forge = Forge::new();
    let operator = Operator::installed_on(&forge);
    operator.hears(LONG, "FAIL  Service", "start `proofmark serve`");
    let _service = operator.serve();
    operator.assert_healthy();
    let hook = || format!("/admin/hooks/{}", forge.admin.list("/admin/hooks")[0]["id"]);

    forge.admin.patch(&hook(), json!({ "events": ["push", "repository"] }));
    operator.hears(SHORT, "FAIL  Webhook", "none about pull requests; run `proofmark setup`");
    forge.admin.delete(&hook());
    operator.hears(SHORT, "FAIL  Webhook", "no delivery arrived");

    let secret = operator.settings()["forge"]["webhook_secret"].as_str().unwrap().to_owned();
    operator.set("forge", "webhook_secret", "not the running service's");
    succeed(&mut operator.setup_locally(&forge));
    operator.hears(SHORT, "FAIL  Webhook", "wrong signature");
    operator.set("forge", "webhook_secret", secret);
    succeed(&mut operator.setup_locally(&forge));
    operator.assert_healthy();

    forge.restart_with_settings("[webhook]\nALLOWED_HOST_LIST = external");
    operator.hears(SHORT, "FAIL  Webhook", "ALLOWED_HOST_LIST has `loopback`");
    assert_eq!(operator.bot().get("/user/repos"), json!([]), "scratch repositories are deleted");
}

#[test]
fn finds_each_fault_of_the_token_and_git_and_setup_mends_the_token() {
    let forge = Forge::new();
    let operator = Operator::installed_on(&forge);
    let is_mended_by_setup = || {
        succeed(&mut operator.setup_locally(&forge));
        operator.hears(LONG, "ok    Token", "is proofmark's");
    };

    forge.cli(&["admin", "user", "must-change-password", "proofmark"]);
    operator.hears(LONG, "FAIL  Token", "must-change-password --unset");
    is_mended_by_setup();

    let narrow =
        json!({ "name": "narrow", "scopes": ["read:repository", "write:issue", "write:user"] });
    let narrow = forge.admin.by_password().post("/users/proofmark/tokens", narrow);
    operator.set("forge", "token", narrow["sha1"].as_str().unwrap());
    operator.hears(LONG, "FAIL  Token", "lacks write:repository, read:organization;");
    is_mended_by_setup();

    operator.set("forge", "token", "0".repeat(40));
    operator.hears(LONG, "FAIL  Token", "does not know the token");
    is_mended_by_setup();

    operator.hears(LONG, "ok    Git", "can fetch");
    forge.restart_with_settings("[repository]\nDISABLE_HTTP_GIT = true");
    operator.hears(LONG, "FAIL  Git", "DISABLE_HTTP_GIT = false");
    forge.stop();
    operator.hears(LONG, "FAIL  Token", "cannot reach the forge");
}

#[test]
fn finds_each_fault_of_the_switch() {
    let forge = Forge::new();
    let operator = Operator::installed_on(&forge);
    let custom = forge.dir().join("custom");
    let script = custom.join("public/assets/proofmark/switch.js");

    fs::write(&script, "// of an older version").unwrap();
    operator.hears(LONG, "FAIL  Switch", "switch.js in the forge's custom folder is out of date");
    fs::remove_file(&script).unwrap();
    operator.hears(LONG, "FAIL  Switch", "switch.js in the forge's custom folder is missing");
    succeed(&mut operator.setup_locally(&forge));
    operator.hears(LONG, "ok    Switch", "up to date");

    let service = operator.serve();
    operator.bot().patch("/user/settings", json!({ "description": "" }));
    operator.hears(LONG, "FAIL  Switch", "says that the service is down");
    drop(service);

    fs::remove_file(custom.join("templates/custom/footer.tmpl")).unwrap();
    forge.cli(&["manager", "reload-templates"]);
    operator.hears(LONG, "FAIL  Switch", "reload-templates");
    fs::remove_dir_all(custom.join("public")).unwrap();
    operator.hears(LONG, "warn  Switch", "not installed");
}

#[test]
fn finds_each_fault_of_the_model_the_disk_and_the_settings() {
    let (operator, ..) = Operator::owning_an_organisation();
    operator.set("model", "enabled", true);
    operator.set("model", "url", format!("http://127.0.0.1:{}", free_port()));
    operator.hears(LONG, "FAIL  Model", "no model server answers");
    operator.set("model", "url", &Ollama::shared().url);
    operator.hears(LONG, "FAIL  Model", "has no model named");
    operator.set("model", "name", Ollama::MODEL);
    operator.hears(LONG, "ok    Model", "answered a question");

    // It lists the model, but turns down real requests.
    let model = ScriptedModel::start();
    model.script(|_| Some(Answer::error(400)));
    let scripted: toml::Table = model.config().parse().unwrap();
    for key in ["url", "name"] {
        operator.set("model", key, scripted["model"][key].as_str().unwrap());
    }
    operator.hears(LONG, "FAIL  Model", "400");

    // A file system with no free space, and a folder that is a file.
    operator.set("server", "data_dir", "/proc");
    operator.hears(LONG, "FAIL  Disk", "only 0 B free in /proc; make room");
    operator.set("server", "data_dir", operator.settings_path().to_str().unwrap());
    operator.hears(LONG, "FAIL  Disk", "cannot write");

    fs::set_permissions(operator.settings_path(), fs::Permissions::from_mode(0o644)).unwrap();
    operator.hears(LONG, "warn  Settings", "chmod 600");
    fs::remove_file(operator.settings_path()).unwrap();
    refused(&mut operator.proofmark("doctor"), "proofmark setup");
}

#[test]
fn tests_an_organisations_webhook_with_the_owners_token() {
    let (operator, owner, organisation) = Operator::owning_an_organisation();
    let _service = operator.serve();
    operator.hears(LONG, "warn  Webhook", "set PROOFMARK_ADMIN_TOKEN");

    let owner = owner.with_scopes(&["write:organization", "write:repository", "write:user"]);
    let as_owner = |wait| {
        examine(operator.proofmark("doctor").arg(wait).env("PROOFMARK_ADMIN_TOKEN", &owner.token))
    };
    assert_line(&as_owner(LONG), "ok    Webhook", "a test pull request was announced");
    operator.hears(LONG, "ok    Webhook", "a delivery last arrived");

    let hooks = format!("/orgs/{organisation}/hooks");
    owner.patch(&format!("{hooks}/{}", owner.list(&hooks)[0]["id"]), json!({ "active": false }));
    assert_line(&as_owner(SHORT), "FAIL  Webhook", &format!("in {organisation}: no delivery"));
    assert_eq!(owner.get(&format!("/orgs/{organisation}/repos")), json!([]));
}

#[test]
fn says_why_a_pull_request_was_or_was_not_reviewed() {
    let (operator, owner, organisation) = Operator::owning_an_organisation();
    let bot = operator.bot().get("/user")["login"].as_str().unwrap().to_owned();
    let repo = Repo::in_organisation(&owner, &organisation, &[("a.py", "x = 1\n")]);
    let why = |pull: &str| succeed(operator.proofmark("doctor").arg(pull));
    let early = repo.propose("Before the switch", &[("a.py", "x = 2\n")]);

    assert_has(&why(&early.url), "it is private and its switch is off");
    repo.edit(json!({ "private": false }));
    assert_has(&why(&early.url), "Not reviewed: the switch is off");
    assert_has(&why(&format!("{}#99", repo.full_name)), "has no pull request 99");

    let outsider = Repo::new(&owner, &[("a.py", "x = 1\n")]);
    outsider.add_collaborator(&bot, "write");
    let outside = outsider.propose("Elsewhere", &[("a.py", "x = 2\n")]);
    assert_has(&why(&outside.url), "is not among the `owners`");

    repo.add_collaborator(&bot, "write");
    assert_has(&why(&early.url), "has not heard of it");
    assert_has(&why(&early.url), "The service is down");

    let mut service = operator.serve();
    let draft = repo.propose("WIP: Not yet", &[("a.py", "x = 3\n")]);
    wait_until("the draft to be named", || why(&draft.url).contains("draft"));
    let reviewed = repo.propose("Ready", &[("a.py", "def f(x=[]):\n    x.append(1)\n")]);
    reviewed.wait_for_final_status(&reviewed.head());
    let name = format!("{}#{}", repo.full_name, reviewed.number);
    wait_until("the review to be named", || why(&name).contains("1 comment"));

    service.end(Signal::TERM);
    repo.remove_collaborator(&bot);
    assert_has(&why(&name), "No further review will come: the switch is off");
}
