//! An audit of one repository: its inventory, what is known against it, and the evidence.

mod coverage;
mod findings;
mod fix;
mod html;
mod osv;
pub mod pack;
mod sbom;
mod scanner;
mod snapshot;
mod switched_on;
mod terminal;
mod timeline;

use anyhow::Result;
pub use coverage::Coverage;
pub use findings::Vulnerability;
pub use fix::Fix;
use jiff::Timestamp;
pub use scanner::Scanner;
use serde_json::{Value, json};
pub use snapshot::{Snapshot, Subject};
pub use switched_on::{fetch_default_branch, switched_on};
pub use timeline::Timeline;

use crate::deps::{Advisories, Release};
use crate::report::Wording;

pub struct Audit {
    pub time: Timestamp,
    pub snapshot: Snapshot,
    /// Most severe first.
    pub findings: Vec<Vulnerability>,
    pub coverage: Coverage,
}

impl Audit {
    /// What cannot be read or scanned is named in the coverage.
    pub fn new(snapshot: Snapshot, scanner: &Scanner, wording: &Wording) -> Self {
        let components = snapshot.inventory.components.iter();
        let checkable = components.filter(|component| coverage::obstacle(component).is_none());
        let releases: Vec<&Release> = checkable.map(|component| &component.release).collect();
        let scan = scanner.scan(&releases);
        let time = Timestamp::now();
        Self {
            time: Timestamp::from_second(time.as_second()).unwrap_or(time),
            findings: findings::list(&snapshot.inventory, &scan.matches),
            coverage: Coverage::new(&snapshot.inventory, &scan, scanner, wording),
            snapshot,
        }
    }

    /// The findings never go anywhere without the coverage.
    pub fn findings_json(&self) -> Value {
        json!({
            "subject": self.snapshot.subject,
            "time": self.time,
            "complete": self.coverage.complete,
            "coverage": self.coverage.ecosystems,
            "files_not_read": self.coverage.unread_files().collect::<Vec<_>>(),
            "findings": self.findings,
        })
    }

    /// All the files of an evidence pack but its manifest.
    fn documents(
        &self,
        timeline: &Timeline,
        wording: &Wording,
    ) -> Result<Vec<(&'static str, Vec<u8>)>> {
        let pretty = |value: Value| format!("{value:#}\n").into_bytes();
        Ok(vec![
            ("coverage.json", pretty(json!(self.coverage))),
            ("findings.json", pretty(self.findings_json())),
            ("report.html", html::report(self, timeline, wording)?.into_bytes()),
            (sbom::FILE_NAME, sbom::of_audit(self)?),
            (timeline::FILE_NAME, pretty(json!(timeline))),
        ])
    }
}
