//! Known vulnerabilities, and the narrow way to ask for them.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::{Ecosystem, Release, version};
use crate::finding::Message;

pub trait Advisories {
    fn scan(&self, releases: &[&Release]) -> Scan;
}

/// For when none are at hand.
pub struct NoAdvisories;

impl Advisories for NoAdvisories {
    fn scan(&self, _: &[&Release]) -> Scan {
        Scan::default()
    }
}

/// Every release that was checked has an entry, even when nothing is known against it.
pub type Matches = HashMap<Release, Vec<Advisory>>;

#[derive(Debug, Default)]
pub struct Scan {
    pub matches: Matches,
    /// Where there are advisories, and matching them went wrong.
    pub failures: BTreeMap<Ecosystem, Message>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Advisory {
    pub id: String,
    pub aliases: Vec<String>,
    pub summary: String,
    pub severity: Rating,
    /// CVSS, from 0 to 10.
    pub score: Option<f64>,
    /// The first version after the affected one that is free of it.
    pub fixed: Option<String>,
}

impl Advisory {
    /// The first version that has every fix there is for these.
    pub fn all_fixed<'a>(
        ecosystem: Ecosystem,
        advisories: impl IntoIterator<Item = &'a Self>,
    ) -> Option<&'a str> {
        let fixes = advisories.into_iter().filter_map(|advisory| advisory.fixed.as_deref());
        fixes.max_by(|a, b| version::compare(ecosystem, a, b))
    }
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Rating {
    Unknown,
    Low,
    Medium,
    High,
    Critical,
}

impl Rating {
    pub fn message(self) -> Message {
        Message::new(format!("deps.rating.{self:?}").to_lowercase())
    }
}
