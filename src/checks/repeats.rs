//! A warning that would stand in the same words on many lines of a file is said once.

use std::collections::HashMap;

use crate::finding::{Finding, Severity};

/// Up to this many, each is worth its own comment and its own fix.
const MOST_ALIKE: usize = 3;

/// The first of them stays, and says how many others there are. Errors all stay.
pub(super) fn fold(findings: &mut Vec<Finding>) {
    let mut alike = HashMap::<_, Vec<usize>>::new();
    for (index, finding) in findings.iter().enumerate() {
        if finding.severity != Severity::Error {
            alike.entry(format!("{:?}", finding.message)).or_default().push(index);
        }
    }
    let mut is_kept = vec![true; findings.len()];
    for group in alike.into_values().filter(|it| it.len() > MOST_ALIKE) {
        let first = &mut findings[group[0]];
        first.message = first.message.within("checks.recurring").number("count", group.len() - 1);
        group[1..].iter().for_each(|&index| is_kept[index] = false);
    }
    let mut is_kept = is_kept.into_iter();
    findings.retain(|_| is_kept.next() == Some(true));
}
