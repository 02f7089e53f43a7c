//! A repository on the forge with a local clone, and its pull requests.

use reqwest::Method;
use serde_json::{Value, json};

use super::{User, unique, wait_for, wait_until};
use crate::support::checkout::Checkout;

pub struct Repo {
    /// `owner/name`
    pub full_name: String,
    pub id: u64,
    /// Who pushes and opens pull requests.
    pub user: User,
    /// Its remote `origin` is this repository.
    pub clone: Checkout,
}

impl Repo {
    /// A private repository of the user's own, with `files` on `main`.
    pub fn new(user: &User, files: &[(&str, &str)]) -> Self {
        Self::create(user, "/user/repos", "sha1", files)
    }

    pub fn with_sha256(user: &User, files: &[(&str, &str)]) -> Self {
        Self::create(user, "/user/repos", "sha256", files)
    }

    pub fn in_organisation(user: &User, organisation: &str, files: &[(&str, &str)]) -> Self {
        Self::create(user, &format!("/orgs/{organisation}/repos"), "sha1", files)
    }

    fn create(user: &User, route: &str, hash: &str, files: &[(&str, &str)]) -> Self {
        let wanted = json!({
            "name": unique("project"), "private": true, "default_branch": "main",
            "object_format_name": hash,
        });
        let repo = Self::attach(user, &user.post(route, wanted));
        repo.clone.commit("Start", files);
        repo.push("main");
        wait_until("the first push to count", || user.get(&repo.route(""))["empty"] == false);
        repo
    }

    fn attach(user: &User, reply: &Value) -> Self {
        let full_name = reply["full_name"].as_str().unwrap().to_owned();
        let clone = Checkout::with_hash(reply["object_format_name"].as_str().unwrap_or("sha1"));
        let site = user.forge_url.replace("://", &format!("://{}:{}@", user.name, user.token));
        clone.git(&["remote", "add", "origin", &format!("{site}/{full_name}.git")]);
        Self { full_name, id: reply["id"].as_u64().unwrap(), user: user.clone(), clone }
    }

    /// `user` needs to be able to read this repository.
    pub fn fork(&self, user: &User) -> Self {
        let fork = Self::attach(user, &user.post(&self.route("/forks"), json!({})));
        fork.clone.git(&["pull", "-q", "origin", "main"]);
        fork
    }

    /// The API path of this repository, followed by `rest`.
    pub fn route(&self, rest: &str) -> String {
        format!("/repos/{}{rest}", self.full_name)
    }

    pub fn url(&self) -> String {
        format!("{}/{}", self.user.forge_url, self.full_name)
    }

    pub fn edit(&self, changes: Value) -> Value {
        self.user.patch(&self.route(""), changes)
    }

    /// With the bot's name, this is what the switch does.
    pub fn add_collaborator(&self, name: &str, permission: &str) {
        let route = self.route(&format!("/collaborators/{name}"));
        self.user.put(&route, json!({ "permission": permission }));
    }

    pub fn remove_collaborator(&self, name: &str) {
        self.user.delete(&self.route(&format!("/collaborators/{name}")));
    }

    pub fn has_collaborator(&self, name: &str) -> bool {
        self.user.send(Method::GET, &self.route(&format!("/collaborators/{name}")), None).0 == 204
    }

    /// A webhook of this repository alone, so that tests can share a forge.
    pub fn add_webhook(&self, url: &str, secret: &str) -> Value {
        let hook = json!({
            "type": "gitea", "active": true,
            "events": ["pull_request", "issue_comment", "push", "repository"],
            "config": { "url": url, "content_type": "json", "secret": secret },
        });
        self.user.post(&self.route("/hooks"), hook)
    }

    /// Force-pushes the clone's branch and gives its head.
    pub fn push(&self, branch: &str) -> String {
        self.clone.git(&["push", "-q", "--force", "origin", branch]);
        self.clone.git(&["rev-parse", branch])
    }

