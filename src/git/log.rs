//! Commits and their messages.

use std::process::Command;
use std::sync::LazyLock;

use anyhow::Result;
use regex::bytes::{Regex, RegexBuilder};

use super::Repo;
use super::command::{look_up, run};

const FIX_WORDS: &str = "fix|fixes|fixed|fixing|bugfix|hotfix|bug|crash|crashes|segfault|regression|\
    leak|overflow|deadlock|prevent|prevents|avoid|correct|correctly|cve|vulnerability|security|xss|injection";

/// What is also called a fix, though no user saw a bug.
const CHORE_WORDS: &str = "typos?|spelling|grammar|wording|lint|lints|linters?|linting|eslint|clippy|\
    rubocop|flake8|pep8|mypy|phpstan|psalm|shellcheck|prettier|gofmt|rustfmt|fmt|formatting|style|\
    styling|cs|indentation|whitespace|comments?|docs?|documentation|docstrings?|javadocs?|phpdocs?|\
    readme|changelog|tests?|specs?|ci|build|warnings?|deprecations?|types|typings?|merge|rebase|\
    conflicts?|wip|fixup|fix up|revert|reverts|refactor|refactoring|cleanup|chore|useless|unused|perf|bump|review|\
    upgrade|migrate|nits?|compile|compilation|auto-format|annotations?";

/// A commit with exactly one parent.
#[derive(Debug, Clone)]
pub struct Commit {
    pub id: String,
    pub parent: String,
    pub message: String,
}

#[derive(Debug, Clone)]
pub struct FixCommit {
    pub commit: Commit,
    /// The files that it edited in place.
    pub modified: Vec<String>,
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    /// Whether the subject says that it fixes a bug.
    pub fn is_fix(&self) -> bool {
        describes_fix(&self.message)
    }

    fn parse(record: &str) -> Option<Self> {
        let mut fields = record.splitn(3, ' ').map(str::to_owned);
        Some(Self { id: fields.next()?, parent: fields.next()?, message: fields.next()? })
    }
}

/// By its subject.
pub fn describes_fix(message: &str) -> bool {
    static FIX: LazyLock<Regex> = LazyLock::new(|| any_word(FIX_WORDS));
    static CHORE: LazyLock<Regex> = LazyLock::new(|| any_word(CHORE_WORDS));
    let subject = message.lines().next().unwrap_or_default().as_bytes();
    FIX.is_match(subject) && !CHORE.is_match(subject)
}

fn any_word(words: &str) -> Regex {
    let mut builder = RegexBuilder::new(&format!(r"\b({words})\b"));
    builder.unicode(false).case_insensitive(true).build().expect("the pattern is valid")
}

impl Repo {
    /// The newest commits of a revision or of a range `A..B`, without merges.
    pub fn log(&self, range: &str, limit: usize) -> Result<Vec<Commit>> {
        let options = ["--format=%H %P %B", "--end-of-options", range, "--"];
        let log = run(self.log_command(limit).args(options))?;
        Ok(String::from_utf8_lossy(&log).split('\0').filter_map(Commit::parse).collect())
    }

    /// The bug fixes among the newest `limit` commits of a revision that may be one.
    pub fn fix_commits(&self, revision: &str, limit: usize) -> Result<Vec<FixCommit>> {
        self.fix_commits_after(&[], revision, limit)
    }

    /// Leaves out what the commits `known` contain. They need not exist any more.
    pub fn fix_commits_after(
        &self,
        known: &[String],
        revision: &str,
        limit: usize,
    ) -> Result<Vec<FixCommit>> {
        let mut git = self.log_command(limit);
        git.args(["--format=%x00%H %P %s", "--name-status", "--no-renames", "--ignore-missing"]);
        git.args(["-i", "-E", &format!("--grep={FIX_WORDS}"), "--end-of-options", revision]);
        let log = run(git.args(known.iter().map(|id| format!("^{id}"))).arg("--"))?;
        let fix = |record: &str| {
            let fields: Vec<_> = record.trim_start_matches('\0').split('\0').collect();
            let (header, files) = fields.split_first()?;
            let commit = Commit::parse(header).filter(Commit::is_fix)?;
            let modified =
                files.as_chunks::<2>().0.iter().filter(|file| file[0].trim_start() == "M");
            Some(FixCommit { commit, modified: modified.map(|file| file[1].to_owned()).collect() })
        };
        Ok(String::from_utf8_lossy(&log).split("\0\0").filter_map(fix).collect())
    }

    /// Of two commit ids.
    pub fn is_ancestor(&self, earlier: &str, later: &str) -> Result<bool> {
        let question = ["merge-base", "--is-ancestor", "--end-of-options", earlier, later];
        Ok(look_up(self.git().args(question))?.is_some())
    }

    /// Differs between two repositories, and after a shallow clone has been deepened.
    pub fn history_identity(&self) -> Vec<u8> {
        let cut_off = std::fs::read(self.git_dir.join("shallow")).unwrap_or_default();
        [self.git_dir.as_os_str().as_encoded_bytes(), &cut_off].concat()
    }

    fn log_command(&self, limit: usize) -> Command {
        let mut git = self.git();
        git.args(["log", "-z", "--min-parents=1", "--max-parents=1", "--no-relative"]);
        git.args(["--encoding=UTF-8", &format!("--max-count={limit}")]);
        git
    }
}
