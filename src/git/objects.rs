//! The content of files, through Git processes that are kept for the next question.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};

use super::command::NOT_INSTALLED;
use super::{Repo, Version};

/// As much as Git looks at to tell text from binary.
const BEGINNING: u64 = 8000;
const USUAL_COMMIT: u64 = 1 << 20;

#[derive(Debug)]
pub enum Content {
    Whole(Vec<u8>),
    /// Past the limit that was asked for.
    Beginning(Vec<u8>),
    Missing,
}

impl Content {
    /// As much as was read.
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Whole(bytes) | Self::Beginning(bytes) => Some(bytes),
            Self::Missing => None,
        }
    }

    fn read(reader: impl Read, size: u64, limit: u64) -> std::io::Result<Self> {
        let wanted = if size <= limit { size } else { size.min(BEGINNING) };
        let mut bytes = Vec::with_capacity(wanted as usize);
        reader.take(wanted).read_to_end(&mut bytes)?;
        Ok(if size <= limit { Self::Whole(bytes) } else { Self::Beginning(bytes) })
    }
}

/// The processes that no thread is asking now.
#[derive(Debug, Clone, Default)]
pub(super) struct Readers(Arc<Mutex<Vec<Batch>>>);

impl Readers {
    pub fn idle(&self) -> MutexGuard<'_, Vec<Batch>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug)]
pub(super) struct Batch {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

struct Object {
    id: String,
    content: Content,
}

impl Repo {
    pub fn version(&self, version: &Version, limit: u64) -> Result<Content> {
        // A sparse checkout has files that are not on disk.
        let Some(path) = version.on_disk.as_ref().filter(|path| path.exists()) else {
            return self.blob(&version.id, limit);
        };
        let read = || {
            let metadata =
                std::fs::symlink_metadata(path).ok().filter(std::fs::Metadata::is_file)?;
            Content::read(std::fs::File::open(path).ok()?, metadata.len(), limit).ok()
        };
        Ok(read().unwrap_or(Content::Missing))
    }

    /// The file at `path` in a commit.
    pub fn file(&self, commit: &str, path: &str, limit: u64) -> Result<Content> {
        self.blob(&format!("{commit}:{path}"), limit)
    }

    /// By its id, or by any other name that Git knows.
    pub fn blob(&self, name: &str, limit: u64) -> Result<Content> {
        let object = self
            .object(self.reader()?, name, limit)
            .with_context(|| format!("cannot read {name:?} from Git; run `git fsck`"))?;
        Ok(object.map_or(Content::Missing, |object| object.content))
    }

    pub fn find_commit(&self, revision: &str) -> Result<Option<String>> {
        let commit = self.object(self.reader()?, &format!("{revision}^{{commit}}"), USUAL_COMMIT);
        // Some revisions that name nothing, such as a missing upstream, make Git end.
        Ok(commit.ok().flatten().map(|commit| commit.id))
    }

    fn reader(&self) -> Result<Batch> {
        let idle = self.readers.idle().pop();
        idle.map_or_else(|| Batch::start(self), Ok)
    }

    fn object(&self, mut reader: Batch, name: &str, limit: u64) -> Result<Option<Object>> {
        let object = reader.read(name, limit)?;
        // Starting again is cheaper than reading past a huge file.
        if !matches!(object, Some(Object { content: Content::Beginning(_), .. })) {
            self.readers.idle().push(reader);
        }
        Ok(object)
    }
}

impl Batch {
    fn start(repo: &Repo) -> Result<Self> {
        let mut command = repo.git();
        // By default a process that lives long holds on to 96 MiB.
        command.args(["-c", "core.deltaBaseCacheLimit=24m", "-c", "core.packedGitLimit=64m"]);
        command.args(["-c", "core.packedGitWindowSize=16m"]);
        command.args(["cat-file", "--batch=%(objectname) %(objectsize)"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().context(NOT_INSTALLED)?;
        let (requests, replies) =
            child.stdin.take().zip(child.stdout.take()).context("git has no pipes")?;
        Ok(Self { child, requests, replies: BufReader::new(replies) })
    }

    fn read(&mut self, name: &str, limit: u64) -> Result<Option<Object>> {
        // Requests are lines.
        if name.contains(['\n', '\0']) {
            return Ok(None);
        }
        self.requests.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        ensure!(header.ends_with('\n'), "git stopped answering");
        // In place of the size there may be a word, such as `missing` or `ambiguous`.
        let fields = header.trim_end().rsplit_once(' ');
        let Some((id, Ok(size))) = fields.map(|(id, size)| (id.to_owned(), size.parse())) else {
            return Ok(None);
        };
        let content = Content::read(&mut self.replies, size, limit)?;
        if matches!(content, Content::Whole(_)) {
            self.replies.read_exact(&mut [0])?;
        }
        Ok(Some(Object { id, content }))
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // It may have ended already, which is just as good.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
