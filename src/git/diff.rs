//! Which files differ. Their lines are compared elsewhere.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Repo;
use super::command::{attempt, complaint, configure, look_up, run};

const RAW: &[&str] =
    &["--raw", "-z", "--no-abbrev", "--find-renames", "--no-ext-diff", "--no-textconv"];

/// One file that differs. It has at least one version.
#[derive(Debug)]
pub struct Delta {
    pub old: Option<Version>,
    pub new: Option<Version>,
}

#[derive(Debug)]
pub struct Version {
    pub path: String,
    pub kind: EntryKind,
    pub id: String,
    pub(super) on_disk: Option<PathBuf>,
}

impl Version {
    pub fn is_committed(&self) -> bool {
        self.on_disk.is_none()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Executable,
    Symlink,
    Submodule,
}

impl Repo {
    pub fn diff(&self, base: &str, head: &str) -> Result<Vec<Delta>> {
        parse(&run(self.git().args(["diff-tree", "-r"]).args(RAW).args([base, head, "--"]))?, None)
    }

    /// From a commit, or from nothing, to the files on disk, with untracked ones that are not ignored.
    pub fn diff_work_tree(&self, base: Option<&str>) -> Result<Vec<Delta>> {
        let base = base.map_or_else(|| self.empty_tree(), |base| Ok(base.to_owned()))?;
        // Git sees a moved file only if the index lists its new name, and ours must stay untouched.
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let index = scratch.path().join("index");
        if let Ok(metadata) = self.git_dir.join("index").metadata() {
            std::fs::copy(self.git_dir.join("index"), &index)?;
            // Git trusts a file's time stamp only if the index is younger.
            File::open(&index)?.set_modified(metadata.modified()?)?;
        }
        let objects = look_up(self.git().args([
            "rev-parse",
            "--path-format=absolute",
            "--git-path",
            "objects",
        ]))?;
        std::fs::create_dir(scratch.path().join("info"))?;
        std::fs::write(scratch.path().join("info/alternates"), objects.unwrap_or_default())?;
        let without_filters = self.filters_turned_off()?;
        let git = || {
            let mut git = self.git();
            git.env("GIT_INDEX_FILE", &index).env("GIT_OBJECT_DIRECTORY", scratch.path());
            configure(&mut git, &without_filters);
            git
        };
        let added = attempt(git().args(["add", "--intent-to-add", "--ignore-errors", "."]))?;
        // Status 1 is about a nested repository without commits, which has nothing to review.
        if !matches!(added.status.code(), Some(0 | 1)) {
            bail!("{}", complaint(&added));
        }
        let raw = run(git()
            .args(["diff-index", "--ignore-submodules=dirty"])
            .args(RAW)
            .args([&base, "--"]))?;
        parse(&raw, Some(&self.dir))
    }

    fn filters_turned_off(&self) -> Result<Vec<(String, String)>> {
        let names =
            look_up(self.git().args(["config", "--name-only", "--get-regexp", r"^filter\."]))?;
        Ok(names.unwrap_or_default().lines().map(|name| (name.to_owned(), String::new())).collect())
    }
}

fn parse(raw: &[u8], work_tree: Option<&Path>) -> Result<Vec<Delta>> {
    let mut fields = raw.split(|&byte| byte == 0);
    let mut deltas = Vec::new();
    while let Some(header) = fields.next().and_then(|field| field.strip_prefix(b":")) {
        let header = String::from_utf8_lossy(header);
        let [old_mode, new_mode, old_id, new_id, status] =
            header.split(' ').collect::<Vec<_>>()[..]
        else {
            bail!("git listed a changed file in an unknown form: {header:?}");
        };
        let old_path = fields.next().unwrap_or_default();
        let new_path =
            if status.starts_with('R') { fields.next().unwrap_or_default() } else { old_path };
        let delta = Delta {
            old: version(old_mode, old_id, old_path, None),
            new: version(new_mode, new_id, new_path, work_tree),
        };
        if delta.old.is_some() || delta.new.is_some() {
            deltas.push(delta);
        }
    }
    Ok(deltas)
}

pub(super) fn version(
    mode: &str,
    id: &str,
    path: &[u8],
    work_tree: Option<&Path>,
) -> Option<Version> {
    let kind = match mode {
        "000000" => return None,
        "100755" => EntryKind::Executable,
        "120000" => EntryKind::Symlink,
        "160000" => EntryKind::Submodule,
        _ => EntryKind::File,
    };
    let on_disk = work_tree.map(|top| top.join(OsStr::from_bytes(path)));
    Some(Version {
        path: String::from_utf8_lossy(path).into_owned(),
        kind,
        id: id.to_owned(),
        on_disk,
    })
}
