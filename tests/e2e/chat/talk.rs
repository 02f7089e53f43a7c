//! Writing to the bot, and reading what it does.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Browser, Forge, Pull, User, wait_for, wait_until};
use crate::service::rig::{Rig, text, visible};
use crate::support::checkout::stdout_of;

/// A line that `loose-equality` comments on, with a suggestion.
pub fn loose(name: &str) -> String {
    format!("export const {name} = (a, b) => a == b;\n")
}

impl Rig {
    /// One more account with access to the repository.
    pub fn colleague(&self, stem: &str, permission: &str) -> User {
        let user = Forge::shared().user(stem);
        self.repo.add_collaborator(&user.name, permission);
        user
    }

    pub fn set_policy(&self, policy: &str) {
        self.repo.commit("main", "Policy", &[(".proofmark.toml", policy)]);
    }

    pub fn reviewed(&self, title: &str, files: &[(&str, &str)]) -> Pull {
        let pull = self.repo.propose(title, files);
        self.finish(&pull);
        pull
    }

    /// `@bot` stands for the bot's name.
    pub fn write(&self, user: &User, pull: &Pull, words: &str) -> Value {
        let route = self.repo.route(&format!("/issues/{}/comments", pull.number));
        user.post(&route, json!({ "body": self.addressed(words) }))
    }

    /// As part of a review of the user's own, which is all that the API of Gitea 1.25 offers.
    pub fn write_on(
        &self,
        user: &User,
        pull: &Pull,
        (path, line): (&str, u32),
        words: &str,
    ) -> Value {
        let comment = json!({ "path": path, "new_position": line, "body": self.addressed(words) });
        let review = user
            .post(&pull.route("/reviews"), json!({ "event": "COMMENT", "comments": [comment] }));
        pull.comments(&review).remove(0)
    }

    /// With the thread's own Reply button.
    pub fn write_in_browser(&self, browser: &Browser, pull: &Pull, words: &str) -> Value {
        let body = self.addressed(words);
        browser.open(&pull.url);
        browser.evaluate("document.querySelector('.comment-form-reply').click()");
        browser.press(".conversation-holder form textarea", &body);
        browser.evaluate("document.querySelector('.conversation-holder form .btn-reply').click()");
        wait_for("the reply", || self.comments(pull).into_iter().find(|it| it["body"] == *body))
    }

    pub fn addressed(&self, words: &str) -> String {
        words.replace("@bot", &format!("@{}", self.bot.name))
    }

    /// Writes as the repository's owner, and gives what the bot says to it.
    pub fn ask(&self, pull: &Pull, words: &str) -> String {
        self.answer(pull, &self.write(&self.dev, pull, words))
    }

    pub fn answer(&self, pull: &Pull, comment: &Value) -> String {
        let reply = wait_for("the bot's reply", || self.replies(pull, comment).pop());
        self.wait_until_idle();
        visible(&reply).to_owned()
    }

    pub fn replies(&self, pull: &Pull, comment: &Value) -> Vec<Value> {
        let mark = format!("{{\"answers\":{}}} -->", comment["id"]);
        self.comments(pull).into_iter().filter(|it| text(&it["body"]).ends_with(&mark)).collect()
    }

    /// On the timeline and on lines.
    pub fn comments(&self, pull: &Pull) -> Vec<Value> {
        let timeline = self.dev.get(&self.repo.route(&format!("/issues/{}/comments", pull.number)));
        let on_lines = pull.reviews().into_iter().flat_map(|review| pull.comments(&review));
        timeline.as_array().unwrap().iter().cloned().chain(on_lines).collect()
    }

    pub fn comment_route(&self, comment: &Value, rest: &str) -> String {
        self.repo.route(&format!("/issues/comments/{}{rest}", comment["id"]))
    }

    pub fn reactions(&self, comment: &Value) -> Vec<String> {
        let all = self.dev.get(&self.comment_route(comment, "/reactions"));
        all.as_array().into_iter().flatten().map(|it| text(&it["content"]).to_owned()).collect()
    }

    pub fn wait_for_reaction(&self, comment: &Value, content: &str) {
        wait_until(content, || self.reactions(comment).iter().any(|it| it == content));
        self.wait_until_idle();
    }

    /// Leaves a picture of the conversation, in columns so that a long one can be read.
    pub fn show(&self, browser: &Browser, url: &str, name: &str) {
        browser.open(url);
        browser.evaluate(
            "(timeline => {
                document.querySelectorAll('.issue-content-right, .timeline > .form, nav, footer, .secondary-nav')
                    .forEach(part => part.remove());
                timeline.style.cssText = 'position: fixed; inset: 0; z-index: 999; background: white; \
                    zoom: .55; columns: 3; column-fill: auto; column-gap: 60px; padding-left: 50px';
                for (const item of timeline.children) item.style.breakInside = 'avoid';
            })(document.querySelector('.timeline'))",
        );
        browser.screenshot(name);
    }

    pub fn browser(&self) -> Browser {
        let browser = Browser::start();
        browser.sign_in(&self.dev.forge_url, &self.dev);
        browser
    }

    pub fn status_command(&self, args: &[&str]) -> Command {
        let path = self.dir.path().join("status.toml");
        std::fs::write(&path, self.config()).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_proofmark"));
        command.arg("status").args(args).arg("--config").arg(path);
        command
    }

    /// What `proofmark status` prints, with one space between columns.
    pub fn standing(&self, args: &[&str]) -> String {
        let page = stdout_of(self.status_command(args).output().unwrap());
        println!("{page}");
        page.lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n")
            .collect()
    }
}
