use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::command::{self, attempt, complaint, look_up, run};
use super::objects::Readers;

const USUAL_DEFAULT_BRANCHES: &[&str] = &["main", "master", "trunk", "develop"];

/// A repository that is only ever read.
#[derive(Debug, Clone)]
pub struct Repo {
    /// The top of the work tree, if there is one.
    pub(super) dir: PathBuf,
    pub(super) git_dir: PathBuf,
    pub(super) has_work_tree: bool,
    pub(super) readers: Readers,
}

impl Repo {
    /// `dir` may be any folder of a checkout, or a bare repository.
    pub fn open(dir: &Path) -> Result<Self> {
        let questions = ["rev-parse", "--absolute-git-dir", "--is-inside-work-tree", "--show-cdup"];
        let output = attempt(command::git(dir).args(questions))?;
        if !output.status.success() {
            let cause = complaint(&output);
            if cause.contains("not a git repository") || cause.contains("cannot change to") {
                let dir = std::path::absolute(dir)?;
                bail!(
                    "{} is not a Git repository; run this inside one, or pass --repo DIR",
                    dir.display()
                );
            }
            bail!("cannot open {}: {cause}", dir.display());
        }
        let mut answers = output.stdout.split(|&byte| byte == b'\n').map(OsStr::from_bytes);
        let mut next = || answers.next().unwrap_or_default();
        let (git_dir, has_work_tree, way_up) = (next().into(), next() == "true", next());
        Ok(Self { dir: dir.join(way_up), git_dir, has_work_tree, readers: Readers::default() })
    }

    /// The top of the work tree, or the bare repository.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn has_work_tree(&self) -> bool {
        self.has_work_tree
    }

    pub(super) fn git(&self) -> Command {
        let mut git = command::git(&self.dir);
        // Otherwise Git would take a repository further up for a damaged mirror.
        if !self.has_work_tree {
            git.env("GIT_DIR", &self.git_dir);
        }
        git
    }

    /// The id of the commit that `revision` names.
    pub fn resolve(&self, revision: &str) -> Result<String> {
        self.find_commit(revision)?.with_context(|| {
            format!("unknown revision {revision:?}; name a branch, tag or commit of this repository, or fetch it first")
        })
    }

    /// Of two commit ids.
    pub fn merge_base(&self, base: &str, head: &str) -> Result<String> {
        // A change of one commit needs no further process.
        if self.find_commit(&format!("{head}^"))?.is_some_and(|parent| parent == base) {
            return Ok(base.to_owned());
        }
        look_up(self.git().args(["merge-base", "--end-of-options", base, head]))?.with_context(
            || {
                let remedy = if self.git_dir.join("shallow").exists() {
                    "this clone is shallow, so run `git fetch --unshallow`"
                } else {
                    "choose a base that the change started from"
                };
                format!("{base:.10} and {head:.10} have no common ancestor; {remedy}")
            },
        )
    }

    pub(super) fn empty_tree(&self) -> Result<String> {
        look_up(self.git().args(["hash-object", "-t", "tree", "--stdin"]))?
            .context("git knows no empty tree")
    }

    /// The branch that `head` would be merged into: the default branch, here or on a remote,
    /// whichever is nearest. On a default branch with no remote that is `head` itself.
    pub fn default_base(&self, head: &str) -> Result<String> {
        let head_id = self.resolve(head)?;
        let own = look_up(self.git().args([
            "rev-parse",
            "--symbolic-full-name",
            "--verify",
            "--end-of-options",
            head,
        ]))?;
        let listing = run(self.git().args([
            "for-each-ref",
            "--format=%(refname)",
            "refs/heads",
            "refs/remotes",
        ]))?;
        let listing = String::from_utf8_lossy(&listing);
        let (own, others): (Vec<&str>, Vec<&str>) =
            listing.lines().partition(|name| Some(*name) == own.as_deref());
        let is_on_default = own.iter().any(|name| is_default_branch(name));
        let is_candidate = |name: &&&str| {
            is_default_branch(name)
                && (!is_on_default || own.iter().any(|own| branch_name(own) == branch_name(name)))
        };
        let mut candidates = Vec::new();
        for name in others.iter().filter(is_candidate) {
            let ahead = look_up(self.git().args([
                "rev-list",
                "--count",
                &format!("{name}..{head_id}"),
                "--",
            ]))?;
            candidates.push((ahead.and_then(|count| count.parse::<u64>().ok()), *name));
        }
        match candidates.into_iter().min() {
            Some((_, name)) => Ok(name.to_owned()),
            None if is_on_default || others.is_empty() => Ok(head_id),
            None => bail!("cannot tell which branch this change is for; pass --base REV"),
        }
    }
}

fn branch_name(reference: &str) -> &str {
    let on_remote =
        || reference.strip_prefix("refs/remotes/")?.split_once('/').map(|(_, name)| name);
    reference.strip_prefix("refs/heads/").or_else(on_remote).unwrap_or(reference)
}

fn is_default_branch(reference: &str) -> bool {
    let name = branch_name(reference);
    name == "HEAD" || USUAL_DEFAULT_BRANCHES.contains(&name)
}
