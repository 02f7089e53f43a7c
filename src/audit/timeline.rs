//! The audits of one repository so far. Each earlier one is named by its manifest's digest.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Audit, Subject, findings};
use crate::deps::Rating;

pub const FILE_NAME: &str = "timeline.json";

/// The oldest first.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Timeline {
    audits: Vec<Entry>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    time: Timestamp,
    subject: Subject,
    packages: usize,
    checked: usize,
    complete: bool,
    findings: BTreeMap<Rating, usize>,
    /// A pack cannot hold its own digest, so there the last entry has none.
    digest: Option<String>,
}

impl Timeline {
    /// Empty when the file is not there, or is not a timeline.
    pub fn read(path: &Path) -> Self {
        std::fs::read(path)
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok())
            .unwrap_or_default()
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let save = || -> Result<()> {
            let folder = path.parent().unwrap_or(path);
            std::fs::create_dir_all(folder)?;
            let file = tempfile::NamedTempFile::new_in(folder)?;
            std::fs::write(&file, serde_json::to_vec(self)?)?;
            Ok(file.persist(path).map(drop)?)
        };
        save().with_context(|| format!("cannot keep the timeline in {}", path.display()))
    }

    pub fn is_empty(&self) -> bool {
        self.audits.is_empty()
    }

    /// Takes over the other's audits of the repository of this name.
    pub fn merge(&mut self, mut other: Self, name: &str) {
        let own: HashSet<_> = self.audits.iter().map(|entry| &entry.digest).collect();
        other.audits.retain(|entry| entry.subject.name == name && !own.contains(&entry.digest));
        self.audits.append(&mut other.audits);
        self.audits.sort_by_key(|entry| entry.time);
    }

    pub(super) fn add(&mut self, audit: &Audit) {
        self.audits.push(Entry {
            time: audit.time,
            subject: audit.snapshot.subject.clone(),
            packages: audit.snapshot.inventory.components.len(),
            checked: audit.coverage.checked(),
            complete: audit.coverage.complete,
            findings: findings::counts(&audit.findings).into_iter().collect(),
            digest: None,
        });
    }

    pub(super) fn seal(&mut self, digest: &str) {
        if let Some(last) = self.audits.last_mut() {
            last.digest = Some(digest.to_owned());
        }
    }
}
