//! The last look at everything that is said about a file, whoever says it.

use std::collections::HashSet;

use super::FileRow;
use crate::change::FileChange;
use crate::finding::{Finding, Source};
use crate::secrets::{MASK, MaskedFile};

/// Keeps what sits on a changed line and is not a repeat, and masks it and the row.
pub(super) fn vet(
    file: &FileChange,
    mut findings: Vec<Finding>,
    row: &mut FileRow,
) -> Vec<Finding> {
    let masked = MaskedFile::new(file);
    let mask = |text: &str| masked.mask(text);
    row.summary.iter_mut().chain(&mut row.reason).for_each(|message| message.rewrite(&mask));
    findings.retain(|finding| file.is_changed(finding.side, finding.line));
    drop_repeats(&mut findings);
    for finding in &mut findings {
        finding.quote = masked.line(finding.side, finding.line);
        finding.message.rewrite(&mask);
        let line = file.text(finding.side).line(finding.line);
        // A line with a mask, or with bytes that were not UTF-8, would do damage if it were applied.
        let is_sound = |fix: &String| {
            fix != line
                && finding.quote == line
                && mask(fix) == *fix
                && !fix.contains(MASK)
                && !fix.contains(['\n', char::REPLACEMENT_CHARACTER])
        };
        finding.suggestion = finding.suggestion.take().filter(is_sound);
    }
    findings
}

/// One comment a line and rule, and none from the model where a check has spoken.
fn drop_repeats(findings: &mut Vec<Finding>) {
    findings.sort_by_key(|finding| (finding.line, finding.side, finding.source));
    let (mut lines, mut said) = (HashSet::new(), HashSet::new());
    findings.retain(|finding| {
        let is_first_on_line = lines.insert((finding.side, finding.line));
        said.insert((finding.side, finding.line, finding.rule.clone()))
            && (is_first_on_line || finding.source == Source::Check)
    });
}
