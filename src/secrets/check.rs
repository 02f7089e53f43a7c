//! The rule `secret-in-code`. It needs no syntax tree, so it reads every text file.

use std::collections::HashSet;

use super::{Kind, Secret, find};
use crate::change::FileChange;
use crate::finding::{Finding, Message, Severity, Side, Source};

pub const RULE: &str = "secret-in-code";

/// The secrets on added lines that the file did not hold before. Their quotes are not yet masked.
pub fn findings(file: &FileChange) -> Vec<Finding> {
    let (old, new) = (file.old.as_str(), file.new.as_str());
    let secrets = find(new);
    if secrets.is_empty() {
        return Vec::new();
    }
    let known: HashSet<_> = find(old).iter().map(|secret| value(secret, old)).collect();
    let is_illustration =
        crate::checks::is_test_path(&file.path) || crate::change::is_documentation(&file.path);
    let finding = |secret: &Secret| {
        let starts =
            std::iter::once(secret.start).chain(secret.parts.iter().map(|part| part.start));
        let line =
            starts.map(|at| file.new.line_at(at)).find(|&line| file.is_changed(Side::New, line))?;
        Some(Finding {
            path: file.path.clone(),
            line,
            side: Side::New,
            source: Source::Check,
            rule: RULE.to_owned(),
            severity: Severity::Error,
            message: message(secret.kind, is_illustration)?,
            quote: file.new.line(line).to_owned(),
            suggestion: None,
        })
    };
    secrets
        .iter()
        .filter(|secret| !known.contains(&value(secret, new)))
        .filter_map(finding)
        .collect()
}

fn value<'a>(secret: &Secret, text: &'a str) -> Vec<&'a str> {
    secret.parts.iter().map(|part| &text[part.clone()]).collect()
}

/// Anyone can make a key or a password for a test or a manual, but only a vendor issues a token.
fn message(kind: Kind, is_illustration: bool) -> Option<Message> {
    match kind {
        Kind::Token { vendor } => Some(Message::new("secret.token").text("vendor", vendor)),
        Kind::PrivateKey => (!is_illustration).then(|| Message::new("secret.private-key")),
        Kind::UrlPassword { is_strong, is_for_real_host, is_for_real_user } => {
            let matters = if is_illustration {
                is_strong && is_for_real_host && is_for_real_user
            } else {
                is_strong || is_for_real_host
            };
            matters.then(|| Message::new("secret.url-password"))
        }
    }
}
