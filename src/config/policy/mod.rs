//! A repository's policy: `.proofmark.toml` over the operator's defaults.

mod file;
mod globs;

use anyhow::Result;
pub use file::{Instructions, PolicyFile, TeamRule};
pub use globs::Globs;

use super::toml_file::{self, Fault};
use crate::change::Text;
use crate::finding::{Message, Severity};
use crate::git::{Content, Repo};

pub const PATH: &str = ".proofmark.toml";

/// In the order in which they are tried.
const GUIDES: &[&str] = &["REVIEW.md", "AGENTS.md"];
const LARGEST_FILE: u64 = 256 << 10;

#[derive(Debug, Clone)]
pub struct Policy {
    pub language: String,
    pub ignore: Globs,
    pub disable: Vec<String>,
    pub min_severity: Severity,
    pub max_comments: usize,
    pub fail_on: Option<Severity>,
    pub on_request_only: bool,
    pub quiet_pushes: bool,
    pub instructions: Vec<Instructions>,
    pub rules: Vec<TeamRule>,
    /// The repository's own words to reviewers, whole.
    pub guide: Option<String>,
    pub access: Access,
    /// What the review must say about a file that could not be followed.
    pub faults: Vec<Message>,
    checks_only_authors: Vec<String>,
    skip_branches: Globs,
}

/// Who may see and do what. It comes from the default branch, which is the best protected.
#[derive(Debug, Clone)]
pub struct Access {
    pub deny: Globs,
    pub bot_branches: bool,
    pub answer_from_all_files: bool,
    maintainers: Vec<String>,
    share_with: Vec<String>,
}

type Stored = Result<PolicyFile, Broken>;

/// A file that cannot be followed. Its gate outlasts it, or a slip would let anything be merged.
#[derive(Clone)]
struct Broken {
    fault: Fault,
    fail_on: Option<Severity>,
}

impl Policy {
    /// `base` and `default` are the tips of the base branch and the default branch.
    pub fn load(repo: &Repo, base: &str, default: &str, defaults: &PolicyFile) -> Result<Self> {
        let own = read(repo, base)?;
        let on_default = if default == base { own.clone() } else { read(repo, default)? };
        let mut policy = Self::new(&own, &on_default, defaults);
        for path in GUIDES {
            if policy.guide.is_none() && !policy.access.deny.matches(path) {
                policy.guide = repo
                    .file(base, path, LARGEST_FILE)?
                    .bytes()
                    .map(|bytes| Text::decode(bytes).as_str().to_owned());
            }
        }
        Ok(policy)
    }

    /// For a repository without a file of its own.
    pub fn of_operator(defaults: &PolicyFile) -> Self {
        let none = Ok(PolicyFile::default());
        Self::new(&none, &none, defaults)
    }

    fn new(own: &Stored, on_default: &Stored, defaults: &PolicyFile) -> Self {
        let mut access = Access::new(on_default, defaults);
        // A path that the base branch denies stays denied there.
        access.deny = access.deny.and(&Access::new(own, &PolicyFile::default()).deny);
        let broken = [("policy.broken", own), ("policy.broken-on-default", on_default)]
            .into_iter()
            .find_map(|(key, stored)| {
                let fault = &stored.as_ref().err()?.fault;
                Some(
                    Message::new(key)
                        .number("line", fault.line as usize)
                        .text("why", &fault.explanation),
                )
            });
        let gate_alone = |Broken { fail_on, .. }| PolicyFile { fail_on, ..PolicyFile::default() };
        let (own, defaults) = (own.clone().unwrap_or_else(gate_alone), defaults.clone());
        let language = own.language.or(defaults.language).map(|language| language.into_inner());
        let disable = own.disable.or(defaults.disable).unwrap_or_default();
        Self {
            language: language.unwrap_or_else(|| "en".to_owned()),
            ignore: own.ignore.or(defaults.ignore).unwrap_or_default(),
            disable: disable.into_iter().map(|id| id.into_inner()).collect(),
            min_severity: own.min_severity.or(defaults.min_severity).unwrap_or(Severity::Note),
            max_comments: own.max_comments.or(defaults.max_comments).unwrap_or(20),
            fail_on: own.fail_on.or(defaults.fail_on),
            on_request_only: own.on_request_only.or(defaults.on_request_only).unwrap_or(false),
            quiet_pushes: own.quiet_pushes.or(defaults.quiet_pushes).unwrap_or(false),
            instructions: [own.instructions, defaults.instructions].concat(),
            rules: [own.rules, defaults.rules].concat(),
            guide: None,
            access,
            faults: broken.into_iter().collect(),
            checks_only_authors: own
                .checks_only_authors
                .or(defaults.checks_only_authors)
                .unwrap_or_default(),
            skip_branches: own.skip_branches.or(defaults.skip_branches).unwrap_or_default(),
        }
    }

