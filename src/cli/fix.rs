//! `proofmark review --fix`

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use crate::change::apply_suggestions;
use crate::finding::{Finding, Message, Source};
use crate::report::Wording;

/// Writes the checks' suggestions into the files under `top`, and says how many that were.
pub fn apply(top: &Path, findings: &[Finding], wording: &Wording) -> Result<usize> {
    let mut by_file: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for finding in findings
        .iter()
        .filter(|finding| finding.source == Source::Check && finding.suggestion.is_some())
    {
        by_file.entry(&finding.path).or_default().push(finding);
    }
    let mut count = 0;
    for (name, findings) in by_file {
        let path = top.join(name);
        let content = std::fs::read(&path).with_context(|| format!("cannot read {name}"))?;
        let (edited, applied) = apply_suggestions(&content, findings);
        if !applied.is_empty() {
            replace(&path, &edited)
                .with_context(|| format!("cannot write {name}, which is left as it was"))?;
        }
        for finding in &applied {
            let place = format!("{name}:{}", finding.line);
            eprintln!(
                "{}",
                wording.plain(
                    &Message::new("terminal.fixed")
                        .code("rule", &finding.rule)
                        .text("place", place)
                )
            );
        }
        count += applied.len();
    }
    Ok(count)
}

/// In one step, so that a full disk cannot cost uncommitted work.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(content)?;
    file.as_file().set_permissions(path.metadata()?.permissions())?;
    file.persist(path)?;
    Ok(())
}
