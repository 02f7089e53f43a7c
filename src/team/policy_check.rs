//! The rule `broken-policy`: a change to `.proofmark.toml` that would not work once it is merged.

use super::rules::{self, Flaw};
use crate::change::{FileChange, Text};
use crate::checks;
use crate::config::policy::{self, PolicyFile};
use crate::config::{Config, toml_file};
use crate::finding::{Finding, Message, Severity, Side, Source};
use crate::report::{language_code, languages};

pub const RULE: &str = "broken-policy";

pub fn findings(file: &FileChange, config: &Config) -> Vec<Finding> {
    if file.path != policy::PATH {
        return Vec::new();
    }
    let (defaults, languages) =
        (&config.policy, Vec::from_iter(languages(config.wording.dir.as_deref())));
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

/// What a review must say if it cannot be in the language that is in force.
pub fn language_note(language: &str, config: &Config) -> Option<Message> {
    let known = Vec::from_iter(languages(config.wording.dir.as_deref()));
    let why = unknown_language(language, &known)?;
    let is_operators = config.policy.language.as_ref().is_some_and(|it| it.as_ref() == language);
    let key = if is_operators { "policy.operator-language" } else { "policy.own-language" };
    Some(Message::new(key).message("why", why))
}

fn unknown_language(name: &str, known: &[String]) -> Option<Message> {
    (!known.contains(&language_code(name)))
        .then(|| rules::unknown("policy.unknown-language", name, known))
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
        .as_ref()
        .and_then(|name| Some((name.span().start, unknown_language(name.as_ref(), languages)?)));
    (disabled.map(|id| (id.span().start, rules::unknown("policy.unknown-rule", id.as_ref(), &ids))))
        .chain(language)
        .chain(policy.rules.iter().filter_map(|rule| rules::validate(rule).err()))
        .collect()
}
