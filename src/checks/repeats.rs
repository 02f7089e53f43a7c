//! One cause that shows on many lines of a file gets one comment.

use std::collections::HashMap;

use super::catalog;
use crate::finding::Finding;

/// Up to this many, each is worth its own comment and its own fix.
const MOST_ALIKE: usize = 3;

/// The first of them stays, and says how many others there are.
pub(super) fn fold(findings: &mut Vec<Finding>) {
    let folding: Vec<_> = catalog().filter(|it| it.folds_repeats).map(|it| it.id).collect();
    let mut alike = HashMap::<_, Vec<usize>>::new();
    for (index, finding) in findings.iter().enumerate() {
        if folding.contains(&finding.rule.as_str()) {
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