    /// Commits on `branch`, which starts from `main` if it is new, pushes, and gives the commit.
    pub fn commit(&self, branch: &str, message: &str, files: &[(&str, &str)]) -> String {
        if self.clone.git(&["branch", "--list", branch]).is_empty() {
            self.clone.git(&["branch", branch, "main"]);
        }
        self.clone.git(&["switch", "-q", branch]);
        self.clone.commit(message, files);
        self.push(branch)
    }

    /// A pull request into `main` from a new branch with one commit.
    pub fn propose(&self, title: &str, files: &[(&str, &str)]) -> Pull {
        let branch = unique("topic");
        self.commit(&branch, title, files);
        self.open_pull(self, &branch, title)
    }

    /// A pull request into `main` from a pushed branch of `source`: this repository or a fork.
    pub fn open_pull(&self, source: &Self, branch: &str, title: &str) -> Pull {
        let (owner, _) = source.full_name.split_once('/').unwrap();
        let wanted = json!({ "base": "main", "head": format!("{owner}:{branch}"), "title": title });
        let reply = source.user.post(&self.route("/pulls"), wanted);
        let number = reply["number"].as_u64().unwrap();
        Pull {
            number,
            branch: branch.to_owned(),
            url: format!("{}/pulls/{number}", self.url()),
            repo_route: self.route(""),
            user: self.user.clone(),
        }
    }
}

/// Read and changed as the base repository's user.
#[derive(Clone)]
pub struct Pull {
    pub number: u64,
    pub branch: String,
    pub url: String,
    repo_route: String,
    user: User,
}

impl Pull {
    /// The API path of this pull request, followed by `rest`.
    pub fn route(&self, rest: &str) -> String {
        format!("{}/pulls/{}{rest}", self.repo_route, self.number)
    }

    pub fn head(&self) -> String {
        self.user.get(&self.route(""))["head"]["sha"].as_str().unwrap().to_owned()
    }

    /// Takes `title`, `state`, `base` and the like.
    pub fn edit(&self, changes: Value) -> Value {
        self.user.patch(&self.route(""), changes)
    }

    /// The forge refuses until it has checked for conflicts.
    pub fn merge(&self) {
        wait_until("the merge", || {
            self.user.send(Method::POST, &self.route("/merge"), Some(json!({ "Do": "merge" }))).0
                == 200
        });
    }

    pub fn request_review(&self, reviewer: &str) {
        self.user.post(&self.route("/requested_reviewers"), json!({ "reviewers": [reviewer] }));
    }

    /// Submitted reviews, oldest first, without the rows that stand for requests.
    pub fn reviews(&self) -> Vec<Value> {
        let mut reviews = self.user.list(&self.route("/reviews"));
        reviews
            .retain(|review| review["state"] != "REQUEST_REVIEW" && review["state"] != "PENDING");
        reviews
    }

    /// Waits for the `nth` review, counted from 1.
    pub fn wait_for_review(&self, nth: usize) -> Value {
        wait_for(&format!("review {nth} of {}", self.url), || {
            self.reviews().into_iter().nth(nth - 1)
        })
    }

    pub fn comments(&self, review: &Value) -> Vec<Value> {
        self.user.list(&self.route(&format!("/reviews/{}/comments", review["id"])))
    }

    /// Every status that the commit has had, oldest first. The state is in the field `status`.
    pub fn statuses(&self, commit: &str) -> Vec<Value> {
        let mut statuses = self.user.list(&format!("{}/statuses/{commit}", self.repo_route));
        statuses.sort_by_key(|status| status["id"].as_u64());
        statuses
    }

    /// Waits until the commit's latest status is not `pending`, and gives it.
    pub fn wait_for_final_status(&self, commit: &str) -> Value {
        wait_for(&format!("a final status on {}", self.url), || {
            self.statuses(commit).pop().filter(|status| status["status"] != "pending")
        })
    }
}
