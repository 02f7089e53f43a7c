//! What was checked, by what, and what was not and why.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;

use super::Scanner;
use crate::deps::{Component, Ecosystem, Inventory, InventoryFile, Release, Scan, version};
use crate::finding::Message;
use crate::report::Wording;

const SECONDS_A_DAY: i64 = 24 * 60 * 60;
const FRESH_DAYS: i64 = 7;

#[derive(Debug, Serialize)]
pub struct Coverage {
    /// Every dependency file was read and told all, and every package was checked.
    pub complete: bool,
    pub ecosystems: Vec<EcosystemCoverage>,
    pub files: Vec<FileCoverage>,
    /// Those that no scanner could check. An ecosystem without a scan is not listed one by one.
    pub packages_not_checked: Vec<Unchecked>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Checked,
    Partial,
    NotChecked,
}

#[derive(Debug, Serialize)]
pub struct EcosystemCoverage {
    pub ecosystem: Ecosystem,
    pub status: Status,
    pub packages: usize,
    pub checked: usize,
    pub scanner: Option<String>,
    pub database: Option<Database>,
    /// All of the above in words, with the reasons.
    pub explanation: String,
}

#[derive(Debug, Serialize)]
pub struct Database {
    pub updated: Timestamp,
    pub age_days: i64,
    pub stale: bool,
}

#[derive(Debug, Serialize)]
pub struct FileCoverage {
    pub path: String,
    pub manager: Option<&'static str>,
    pub read: bool,
    pub entries: usize,
    /// Why it was not read, or what it does not tell.
    pub reason: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Unchecked {
    pub package: Release,
    pub reason: String,
}

/// Why advisories cannot be matched against it.
pub fn obstacle(component: &Component) -> Option<Message> {
    let key = match component.release.version.as_str() {
        _ if !component.origin.is_registry() => "audit.package.not-from-registry",
        "" => "audit.package.no-version",
        version if !version::is_release(version) => "audit.package.branch",
        _ => return None,
    };
    Some(Message::new(key))
}

impl Coverage {
    pub(super) fn new(
        inventory: &Inventory,
        scan: &Scan,
        scanner: &Scanner,
        wording: &Wording,
    ) -> Self {
        let scanner_name = LazyCell::new(|| scanner.name_and_version());
        let with_content = inventory
            .files
            .iter()
            .filter(|file| !file.roots.is_empty() || file.entries > 0 || has_gap(file));
        let ecosystems: BTreeSet<_> = with_content.filter_map(|file| Some(file.kind?.1)).collect();
        let mut packages_not_checked = Vec::new();
        let row = |ecosystem| {
            let own = inventory
                .components
                .iter()
                .filter(|component| component.release.ecosystem == ecosystem);
            let is_checked = |component: &&Component| {
                obstacle(component).is_none() && scan.matches.contains_key(&component.release)
            };
            let (checked, unchecked): (Vec<_>, Vec<_>) = own.partition(is_checked);
            let passed_over =
                (!checked.is_empty()).then(|| Message::new("audit.package.passed-over"));
            packages_not_checked.extend(unchecked.iter().filter_map(|component| {
                let reason = wording.plain(&obstacle(component).or(passed_over.clone())?);
                Some(Unchecked { package: component.release.clone(), reason })
            }));
            let own_files = inventory
                .files
                .iter()
                .filter(|file| file.kind.is_some_and(|(_, own)| own == ecosystem));
            let files_with_gaps = own_files.filter(|file| has_gap(file)).count();
            let database = scanner.database_time(ecosystem).map(Database::new);
            let (packages, checked) = (checked.len() + unchecked.len(), checked.len());
            let outcome = match (&database, scan.failures.get(&ecosystem)) {
                (_, Some(why)) => Message::new("audit.coverage.failed").message("why", why.clone()),
                (Some(database), None) if checked > 0 => Message::new("audit.coverage.checked")
                    .text("scanner", &*scanner_name)
                    .number("days", database.age_days as usize)
                    .number("stale", database.stale.into())
                    .number("unchecked", packages - checked),
                _ if unchecked.iter().all(|component| obstacle(component).is_some()) => {
                    Message::new("audit.coverage.nothing-to-check")
                }
                (None, None) => Message::new("audit.coverage.no-database"),
                (Some(_), None) => Message::new("audit.coverage.failed")
                    .message("why", Message::new("audit.package.passed-over")),
            };
            let explanation = Message::new("audit.coverage.row")
                .message("outcome", outcome)
                .number("files", files_with_gaps);
            let status = match packages - checked + files_with_gaps {
                0 => Status::Checked,
                _ if checked > 0 => Status::Partial,
                _ => Status::NotChecked,
            };
            let scanner = (checked > 0).then(|| scanner_name.clone());
            let explanation = wording.plain(&explanation);
            (packages + files_with_gaps > 0).then_some(EcosystemCoverage {
                ecosystem,
                status,
                packages,
                checked,
                scanner,
                database,
                explanation,
            })
        };
        let ecosystems: Vec<_> = ecosystems.into_iter().filter_map(row).collect();
        Self {
            complete: ecosystems.iter().all(|row| row.status == Status::Checked)
                && !inventory.files.iter().any(has_gap),
            ecosystems,
            files: inventory.files.iter().map(|file| FileCoverage::new(file, wording)).collect(),
            packages_not_checked,
        }
    }

    pub fn checked(&self) -> usize {
        self.ecosystems.iter().map(|row| row.checked).sum()
    }

    pub fn unread_files(&self) -> impl Iterator<Item = &FileCoverage> {
        self.files.iter().filter(|file| !file.read)
    }

    pub fn unchecked_ecosystem(&self) -> Option<Ecosystem> {
        self.ecosystems.iter().find(|row| row.status == Status::NotChecked).map(|row| row.ecosystem)
    }
}

fn has_gap(file: &InventoryFile) -> bool {
    file.problem.is_some() || !file.gaps.is_empty()
}

impl Database {
    fn new(updated: Timestamp) -> Self {
        let age_days = (Timestamp::now().as_second() - updated.as_second()).max(0) / SECONDS_A_DAY;
        Self { updated, age_days, stale: age_days > FRESH_DAYS }
    }
}

impl FileCoverage {
    fn new(file: &InventoryFile, wording: &Wording) -> Self {
        const MOST_GAPS: usize = 5;
        let problem = file
            .problem
            .iter()
            .map(|why| Message::new("audit.file.not-read").message("why", why.clone()));
        let last_gaps = file.gaps.iter().skip(file.gaps.len().saturating_sub(MOST_GAPS));
        let sentences: Vec<_> =
            problem.chain(last_gaps.cloned()).map(|message| wording.plain(&message)).collect();
        Self {
            path: file.path.clone(),
            manager: file.kind.map(|(manager, _)| manager),
            read: file.problem.is_none(),
            entries: file.entries,
            reason: has_gap(file).then(|| sentences.join(" ")),
        }
    }
}
