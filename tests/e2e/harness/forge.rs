//! A real Gitea or Forgejo in a scratch folder, and its accounts.

use std::io::Write;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{LazyLock, Mutex};

use serde_json::json;
use tempfile::TempDir;

use super::{Api, Process, free_port, scratch, unique};
use crate::support::checkout::stdout_of;

const PASSWORD: &str = concat!("throwaway", "-Passw0rd");

pub struct Forge {
    /// Without a slash at the end.
    pub url: String,
    pub admin: User,
    server: Mutex<Option<Process>>,
    dir: TempDir,
}

impl Forge {
    /// One forge for all tests that neither stop it nor change anything site-wide.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Forge> = LazyLock::new(Forge::new);
        &SHARED
    }

    pub fn new() -> Self {
        Self::with_settings("")
    }

    /// `ini` is added to `app.ini` and overrides what is there.
    pub fn with_settings(ini: &str) -> Self {
        let (dir, port) = (scratch(), free_port());
        let mut script =
            Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/packaging/lib/new-forge"));
        script.arg(dir.path()).args([&port.to_string(), "site-admin"]);
        script.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let script = script.spawn().unwrap();
        writeln!(script.stdin.as_ref().unwrap(), "{PASSWORD}").unwrap();
        stdout_of(script.wait_with_output().unwrap());

        let url = format!("http://127.0.0.1:{port}");
        append_settings(dir.path(), ini);
        let server = Mutex::new(Some(serve(dir.path(), &url)));
        Self { admin: User::sign_in(&url, "site-admin"), url, server, dir }
    }

    /// As `kill -9` would.
    pub fn stop(&self) {
        self.server.lock().unwrap().take();
    }

    pub fn start(&self) {
        *self.server.lock().unwrap() = Some(serve(self.dir(), &self.url));
    }

    pub fn restart(&self) {
        self.stop();
        self.start();
    }

    pub fn restart_with_settings(&self, ini: &str) {
        append_settings(self.dir(), ini);
        self.restart();
    }

    /// The work path. It holds `program` and `custom/`.
    pub fn dir(&self) -> &Path {
        self.dir.path()
    }

    pub fn app_ini(&self) -> PathBuf {
        app_ini(self.dir())
    }

    /// The forge's own command line.
    pub fn cli(&self, args: &[&str]) -> String {
        stdout_of(Command::new(self.dir().join("forge")).args(args).output().unwrap())
    }

    /// An ordinary account whose name starts with `stem`.
    pub fn user(&self, stem: &str) -> User {
        let name = unique(stem);
        let account = json!({
            "username": name, "email": format!("{name}@example.invalid"),
            "password": PASSWORD, "must_change_password": false,
        });
        self.admin.post("/admin/users", account);
        User::sign_in(&self.url, &name)
    }

    /// An account whose token has only the scopes that the product asks for.
    pub fn bot(&self) -> User {
        let scopes = ["write:repository", "write:issue", "write:user", "read:organization"];
        self.user("bot").with_scopes(&scopes)
    }
}

fn app_ini(dir: &Path) -> PathBuf {
    dir.join("custom/conf/app.ini")
}

fn append_settings(dir: &Path, ini: &str) {
    let mut file = std::fs::File::options().append(true).open(app_ini(dir)).unwrap();
    writeln!(file, "\n{ini}").unwrap();
}

fn serve(dir: &Path, url: &str) -> Process {
    Process::serve(Command::new(dir.join("forge")).arg("web"), &format!("{url}/api/healthz"))
}

/// An account. It derefs to the API under `/api/v1`, called with its token.
#[derive(Clone)]
pub struct User {
    pub name: String,
    pub password: &'static str,
    pub token: String,
    pub forge_url: String,
    api: Api,
}

impl User {
    fn sign_in(forge_url: &str, name: &str) -> Self {
        let (name, forge_url) = (name.to_owned(), forge_url.to_owned());
        let api = Api::new(format!("{forge_url}/api/v1"));
        Self { name, password: PASSWORD, token: String::new(), forge_url, api }
            .with_scopes(&["all"])
    }

    /// The same account with a new token.
    pub fn with_scopes(&self, scopes: &[&str]) -> Self {
        let wanted = json!({ "name": unique("token"), "scopes": scopes });
        let reply = self.by_password().post(&format!("/users/{}/tokens", self.name), wanted);
        let token = reply["sha1"].as_str().unwrap().to_owned();
        Self { api: self.api.as_user(&self.name, &token), token, ..self.clone() }
    }

    /// The routes for tokens take nothing else.
    pub fn by_password(&self) -> Api {
        self.api.as_user(&self.name, self.password)
    }

    /// A new organisation that this account owns; gives its name.
    pub fn organisation(&self, stem: &str) -> String {
        let name = unique(stem);
        self.post("/orgs", json!({ "username": name }));
        name
    }
}

impl Deref for User {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}
