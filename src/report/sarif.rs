//! SARIF 2.1.0, for editors and code-scanning tools.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{Wording, coverage};
use crate::change::Change;
use crate::finding::{Finding, Side};
use crate::review::Review;

pub fn report(wording: &Wording, review: &Review, change: &Change) -> Value {
    let summaries: BTreeMap<&str, &str> =
        crate::checks::catalog().map(|rule| (rule.id, rule.summary)).collect();
    let rule = |id: &str| match summaries.get(id) {
        Some(summary) => json!({ "id": id, "shortDescription": text(summary) }),
        None => json!({ "id": id }),
    };
    let used: BTreeSet<&str> =
        review.findings.iter().map(|finding| finding.rule.as_str()).collect();
    let notes = review.notes.iter().cloned().chain(coverage::sentences(review));
    let notes =
        notes.map(|note| json!({ "level": "note", "message": text(&wording.plain(&note)) }));
    let unread = review.files.iter().filter_map(|file| {
        Some(json!({
            "level": if file.has_gap { "warning" } else { "note" },
            "message": text(&wording.plain(&coverage::remark(file, &review.model)?)),
            "locations": [{ "physicalLocation": { "artifactLocation": artifact(&file.path) } }],
        }))
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "Proofmark",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": used.into_iter().map(rule).collect::<Value>(),
            } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notes.chain(unread).collect::<Value>() }],
            "results": review.findings.iter().map(|finding| result(wording, finding, change)).collect::<Value>(),
        }],
    })
}

fn result(wording: &Wording, finding: &Finding, change: &Change) -> Value {
    // SARIF knows only the new version, so removed code is shown where it used to be.
    let line = match change.file(&finding.path) {
        Some(file) if finding.side == Side::Old => file
            .hunk_at(Side::Old, finding.line)
            .map_or(1, |hunk| hunk.new.start.min(file.new.line_count()).max(1)),
        _ => finding.line,
    };
    let mut region = json!({ "startLine": line });
    if finding.side == Side::New {
        region["snippet"] = json!({ "text": finding.quote });
    }
    let mut result = json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": text(&wording.finding(&finding.message)),
        "locations": [{ "physicalLocation": { "artifactLocation": artifact(&finding.path), "region": region } }],
        "partialFingerprints": { "proofmark/v1": finding.fingerprint() },
    });
    if let Some(fixed) = &finding.suggestion {
        let replacement =
            json!({ "deletedRegion": { "startLine": line }, "insertedContent": { "text": fixed } });
        result["fixes"] = json!([{ "artifactChanges": [{ "artifactLocation": artifact(&finding.path), "replacements": [replacement] }] }]);
    }
    result
}

/// Square brackets would make a link.
fn text(message: &str) -> Value {
    json!({ "text": message.replace("](", "\\](") })
}

fn artifact(path: &str) -> Value {
    let encode = |segment: &str| {
        url::form_urlencoded::byte_serialize(segment.as_bytes())
            .collect::<String>()
            .replace('+', "%20")
    };
    json!({ "uri": path.split('/').map(encode).collect::<Vec<_>>().join("/"), "uriBaseId": "%SRCROOT%" })
}
