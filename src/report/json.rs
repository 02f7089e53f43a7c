//! The JSON report. Outside tools depend on its names.

use serde_json::{Value, json};

use super::{Wording, coverage};
use crate::finding::{Finding, Message};
use crate::review::{FileRow, Review};

pub fn report(wording: &Wording, review: &Review) -> Value {
    let plain = |message: &Message| wording.plain(message);
    let file = |file: &FileRow| {
        json!({
            "path": file.path,
            "renamed_from": file.renamed_from,
            "status": file.status,
            "reason": file.reason.as_ref().map(plain),
            "summary": file.summary.as_ref().map(plain),
            "pieces": file.pieces,
            "pieces_read": file.pieces_read,
        })
    };
    let finding = |finding: &Finding| {
        json!({
            "path": finding.path,
            "line": finding.line,
            "side": finding.side,
            "source": finding.source,
            "rule": finding.rule,
            "severity": finding.severity,
            "message": wording.finding(&finding.message),
            "quote": finding.quote,
            "suggestion": finding.suggestion,
            "fingerprint": finding.fingerprint(),
        })
    };
    json!({
        "overview": plain(&review.overview),
        "complete": review.is_complete(),
        "files": review.files.iter().map(file).collect::<Value>(),
        "findings": review.findings.iter().map(finding).collect::<Value>(),
        "notes": review.notes.iter().chain(&coverage::sentences(review)).map(plain).collect::<Value>(),
    })
}