    pub fn allows(&self, rule: &str, severity: Severity) -> bool {
        severity >= self.min_severity && !self.disable.iter().any(|id| id == rule)
    }

    pub fn is_checks_only_author(&self, login: &str) -> bool {
        is_listed(&self.checks_only_authors, login)
    }

    pub fn skips_branch(&self, name: &str) -> bool {
        self.skip_branches.matches_from_top(name)
    }

    /// The team's words to the model about one file.
    pub fn instructions_for(&self, path: &str) -> String {
        let matching = self
            .instructions
            .iter()
            .filter(|entry| entry.paths.as_ref().is_none_or(|paths| paths.matches(path)));
        matching.map(|entry| entry.text.trim()).collect::<Vec<_>>().join(" ")
    }
}

impl Access {
    /// `default` is the tip of the default branch.
    pub fn load(repo: &Repo, default: &str, defaults: &PolicyFile) -> Result<Self> {
        Ok(Self::new(&read(repo, default)?, defaults))
    }

    /// A broken file may have meant to deny anything, so it denies everything and grants nothing.
    fn new(own: &Stored, defaults: &PolicyFile) -> Self {
        let (own, defaults) = match own {
            Ok(own) => (own.clone(), defaults.clone()),
            Err(_) => (
                PolicyFile { deny: Some(Globs::everything()), ..PolicyFile::default() },
                PolicyFile::default(),
            ),
        };
        Self {
            deny: own.deny.unwrap_or_default().and(&defaults.deny.unwrap_or_default()),
            bot_branches: own.bot_branches.or(defaults.bot_branches).unwrap_or(false),
            answer_from_all_files: own
                .answer_from_all_files
                .or(defaults.answer_from_all_files)
                .unwrap_or(false),
            maintainers: own.maintainers.or(defaults.maintainers).unwrap_or_default(),
            share_with: own.share_with.or(defaults.share_with).unwrap_or_default(),
        }
    }

    pub fn maintainers(&self) -> Vec<String> {
        self.maintainers.iter().map(|name| bare(name).to_owned()).collect()
    }

    /// `full_name` is that of a repository of the same owner, which the file may leave out.
    pub fn shares_with(&self, full_name: &str) -> bool {
        is_listed(&self.share_with, full_name)
            || full_name.split_once('/').is_some_and(|(_, name)| is_listed(&self.share_with, name))
    }
}

fn bare(name: &str) -> &str {
    name.trim().trim_start_matches('@')
}

fn is_listed(names: &[String], name: &str) -> bool {
    names.iter().any(|listed| bare(listed).eq_ignore_ascii_case(name))
}

fn read(repo: &Repo, commit: &str) -> Result<Stored> {
    Ok(match repo.file(commit, PATH, LARGEST_FILE)? {
        Content::Whole(bytes) => {
            let text = Text::decode(&bytes);
            toml_file::parse(&text).map_err(|fault| Broken { fault, fail_on: gate_in(&text) })
        }
        Content::Beginning(_) => Err(Broken {
            fault: Fault { line: 1, explanation: "the file is larger than 256 KiB".to_owned() },
            fail_on: Some(Severity::Note),
        }),
        Content::Missing => Ok(PolicyFile::default()),
    })
}

/// Reads each line that looks like `fail_on` alone. One that makes no sense counts as the strictest.
fn gate_in(text: &Text) -> Option<Severity> {
    let is_gate = |line: &&str| {
        let key = line.split(['=', ':', '#']).next().unwrap_or_default().trim();
        toml_file::closest(key, ["fail_on"].into_iter()).is_some()
    };
    let severity = |line| toml::from_str::<PolicyFile>(line).ok().and_then(|file| file.fail_on);
    let lines = text.as_str().split(['\n', '\r']);
    lines.filter(is_gate).map(|line| severity(line).unwrap_or(Severity::Note)).min()
}
