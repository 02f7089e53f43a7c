//! Runs every rule's examples, and applies every suggestion that they give.

use super::rule::Check;
use super::*;
use crate::change::{FileChange, Text};
use crate::finding::{Finding, Side};
use crate::report::Wording;
use crate::syntax::Parsed;

fn findings(rule: &Rule, example: &Example, code: Text) -> Result<Vec<Finding>, String> {
    let file = FileChange::new(example.path, example.before.map(Text::new), Some(code));
    let fix = example
        .before
        .filter(|_| rule.id == "undoes-a-fix")
        .map(|it| OneFix::new(example.code, it));
    let history: &dyn History = fix.as_ref().map_or(&NoHistory, |fix| fix);
    let mut found = match Parsed::new(&file) {
        Ok(parsed) => {
            let may_be_broken = rule.languages.is_empty() || rule.id == "syntax-error";
            if parsed.tree(Side::New).has_errors() && !may_be_broken {
                return Err("does not parse".to_owned());
            }
            run(&file, &parsed, Scope::All, history)
        }
        Err(_) => run_on_text(&file, Scope::All, history),
    };
    found.retain(|finding| finding.rule == rule.id);
    Ok(found)
}

fn check_bad(rule: &Rule, example: &Example) -> Result<(), String> {
    let code = Text::new(example.code);
    let found = findings(rule, example, code.clone())?;
    let [finding] = &found[..] else {
        return Err(format!("gives {} findings, not one", found.len()));
    };
    let said = Wording::english().finding(&finding.message);
    if finding.suggestion.as_deref().map(str::trim) != example.fixed {
        return Err(format!("suggests {:?}: {said}", finding.suggestion));
    }
    match &finding.suggestion {
        Some(fixed) => match findings(rule, example, code.with_line(finding.line, fixed))?[..] {
            [] => Ok(()),
            _ => Err("is still reported once its suggestion is applied".to_owned()),
        },
        None => Ok(()),
    }
}

fn check_good(rule: &Rule, example: &Example) -> Result<(), String> {
    match findings(rule, example, Text::new(example.code))?.first() {
        Some(finding) => {
            Err(format!("is reported: {}", Wording::english().finding(&finding.message)))
        }
        None => Ok(()),
    }
}

#[test]
fn every_example_gives_what_it_says() {
    let mut failures = String::new();
    for rule in catalog().filter(|rule| !matches!(rule.check, Check::External)) {
        let bad = rule.bad.iter().map(|example| ("bad", example, check_bad(rule, example)));
        let good = rule.good.iter().map(|example| ("good", example, check_good(rule, example)));
        for (kind, example, outcome) in bad.chain(good) {
            if let Err(failure) = outcome {
                failures += &format!(
                    "\n{}: this {kind} {} {failure}\n{}\n",
                    rule.id, example.path, example.code
                );
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn every_rule_is_explained_and_named_once() {
    for rule in catalog() {
        assert!(
            !rule.summary.is_empty() && !rule.reason.is_empty(),
            "{} is not explained",
            rule.id
        );
        let has_examples = !rule.bad.is_empty() && !rule.good.is_empty();
        assert!(
            has_examples || matches!(rule.check, Check::External),
            "{} lacks an example",
            rule.id
        );
        assert_eq!(catalog().filter(|other| other.id == rule.id).count(), 1, "{}", rule.id);
    }
}
