//! A running service with a bot, a scripted model and one repository that is switched on.

use std::path::PathBuf;
use std::process::Command;

use hmac::{Hmac, KeyInit, Mac};
use rustix::process::Signal;
use serde_json::{Value, json};
use sha2::Sha256;
use tempfile::TempDir;

use super::proxy::Proxy;
use crate::harness::{Api, Browser, Forge, Process, Pull, Repo, User};
use crate::harness::{free_port, runtime, scratch, unique, wait_until};
use crate::support::scripted_model::ScriptedModel;

pub const SECRET: &str = "shared with the forge";

/// A function that `mutable-default` comments on, in its first line.
pub fn faulty(name: &str) -> String {
    format!("def {name}(item, seen=[]):\n    seen.append(item)\n    return seen\n")
}

/// [`faulty`], mended.
pub fn mended(name: &str) -> String {
    format!("def {name}(item, seen=()):\n    return [*seen, item]\n")
}

/// A function that no check minds. The model minds [`BUG`] once it is told to.
pub const MEAN: &str =
    "def mean(values):\n    total = sum(values)\n    return total / (len(values) - 1)\n";
pub const BUG: &str = "return total / (len(values) - 1)";
pub const PROBLEM: &str = "A list with a single value makes this divide by zero.";

/// Lines to add to each table of the settings.
#[derive(Default, Clone)]
pub struct Settings {
    pub server: String,
    pub forge: String,
    pub model: String,
    /// Whole tables besides those.
    pub tables: String,
}

impl Settings {
    pub fn server(lines: &str) -> Self {
        Self { server: lines.to_owned(), ..Self::default() }
    }

    pub fn model(lines: &str) -> Self {
        Self { model: lines.to_owned(), ..Self::default() }
    }

    pub fn checks_only() -> Self {
        Self::model("enabled = false")
    }
}

pub struct Rig {
    pub bot: User,
    pub dev: User,
    pub repo: Repo,
    pub model: ScriptedModel,
    pub proxy: Proxy,
    pub settings: Settings,
    pub process: Option<Process>,
    pub url: String,
    pub dir: TempDir,
}

impl Rig {
    pub fn start(settings: Settings) -> Self {
        let mut rig = Self::stopped(Forge::shared(), settings);
        rig.serve();
        rig
    }

    pub fn stopped(forge: &Forge, settings: Settings) -> Self {
        let (bot, dev) = (forge.bot(), forge.user("dev"));
        let rig = Self {
            repo: Repo::new(&dev, &[("README.md", "# Shop\n")]),
            model: ScriptedModel::start(),
            proxy: Proxy::start(&forge.url),
            url: format!("http://127.0.0.1:{}", free_port()),
            dir: scratch(),
            process: None,
            bot,
            dev,
            settings,
        };
        rig.hook(&rig.repo);
        rig.switch_on(&rig.repo);
        rig
    }

    pub fn hook(&self, repo: &Repo) {
        repo.add_webhook(&format!("{}/webhook", self.url), SECRET);
    }

    /// From now on the forge announces nothing.
    pub fn unhook(&self) {
        let hook = &self.dev.list(&self.repo.route("/hooks"))[0];
        self.dev.delete(&self.repo.route(&format!("/hooks/{}", hook["id"])));
    }

    pub fn switch_on(&self, repo: &Repo) {
        repo.add_collaborator(&self.bot.name, "write");
    }

    /// With a webhook, and switched off.
    pub fn another_repo(&self) -> Repo {
        let repo = Repo::new(&self.dev, &[("README.md", "# Another\n")]);
        self.hook(&repo);
        repo
    }

    pub fn data_dir(&self) -> PathBuf {
        self.dir.path().join("data")
    }

    pub fn content_dir(&self, repo: &Repo) -> PathBuf {
        self.data_dir().join(format!("repositories/{}", repo.id))
    }

    pub fn config(&self) -> String {
        let Settings { server, forge, model, tables } = &self.settings;
        format!(
            "[server]\nlisten = {:?}\ndata_dir = {:?}\n{server}\n\
             [forge]\nurl = {:?}\ntoken = {:?}\nwebhook_secret = {SECRET:?}\n{forge}\n{}{model}\n{tables}\n",
            self.url.trim_start_matches("http://"),
            self.data_dir(),
            self.proxy.url,
            self.bot.token,
            self.model.config(),
        )
    }

    /// `proofmark serve` with these settings.
    pub fn command(&self, config: &str) -> Command {
        self.proofmark("serve", config)
    }

    pub fn proofmark(&self, subcommand: &str, config: &str) -> Command {
        let path = self.dir.path().join(unique("config"));
        std::fs::write(&path, config).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_proofmark"));
        command.arg(subcommand).arg("--config").arg(path).env("HOME", self.dir.path());
        command
    }

    pub fn serve(&mut self) {
        self.serve_as(&mut self.command(&self.config()));
    }

