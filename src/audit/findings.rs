use std::cmp::Reverse;

use serde::Serialize;

use crate::deps::{Advisory, Inventory, Matches, Place, Rating, Release};

/// One advisory against one version of a package.
#[derive(Debug, Serialize)]
pub struct Vulnerability {
    #[serde(flatten)]
    pub advisory: Advisory,
    pub package: Release,
    pub direct: bool,
    pub development: bool,
    /// Some of the packages that depend on it.
    pub needed_by: Vec<String>,
    pub places: Vec<Place>,
    /// Its position in the inventory.
    #[serde(skip)]
    pub(super) component: usize,
}

const MOST_DEPENDENTS: usize = 3;

pub fn list(inventory: &Inventory, matches: &Matches) -> Vec<Vulnerability> {
    let mut dependents = vec![Vec::new(); inventory.components.len()];
    for component in &inventory.components {
        for &needed in &component.dependencies {
            let names = &mut dependents[needed];
            if names.len() < MOST_DEPENDENTS && !names.contains(&&component.release.name) {
                names.push(&component.release.name);
            }
        }
    }
    let mut findings = Vec::new();
    for (position, component) in inventory.components.iter().enumerate() {
        let found = matches.get(&component.release).filter(|_| component.origin.is_registry());
        findings.extend(found.into_iter().flatten().map(|advisory| Vulnerability {
            advisory: advisory.clone(),
            package: component.release.clone(),
            direct: component.is_direct,
            development: component.is_development,
            needed_by: dependents[position].iter().copied().cloned().collect(),
            places: component.places.clone(),
            component: position,
        }));
    }
    findings.sort_by_cached_key(|finding| {
        (Reverse(finding.advisory.severity), finding.package.clone())
    });
    findings
}

/// Most severe first, and only the ratings that occur. The findings are in their order.
pub fn counts(findings: &[Vulnerability]) -> Vec<(Rating, usize)> {
    let runs = findings.chunk_by(|a, b| a.advisory.severity == b.advisory.severity);
    runs.map(|run| (run[0].advisory.severity, run.len())).collect()
}
