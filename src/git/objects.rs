use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use anyhow::{Context, Result};

use super::command::NOT_INSTALLED;
use super::{Repo, Version};

/// As much as Git looks at to tell text from binary.
const BEGINNING: u64 = 8000;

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

/// Reads many files through one Git process.
pub struct Objects<'a> {
    repo: &'a Repo,
    batch: Option<Batch>,
}

struct Batch {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Repo {
    pub fn objects(&self) -> Objects<'_> {
        Objects { repo: self, batch: None }
    }
}

impl Objects<'_> {
    pub fn version(&mut self, version: &Version, limit: u64) -> Result<Content> {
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
    pub fn file(&mut self, commit: &str, path: &str, limit: u64) -> Result<Content> {
        // Requests are lines.
        if path.contains('\n') {
            Ok(Content::Missing)
        } else {
            self.blob(&format!("{commit}:{path}"), limit)
        }
    }

    /// By its id, or by any other name that Git knows.
    pub fn blob(&mut self, name: &str, limit: u64) -> Result<Content> {
        let mut batch = self.batch.take().map_or_else(|| Batch::start(self.repo), Ok)?;
        let content = batch
            .read(name, limit)
            .with_context(|| format!("cannot read {name:?} from Git; run `git fsck`"))?;
        // Starting again is cheaper than reading past a huge file.
        if !matches!(content, Content::Beginning(_)) {
            self.batch = Some(batch);
        }
        Ok(content)
    }
}

impl Batch {
    fn start(repo: &Repo) -> Result<Self> {
        let mut command = repo.git();
        command.args(["cat-file", "--batch=%(objectsize)"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().context(NOT_INSTALLED)?;
        let (requests, replies) =
            child.stdin.take().zip(child.stdout.take()).context("git has no pipes")?;
        Ok(Self { child, requests, replies: BufReader::new(replies) })
    }

    fn read(&mut self, name: &str, limit: u64) -> Result<Content> {
        self.requests.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        if header.ends_with(" missing\n") {
            return Ok(Content::Missing);
        }
        let size = header.trim_end().parse().ok().context("git stopped answering")?;
        let content = Content::read(&mut self.replies, size, limit)?;
        if matches!(content, Content::Whole(_)) {
            self.replies.read_exact(&mut [0])?;
        }
        Ok(content)
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // It may have ended already, which is just as good.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
