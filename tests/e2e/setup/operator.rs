//! Someone who installs Proofmark, with a home folder of their own.

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{Api, Forge, Process, User, free_port, scratch, wait_until};
use crate::support::checkout::stdout_of;

pub struct Operator {
    pub home: TempDir,
    pub listen: String,
}

impl Operator {
    pub fn new() -> Self {
        Self { home: scratch(), listen: format!("127.0.0.1:{}", free_port()) }
    }

    /// After `setup` on the forge's own machine.
    pub fn installed_on(forge: &Forge) -> Self {
        let operator = Self::new();
        succeed(&mut operator.setup_locally(forge));
        operator
    }

    /// After `setup` for one organisation on the shared forge; also gives its owner and name.
    pub fn owning_an_organisation() -> (Self, User, String) {
        let (forge, operator) = (Forge::shared(), Self::new());
        let owner = forge.user("owner");
        let organisation = owner.organisation("team");
        succeed(operator.setup_by_tokens(&owner, &forge.bot()).args(["--org", &organisation]));
        (operator, owner, organisation)
    }

    pub fn proofmark(&self, subcommand: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_proofmark"));
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", self.home.path()).current_dir(self.home.path());
        command.env("XDG_CONFIG_HOME", self.home.path().join("config"));
        command.env("XDG_DATA_HOME", self.home.path().join("data"));
        command.arg(subcommand);
        command
    }

    pub fn setup(&self) -> Command {
        let mut command = self.proofmark("setup");
        command.args(["--listen", &self.listen, "--no-model"]);
        command
    }

    pub fn setup_locally(&self, forge: &Forge) -> Command {
        let mut command = self.setup();
        command.arg("--forge-config").arg(forge.app_ini());
        command.arg("--forge-program").arg(forge.dir().join("program"));
        command
    }

    pub fn setup_by_password(&self, admin: &User) -> Command {
        let mut command = self.setup();
        command.args(["--url", &admin.forge_url, "--admin", &admin.name]);
        command.env("PROOFMARK_ADMIN_PASSWORD", admin.password);
        command
    }

    pub fn setup_by_tokens(&self, admin: &User, bot: &User) -> Command {
        let mut command = self.setup();
        command.args(["--url", &admin.forge_url]);
        command.env("PROOFMARK_ADMIN_TOKEN", &admin.token).env("PROOFMARK_BOT_TOKEN", &bot.token);
        command
    }

    /// Starts the service and waits until the bot's profile says so.
    pub fn serve(&self) -> Process {
        let before = self.bot().get("/user")["description"].clone();
        let health = format!("http://{}/healthz", self.listen);
        let service = Process::serve(&mut self.proofmark("serve"), &health);
        wait_until("the service's state", || self.bot().get("/user")["description"] != before);
        service
    }

    pub fn settings_path(&self) -> PathBuf {
        self.home.path().join("config/proofmark/config.toml")
    }

    pub fn settings_text(&self) -> String {
        std::fs::read_to_string(self.settings_path()).unwrap()
    }

    pub fn settings(&self) -> Value {
        toml::from_str(&self.settings_text()).unwrap()
    }

    pub fn set(&self, table: &str, key: &str, value: impl Into<toml_edit::Value>) {
        let mut document: toml_edit::DocumentMut = self.settings_text().parse().unwrap();
        document[table][key] = toml_edit::value(value);
        std::fs::write(self.settings_path(), document.to_string()).unwrap();
    }

    pub fn token(&self) -> String {
        self.settings()["forge"]["token"].as_str().unwrap().to_owned()
    }

    /// The API, called with the stored token.
    pub fn bot(&self) -> Api {
        let url = self.settings()["forge"]["url"].as_str().unwrap().to_owned();
        Api::new(format!("{}/api/v1", url.trim_end_matches('/'))).as_user("bot", &self.token())
    }
}

pub fn succeed(command: &mut Command) -> String {
    stdout_of(command.output().unwrap())
}

/// The command must end with status 2 and one line that holds `words`.
#[track_caller]
pub fn refused(command: &mut Command, words: &str) {
    let Output { status, stderr, .. } = command.output().unwrap();
    let complaint = String::from_utf8(stderr).unwrap();
    assert_eq!((status.code(), complaint.lines().count()), (Some(2), 1), "{complaint}");
    assert_has(&complaint, words);
}

#[track_caller]
pub fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "no {words:?} in:\n{text}");
}
