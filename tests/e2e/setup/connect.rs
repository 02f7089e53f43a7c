//! `proofmark setup` in each of its modes.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use reqwest::Method;
use serde_json::{Value, json};

use super::operator::{Operator, assert_has, refused, succeed};
use crate::harness::{Api, Forge, free_port};

const FOOTER: &str = "templates/custom/footer.tmpl";

fn sorted(values: &Value) -> Vec<&str> {
    let mut values: Vec<_> = values.as_array().unwrap().iter().filter_map(Value::as_str).collect();
    values.sort_unstable();
    values
}

fn only(mut list: Vec<Value>) -> Value {
    assert_eq!(list.len(), 1, "{list:#?}");
    list.remove(0)
}

fn bot_tokens(forge: &Forge) -> Vec<Value> {
    forge.admin.by_password().list("/users/proofmark/tokens")
}

#[track_caller]
fn assert_least_privilege(forge: &Forge) {
    assert_eq!(
        sorted(&only(bot_tokens(forge))["scopes"]),
        ["read:organization", "write:issue", "write:repository", "write:user"]
    );
    assert_eq!(forge.admin.get("/users/proofmark")["is_admin"], false);
}

#[test]
fn on_the_forges_machine_it_needs_no_credential_and_can_run_twice() {
    let forge =
        Forge::with_settings("[webhook]\nALLOWED_HOST_LIST = ci.example.com, private ; ours");
    let footer = forge.dir().join("custom").join(FOOTER);
    fs::create_dir_all(footer.parent().unwrap()).unwrap();
    fs::write(&footer, "<p>Imprint</p>").unwrap();
    let operator = Operator::new();

    let printed = succeed(&mut operator.setup_locally(&forge));
    assert_has(&printed, "ALLOWED_HOST_LIST = ci.example.com, private,loopback\n");
    assert_has(&printed, "qwen2.5-coder:1.5b  fits 4 GiB");
    assert_has(&printed, "qwen2.5-coder:7b    needs about 8 GiB");
    assert!(!printed.contains(&operator.token()));
    assert_eq!(operator.settings_path().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let page = Api::new(&forge.url).get("/user/login");
    assert_has(page.as_str().unwrap(), "<p>Imprint</p>");
    assert_has(page.as_str().unwrap(), "data-proofmark-version");

    let edited = operator.settings_text() + "max_pieces = 7 # a small box\n";
    fs::write(operator.settings_path(), &edited).unwrap();
    let first_footer = fs::read_to_string(&footer).unwrap();
    succeed(&mut operator.setup_locally(&forge));
    assert_eq!(operator.settings_text(), edited);
    assert_eq!(fs::read_to_string(&footer).unwrap(), first_footer);

    assert_least_privilege(&forge);
    assert_eq!(operator.bot().get("/user")["login"], "proofmark");
    let hook = only(forge.admin.list("/admin/hooks"));
    assert_has(
        hook["config"]["url"].as_str().unwrap(),
        &format!("http://{}/webhook", operator.listen),
    );
    for event in ["pull_request", "pull_request_sync", "issue_comment", "push", "repository"] {
        assert!(sorted(&hook["events"]).contains(&event), "{hook}");
    }
    let admins = forge.cli(&["admin", "user", "list", "--admin"]);
    assert!(!admins.contains("proofmark"), "{admins}");
}

#[test]
fn on_the_forges_machine_it_works_without_passwords_and_keeps_the_external_default() {
    let forge = Forge::new();
    forge.restart_with_settings(
        "[service]\nENABLE_BASIC_AUTHENTICATION = false\n[webhook]\nALLOWED_HOST_LIST =",
    );
    let operator = Operator::new();
    let printed = succeed(&mut operator.setup_locally(&forge));
    assert_has(&printed, "ALLOWED_HOST_LIST = external,loopback\n");
    assert_eq!(operator.bot().get("/user")["login"], "proofmark");
}

#[test]
fn an_admins_password_is_enough_over_http() {
    let forge = Forge::new();
    let operator = Operator::new();
    let flags = ["--webhook-url", "http://proofmark.invalid:7878", "--switch-dir", "for the forge"];
    let printed = succeed(operator.setup_by_password(&forge.admin).args(flags));

    assert_has(&printed, "ALLOWED_HOST_LIST = external,proofmark.invalid\n");
    assert_has(&printed, "--listen 0.0.0.0:");
    assert!(!operator.settings_text().contains(forge.admin.password));
    assert_eq!(operator.bot().get("/user")["full_name"], "Proofmark (bot)");
    for file in [FOOTER, "public/assets/proofmark/switch.js", "public/assets/proofmark/switch.css"]
    {
        assert!(operator.home.path().join("for the forge").join(file).is_file(), "{file}");
    }

    // A lost settings file: the old token is revoked, and the hook moves.
    let old_bot = operator.bot();
    fs::remove_file(operator.settings_path()).unwrap();
    succeed(&mut operator.setup_by_password(&forge.admin));
    assert_least_privilege(&forge);
    assert_eq!(old_bot.send(Method::GET, "/user", None).0, 401);
    let hook = only(forge.admin.list("/admin/hooks"));
    assert_has(hook["config"]["url"].as_str().unwrap(), &operator.listen);
}

#[test]
fn an_admins_token_and_a_bots_token_are_enough_over_http() {
    let forge = Forge::new();
    let (admin, bot) = (forge.admin.with_scopes(&["write:admin", "read:user"]), forge.bot());
    let other = json!({ "type": "gitea", "config": {
        "url": "http://ci.invalid/webhook", "content_type": "json", "is_system_webhook": "true",
    }});
    admin.post("/admin/hooks", other);
    let operator = Operator::new();

    succeed(&mut operator.setup_by_tokens(&admin, &bot));
    succeed(operator.setup().env("PROOFMARK_ADMIN_TOKEN", &admin.token));

    assert_eq!(operator.token(), bot.token);
    assert!(!operator.settings_text().contains(&admin.token));
    assert_eq!(admin.list("/admin/hooks").len(), 2);
    assert!(operator.settings_path().with_file_name("switch").join(FOOTER).is_file());
}

#[test]
fn an_organisations_owner_needs_no_site_admin() {
    let forge = Forge::shared();
    let (owner, bot) = (forge.user("owner"), forge.bot());
    let organisation = owner.organisation("team");
    let owner = owner.with_scopes(&["write:organization", "read:user"]);
    let operator = Operator::new();

    refused(
        &mut operator.setup_by_tokens(&owner, &bot),
        "is not a site admin; as an organisation's owner, add --org",
    );
    let foreign = forge.user("other").organisation("team");
    refused(
        operator.setup_by_tokens(&owner, &bot).args(["--org", &foreign]),
        "owns no organisation named",
    );
    succeed(operator.setup_by_tokens(&owner, &bot).args(["--org", &organisation]));
    succeed(&mut operator.setup_by_password(&owner));

    only(owner.list(&format!("/orgs/{organisation}/hooks")));
    assert_eq!(operator.settings()["forge"]["owners"], json!([organisation]));
}

#[test]
fn a_strangers_account_is_not_taken_for_the_bot() {
    let forge = Forge::shared();
    let (stranger, organisation) = (forge.user("proofmark"), forge.admin.organisation("team"));
    let operator = Operator::new();
    let mut setup = operator.setup_by_password(&forge.admin);
    setup.args(["--org", &organisation, "--bot", &stranger.name]);

    refused(&mut setup, "already has an account named");
    succeed(setup.arg("--adopt-bot"));
    assert_eq!(operator.bot().get("/user")["login"], stranger.name.as_str());
}

#[test]
fn bad_input_gets_one_line_and_changes_nothing() {
    let forge = Forge::shared();
    let (admin, bot, operator) = (&forge.admin, forge.bot(), Operator::new());
    let by_tokens = || operator.setup_by_tokens(admin, &bot);
    let unknown = "0".repeat(40);
    let closed = format!("http://127.0.0.1:{}", free_port());

    refused(&mut operator.setup(), "name the forge: --url");
    refused(operator.setup().args(["--url", &forge.url]), "set PROOFMARK_ADMIN_TOKEN");
    refused(by_tokens().env_remove("PROOFMARK_BOT_TOKEN"), "set PROOFMARK_BOT_TOKEN");
    refused(by_tokens().env("PROOFMARK_ADMIN_TOKEN", &unknown), "rejected the token");
    refused(by_tokens().env("PROOFMARK_BOT_TOKEN", &unknown), "does not know the token");
    refused(by_tokens().env("PROOFMARK_BOT_TOKEN", &admin.token), "needs an ordinary account");
    refused(by_tokens().args(["--bot", "another"]), "but --bot names another");
    refused(by_tokens().args(["--webhook-url", "box:7878"]), "must begin with http://");
    refused(by_tokens().args(["--data-dir", "/dev/null/data"]), "--data-dir");
    refused(by_tokens().args(["--config", "/dev/null/config.toml"]), "--config");
    let narrow = bot.with_scopes(&["write:repository", "read:user", "read:organization"]);
    refused(&mut operator.setup_by_tokens(admin, &narrow), "lacks write:issue, write:user;");
    refused(
        operator.setup_by_password(admin).env("PROOFMARK_ADMIN_PASSWORD", "wrong"),
        "rejected the password",
    );
    refused(
        operator.setup().args(["--url", &closed]).env("PROOFMARK_ADMIN_TOKEN", &unknown),
        "cannot reach the forge",
    );
    refused(operator.setup().args(["--forge-config", "app.ini"]), "cannot read app.ini");
    refused(operator.setup_locally(forge).args(["--url", &closed]), "cannot reach the forge");

    assert_eq!(fs::read_dir(operator.settings_path().parent().unwrap()).unwrap().count(), 0);
    assert_eq!(admin.list("/admin/hooks"), [] as [Value; 0]);
    assert!(!forge.cli(&["admin", "user", "list", "--admin"]).contains("proofmark-setup"));
}

#[test]
fn an_ordinary_user_gets_folders_in_their_home() {
    let forge = Forge::shared();
    let (owner, bot, operator) = (forge.user("owner"), forge.bot(), Operator::new());
    let home = operator.home.path();
    fs::set_permissions(home, fs::Permissions::from_mode(0o777)).unwrap();
    // The build folder may be closed to other users.
    succeed(Command::new("cp").arg(env!("CARGO_BIN_EXE_proofmark")).arg(home));
    let mut setup = Command::new(home.join("proofmark"));
    if rustix::process::geteuid().is_root() {
        const NOBODY: u32 = 65534;
        std::os::unix::process::CommandExt::uid(&mut setup, NOBODY);
    }
    setup.env_clear().env("HOME", home).current_dir(home);
    setup.env("PROOFMARK_ADMIN_TOKEN", &owner.token).env("PROOFMARK_BOT_TOKEN", &bot.token);
    let organisation = owner.organisation("team");
    succeed(setup.args(["setup", "--no-model", "--url", &forge.url, "--org", &organisation]));

    let data_dir = home.join(".local/share/proofmark");
    let settings = fs::read_to_string(home.join(".config/proofmark/config.toml")).unwrap();
    assert_has(&settings, &format!("data_dir = {data_dir:?}"));
    assert_eq!(data_dir.metadata().unwrap().permissions().mode() & 0o777, 0o700);
}
