//! The evidence pack: a folder of documents, and a manifest in the form of `sha256sum`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use sha2::{Digest, Sha256};

use super::{Audit, Timeline, sbom, timeline};
use crate::report::Wording;

pub const MANIFEST: &str = "SHA256SUMS";
const FILES: &[&str] = &[
    MANIFEST,
    "coverage.json",
    "findings.json",
    "report.html",
    sbom::FILE_NAME,
    timeline::FILE_NAME,
];
const LARGEST_MANIFEST: u64 = 1 << 20;

#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    Changed(String),
    Missing(String),
    Added(String),
    BadLine(usize),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Changed(name) => write!(f, "changed: {name}"),
            Self::Missing(name) => write!(f, "missing: {name}"),
            Self::Added(name) => write!(f, "added: {name}"),
            Self::BadLine(line) => write!(f, "changed: {MANIFEST}, line {line}"),
        }
    }
}

pub struct Verdict {
    /// Of the manifest, if it is there.
    pub digest: Option<String>,
    pub files: usize,
    pub faults: Vec<Fault>,
}

/// A pack goes into a new or empty folder, or in the place of an earlier pack.
pub fn check_destination(dir: &Path) -> Result<()> {
    let names = match names_in(dir) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        names => names
            .with_context(|| format!("cannot use {}; name a folder with --out", dir.display()))?,
    };
    match names.iter().find(|name| !FILES.contains(&name.as_str())) {
        Some(name) => bail!(
            "{} holds {name:?}, which is no part of an evidence pack; name a new or empty folder with --out",
            dir.display()
        ),
        None => Ok(()),
    }
}

/// Adds the audit to the timeline, and gives the manifest's digest.
pub fn write(
    dir: &Path,
    audit: &Audit,
    timeline: &mut Timeline,
    wording: &Wording,
) -> Result<String> {
    timeline.add(audit);
    let documents = audit.documents(timeline, wording)?;
    let line = |(name, content): &(&str, Vec<u8>)| {
        format!("{}  {name}\n", hex::encode(Sha256::digest(content)))
    };
    let manifest: String = documents.iter().map(line).collect();
    let digest = hex::encode(Sha256::digest(&manifest));
    let put = |(name, content): (&str, Vec<u8>)| {
        // Writing in place would follow a link that someone left under this name.
        let path = dir.join(name);
        fs::remove_file(&path).or_else(|error| {
            if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) }
        })?;
        fs::write(path, content)
    };
    fs::create_dir_all(dir)
        .and_then(|()| {
            documents.into_iter().chain([(MANIFEST, manifest.into_bytes())]).try_for_each(put)
        })
        .with_context(|| {
            format!("cannot write to {}; name another folder with --out", dir.display())
        })?;
    timeline.seal(&digest);
    Ok(digest)
}

/// Empty where there is no pack. That of a pack which was tampered with is not passed on.
pub fn timeline(dir: &Path) -> Result<Timeline> {
    let Ok(Verdict { digest: Some(digest), faults, .. }) = verify(dir) else {
        return Ok(Timeline::default());
    };
    if let Some(fault) = faults.first() {
        bail!(
            "the pack in {} is not as it was written ({fault}), so its timeline is left out",
            dir.display()
        );
    }
    let mut timeline = Timeline::read(&dir.join(timeline::FILE_NAME));
    timeline.seal(&digest);
    Ok(timeline)
}

pub fn verify(dir: &Path) -> Result<Verdict> {
    let mut present = names_in(dir)
        .with_context(|| format!("{} is no evidence pack that `audit` wrote", dir.display()))?;
    let mut manifest = Vec::new();
    let Some(file) = open(dir, MANIFEST)? else {
        return Ok(Verdict {
            digest: None,
            files: 0,
            faults: vec![Fault::Missing(MANIFEST.to_owned())],
        });
    };
    file.take(LARGEST_MANIFEST).read_to_end(&mut manifest)?;
    present.remove(MANIFEST);
    let (text, mut listed, mut faults) =
        (String::from_utf8_lossy(&manifest), BTreeMap::new(), Vec::new());
    for (line, number) in text.lines().zip(1..) {
        let entry = line
            .split_once("  ")
            .filter(|(digest, name)| digest.len() == 64 && !listed.contains_key(name));
        match entry {
            Some((digest, name)) => drop(listed.insert(name, Some(digest))),
            None => faults.push(Fault::BadLine(number)),
        }
    }
    // Taking a file out of the manifest does not make it any less part of a pack.
    for name in FILES.iter().filter(|name| **name != MANIFEST) {
        listed.entry(name).or_default();
    }
    for (name, expected) in &listed {
        if !present.remove(*name) {
            faults.push(Fault::Missing((*name).to_owned()));
        } else if open(dir, name)?
            .map(digest_of)
            .transpose()?
            .as_deref()
            .is_none_or(|own| Some(own) != *expected)
        {
            faults.push(Fault::Changed((*name).to_owned()));
        } else if !FILES.contains(name) {
            faults.push(Fault::Added((*name).to_owned()));
        }
    }
    faults.extend(present.into_iter().map(Fault::Added));
    Ok(Verdict {
        digest: Some(hex::encode(Sha256::digest(&manifest))),
        files: listed.len(),
        faults,
    })
}

fn names_in(dir: &Path) -> io::Result<BTreeSet<String>> {
    fs::read_dir(dir)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
}

/// Nothing for a link, a folder or a pipe.
fn open(dir: &Path, name: &str) -> Result<Option<File>> {
    let path = dir.join(name);
    let is_file = fs::symlink_metadata(&path).is_ok_and(|metadata| metadata.is_file());
    let file = is_file.then(|| File::open(&path)).transpose();
    file.with_context(|| format!("cannot read {}; check its permissions", path.display()))
}

fn digest_of(mut file: File) -> io::Result<String> {
    let (mut hash, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex::encode(hash.finalize())),
            length => hash.update(&buffer[..length]),
        }
    }
}
