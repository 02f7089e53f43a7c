//! A team's own structural rules.

use std::collections::HashMap;

use super::pattern::{Match, Pattern, Source, variables_in};
use crate::change::FileChange;
use crate::checks;
use crate::config::policy::TeamRule;
use crate::config::toml_file::closest;
use crate::finding::{self, Finding, Message, Severity, Side};
use crate::syntax::{Language, Parsed};

/// What is wrong with a rule, and the byte of the policy at which that is written.
pub(super) type Flaw = (usize, Message);

pub struct Rules<'a> {
    rules: Vec<(&'a TeamRule, Language)>,
    /// A sentence for each rule that cannot run.
    pub notes: Vec<Message>,
}

impl<'a> Rules<'a> {
    pub fn new(written: &'a [TeamRule]) -> Self {
        let (mut rules, mut notes) = (Vec::new(), Vec::new());
        for rule in written {
            match validate(rule) {
                Ok(language) => rules.push((rule, language)),
                Err((_, why)) => notes.push(
                    Message::new("policy.rule-not-run")
                        .code("rule", rule.id.as_ref())
                        .message("why", why),
                ),
            }
        }
        Self { rules, notes }
    }

    /// The matches that the change brought in.
    pub fn run(&self, file: &FileChange, parsed: &Parsed) -> Vec<Finding> {
        let tree = parsed.tree(Side::New);
        let is_for_file =
            |rule: &TeamRule| rule.paths.as_ref().is_none_or(|paths| paths.matches(&file.path));
        let rules: Vec<_> = self
            .rules
            .iter()
            .filter(|(rule, language)| *language == tree.language() && is_for_file(rule))
            .collect();
        let grammar = tree.grammar();
        let parse = |side| Source::parse(file.text(side).as_str(), tree.language(), &grammar);
        let Some((old, new)) = rules.first().and_then(|_| parse(Side::Old).zip(parse(Side::New)))
        else {
            return Vec::new();
        };
        let mut findings = Vec::new();
        for (rule, language) in rules {
            let Some(pattern) = Pattern::new(rule.pattern.as_ref(), *language, &grammar) else {
                continue;
            };
            let mut removed: HashMap<String, usize> = HashMap::new();
            for found in pattern
                .find(&old)
                .iter()
                .filter(|found| changed_line(file, Side::Old, found).is_some())
            {
                *removed.entry(code(file, Side::Old, found)).or_default() += 1;
            }
            for found in pattern.find(&new) {
                let Some(line) = changed_line(file, Side::New, &found) else { continue };
                match removed.get_mut(&code(file, Side::New, &found)) {
                    Some(count @ 1..) => *count -= 1,
                    _ => findings.push(report(rule, file, parsed, &found, line)),
                }
            }
        }
        findings
    }
}

fn changed_line(file: &FileChange, side: Side, found: &Match<'_>) -> Option<u32> {
    let (text, span) = (file.text(side), found.span());
    (text.line_at(span.start)..=text.line_at(span.end.saturating_sub(1)))
        .find(|&line| file.is_changed(side, line))
}

fn code(file: &FileChange, side: Side, found: &Match<'_>) -> String {
    file.text(side).as_str().get(found.span()).unwrap_or_default().split_whitespace().collect()
}

fn report(
    rule: &TeamRule,
    file: &FileChange,
    parsed: &Parsed,
    found: &Match<'_>,
    line: u32,
) -> Finding {
    let (text, whole, span) = (file.new.as_str(), file.new.line_range(line), found.span());
    let fixed = |fix: &str| {
        Some(format!(
            "{}{}{}",
            text.get(whole.start..span.start)?,
            found.fill(fix),
            text.get(span.end..whole.end)?
        ))
    };
    let said = sentence(&rule.message, found);
    let (title, body) = said.find(". ").map_or((said.as_str(), ""), |end| said.split_at(end + 1));
    Finding {
        path: file.path.clone(),
        line,
        side: Side::New,
        source: finding::Source::Check,
        rule: rule.id.as_ref().clone(),
        severity: rule.severity.unwrap_or(Severity::Warning),
        message: Message::new("policy.team-rule").text("title", title).text("body", body.trim()),
        quote: file.new.line(line).to_owned(),
        suggestion: rule
            .fix
            .as_ref()
            .and_then(|fix| fixed(fix.as_ref()))
            .filter(|fixed| checks::accepts_fix(file, parsed, line, fixed)),
    }
}

/// The message, with each variable's code in backticks.
fn sentence(message: &str, found: &Match<'_>) -> String {
    let (mut said, mut copied) = (String::new(), 0);
    for (span, _) in variables_in(message) {
        let code = found.fill(&message[span.clone()]).replace('`', "'");
        let tick = if message[..span.start].matches('`').count() % 2 == 1 { "" } else { "`" };
        said.extend([
            &message[copied..span.start],
            tick,
            if code.is_empty() { &message[span.clone()] } else { &code },
            tick,
        ]);
        copied = span.end;
    }
    (said + &message[copied..]).trim().to_owned()
}

pub(super) fn validate(rule: &TeamRule) -> Result<Language, Flaw> {
    let id = rule.id.as_ref();
    let is_name = (1..=60).contains(&id.len())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if !is_name || checks::catalog().any(|built_in| built_in.id == id) {
        return Err((rule.id.span().start, Message::new("policy.bad-id").code("id", id)));
    }
    let language =
        language(rule.language.as_ref()).map_err(|why| (rule.language.span().start, why))?;
    // TypeScript has two grammars, and a pattern with a tag in it fits only one.
    let pattern = language
        .grammars()
        .find_map(|grammar| Pattern::new(rule.pattern.as_ref(), language, &grammar));
    let pattern = pattern.ok_or_else(|| {
        (
            rule.pattern.span().start,
            Message::new("policy.bad-pattern").text("language", language.name()),
        )
    })?;
    if let Some(fix) = &rule.fix
        && let Some((span, _)) =
            variables_in(fix.as_ref()).find(|(_, name)| !pattern.variables().contains(name))
    {
        return Err((
            fix.span().start,
            Message::new("policy.unbound-variable").code("name", &fix.as_ref()[span]),
        ));
    }
    Ok(language)
}

fn language(written: &str) -> Result<Language, Message> {
    let name = match written.trim().to_lowercase().as_str() {
        "js" | "jsx" => "javascript",
        "ts" | "tsx" => "typescript",
        "py" => "python",
        "golang" => "go",
        "csharp" | "cs" => "c#",
        "cpp" => "c++",
        "bash" | "sh" => "shell",
        other => other,
    }
    .to_owned();
    let names: Vec<String> =
        Language::CODE.iter().map(|language| language.name().to_lowercase()).collect();
    let found = names.iter().position(|known| *known == name).map(|index| Language::CODE[index]);
    found.ok_or_else(|| unknown("policy.unknown-code-language", written, &names))
}

/// Names what was written, and what was probably meant or else all that is known.
pub(super) fn unknown(key: &str, written: &str, known: &[String]) -> Message {
    let remedy = match closest(written, known.iter().map(String::as_str)) {
        Some(name) => Message::new("policy.did-you-mean").code("name", name),
        None if known.len() > 20 => Message::new("policy.see-rules"),
        None => Message::new("policy.one-of").codes("names", known),
    };
    Message::new(key).code("name", written).message("remedy", remedy)
}
