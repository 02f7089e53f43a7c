//! Applies suggestions to a file as it is stored, whatever its line ends and encoding.

use std::collections::HashMap;

use crate::finding::{Finding, Side};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The new content, and the findings that it fixes. A line is replaced only if it still is what the
/// finding quotes, and only once.
pub fn apply_suggestions<'a>(
    content: &[u8],
    findings: impl IntoIterator<Item = &'a Finding>,
) -> (Vec<u8>, Vec<&'a Finding>) {
    let mut by_line = HashMap::new();
    for finding in findings.into_iter().filter(|finding| finding.side == Side::New) {
        if let Some(suggestion) = &finding.suggestion {
            by_line.entry(finding.line).or_insert((finding, suggestion));
        }
    }
    let text = content.strip_prefix(BYTE_ORDER_MARK).unwrap_or(content);
    let (mut edited, mut applied) = (content[..content.len() - text.len()].to_vec(), Vec::new());
    for (line, number) in text.split_inclusive(|&byte| byte == b'\n').zip(1..) {
        let replacement = by_line.get(&number).and_then(|&(finding, suggestion)| {
            let end = line
                .strip_prefix(finding.quote.as_bytes())
                .filter(|end| matches!(*end, b"" | b"\n" | b"\r\n"))?;
            applied.push(finding);
            Some([suggestion.as_bytes(), end].concat())
        });
        edited.extend(replacement.as_deref().unwrap_or(line));
    }
    (edited, applied)
}
