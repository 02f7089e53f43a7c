//! The rule `broken-policy`: a change to `.proofmark.toml` that would not work once it is merged.

use std::collections::BTreeSet;

use super::rules::{self, Flaw};
use crate::change::{FileChange, Text};
use crate::checks;
use crate::config::policy::{self, PolicyFile};
use crate::config::toml_file;
use crate::finding::{Finding, Message, Severity, Side, Source};
use crate::report::language_code;

pub const RULE: &str = "broken-policy";

/// `defaults` are the operator's, and `languages` those that have a wording.
pub fn findings(
    file: &FileChange,
    defaults: &PolicyFile,
    languages: impl FnOnce() -> BTreeSet<String>,
) -> Vec<Finding> {
    if file.path != policy::PATH {
        return Vec::new();
    }
    let languages: Vec<String> = languages().into_iter().collect();
    let known: Vec<Message> =
        faults(&file.old, defaults, &languages).into_iter().map(|(_, message)| message).collect();
    let finding = |(line, message): (u32, Message)| {
        // A missing bracket or key is noticed on a line that may not have changed.
        let nearest = |side| {
            file.changed_lines(side)
                .min_by_key(|changed| changed.abs_diff(line))
                .map(|line| (side, line))
        };
        let (side, line) = nearest(Side::New).or_else(|| nearest(Side::Old))?;
        let quote = file.text(side).line(line).to_owned();
        Some(Finding {
            path: file.path.clone(),
            line,
            side,
            source: Source::Check,
            rule: RULE.to_owned(),
            severity: Severity::Error,
            message,
            quote,
            suggestion: None,
        })
    };
    faults(&file.new, defaults, &languages)
        .into_iter()
        .filter(|(_, message)| !known.contains(message))
        .filter_map(finding)
        .collect()
}

fn faults(text: &Text, defaults: &PolicyFile, languages: &[String]) -> Vec<(u32, Message)> {
    match toml_file::parse(text) {
        Err(fault) => {
            vec![(fault.line, Message::new("policy.unreadable").text("why", fault.explanation))]
        }
        Ok(policy) => {
            let placed = |(at, why): Flaw| {
                (text.line_at(at), Message::new("policy.ineffective").message("why", why))
            };
            flaws(&policy, defaults, languages).into_iter().map(placed).collect()
        }
    }
}

/// Settings that can be read but would do nothing.
fn flaws(policy: &PolicyFile, defaults: &PolicyFile, languages: &[String]) -> Vec<Flaw> {
    let own = policy.rules.iter().chain(&defaults.rules).map(|rule| rule.id.as_ref().clone());
    let ids: Vec<String> = checks::catalog()
        .map(|rule| rule.id)
        .chain(["model", RULE])
        .map(str::to_owned)
        .chain(own)
        .collect();
    let disabled = policy.disable.iter().flatten().filter(|id| !ids.contains(id.as_ref()));
    let language = policy
        .language
        .iter()
        .filter(|language| !languages.contains(&language_code(language.as_ref())));
    (disabled.map(|id| (id.span().start, rules::unknown("policy.unknown-rule", id.as_ref(), &ids))))
        .chain(language.map(|name| {
            (name.span().start, rules::unknown("policy.unknown-language", name.as_ref(), languages))
        }))
        .chain(policy.rules.iter().filter_map(|rule| rules::validate(rule).err()))
        .collect()
}