    pub fn serve_as(&mut self, command: &mut Command) {
        self.process = Some(Process::serve(command, &format!("{}/healthz", self.url)));
    }

    /// `kill -9` of the service alone: its children have to notice by themselves.
    pub fn kill(&mut self) {
        self.process.take().unwrap().end(Signal::KILL);
    }

    pub fn log(&self) -> String {
        self.process.as_ref().unwrap().log()
    }

    pub fn health(&self, counter: &str) -> u64 {
        Api::new(&self.url).get("/healthz")[counter].as_u64().unwrap()
    }

    pub fn wait_until_idle(&self) {
        wait_until("the service to be idle", || self.health("unfinished") == 0);
    }

    /// Until a catch-up that began after this call has been acted upon. It needs a short period.
    pub fn wait_for_catch_up(&self) {
        let rounds = || self.proxy.count("GET", "/api/v1/version");
        let before = rounds();
        wait_until("a catch-up", || rounds() >= before + 2);
        self.wait_until_idle();
    }

    /// Does something that the forge announces, and waits until the service has dealt with it.
    pub fn after<T>(&self, act: impl FnOnce() -> T) -> T {
        let before = self.health("pull_request_deliveries");
        let result = act();
        wait_until("the webhook", || self.health("pull_request_deliveries") > before);
        self.wait_until_idle();
        result
    }

    /// Waits until the head has its last status, and gives that status's text.
    pub fn finish(&self, pull: &Pull) -> String {
        let head = pull.head();
        pull.wait_for_final_status(&head);
        self.wait_until_idle();
        status(pull, &head).unwrap().1
    }

    /// Requests the bot and waits for its answer.
    pub fn request(&self, pull: &Pull) -> Value {
        let before = pull.reviews().len();
        pull.request_review(&self.bot.name);
        let answer = pull.wait_for_review(before + 1);
        self.wait_until_idle();
        answer
    }

    /// Sends a webhook as the forge would, and gives the answer's status.
    pub fn deliver(&self, secret: &str, body: Vec<u8>) -> u16 {
        let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).unwrap().chain_update(&body);
        let client = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false);
        let request = client.build().unwrap().post(format!("{}/webhook", self.url));
        let request = request.header("X-Gitea-Event", "pull_request");
        let request = request.header("X-Gitea-Signature", hex::encode(mac.finalize().into_bytes()));
        runtime().block_on(async { request.body(body).send().await }).unwrap().status().as_u16()
    }

    pub fn event(&self, pull: &Pull, action: &str) -> Value {
        json!({
            "action": action,
            "repository": { "id": self.repo.id },
            "pull_request": { "number": pull.number },
            "requested_reviewer": self.bot.get("/user"),
        })
    }

    /// Tells the service at once what the forge tells it a second or two later.
    pub fn announce(&self, pull: &Pull, action: &str) {
        assert_eq!(self.deliver(SECRET, self.event(pull, action).to_string().into_bytes()), 202);
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The state and the text of the commit's latest status.
pub fn status(pull: &Pull, commit: &str) -> Option<(String, String)> {
    let latest = pull.statuses(commit).pop()?;
    Some((text(&latest["status"]).to_owned(), text(&latest["description"]).to_owned()))
}

#[track_caller]
pub fn wait_for_status(pull: &Pull, commit: &str, state: &str, description: &str) {
    let wanted = Some((state.to_owned(), description.to_owned()));
    wait_until(description, || status(pull, commit) == wanted);
}

/// `path:line` of each of the review's comments, sorted.
pub fn places(pull: &Pull, review: &Value) -> Vec<String> {
    let place = |comment: &Value| format!("{}:{}", text(&comment["path"]), comment["position"]);
    let mut places: Vec<_> = pull.comments(review).iter().map(place).collect();
    places.sort();
    places
}

/// What a reader sees of a review or a comment.
pub fn visible(post: &Value) -> &str {
    text(&post["body"]).rsplit_once("\n\n<!-- proofmark ").unwrap().0
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is missing from:\n{text}");
}

fn browse(rig: &Rig, url: &str) -> Browser {
    let browser = Browser::start();
    browser.sign_in(&rig.dev.forge_url, &rig.dev);
    browser.open(url);
    browser
}

/// As a person does: Gitea 1.25 has no API for it.
pub fn resolve(rig: &Rig, comment: &Value) {
    let button = format!(".resolve-conversation[data-comment-id=\"{}\"]", comment["id"]);
    let browser = browse(rig, text(&comment["pull_request_url"]));
    browser.evaluate(&format!("document.querySelector('{button}').click()"));
    wait_until("the thread to close", || browser.has(&format!("{button}[data-action=UnResolve]")));
}

/// Leaves a picture of the whole conversation, and gives its text.
pub fn look_at(rig: &Rig, pull: &Pull, name: &str) -> String {
    let browser = browse(rig, &pull.url);
    browser.evaluate("document.body.style.zoom = innerHeight / document.body.scrollHeight");
    browser.screenshot(name);
    browser.text(".timeline")
}
