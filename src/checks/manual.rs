//! The rules' own text as Markdown: one rule's page, and the manual of them all.

use super::{Example, FAMILIES, Rule};
use crate::change::{FileChange, Text};
use crate::finding::Side;
use crate::syntax::Language;

const PREFACE: &str = "\
# Rules

<!-- Written by `proofmark rules --markdown > docs/rules.md` from the rules' source files. -->

`proofmark rules` prints this list, and `proofmark rules ID` one rule. [Checks](checks.md) tells what all of them
have in common, how to silence one, and how often they are right.
";

pub fn manual() -> String {
    let mut manual = PREFACE.to_owned();
    for family in FAMILIES {
        manual += &format!("\n| {} | Finds |\n|---|---|\n", family.title);
        for Rule { id, summary, .. } in family.rules {
            manual += &format!("| [`{id}`](#{id}) | {} |\n", summary.replace('|', "\\|"));
        }
    }
    for family in FAMILIES {
        manual += &format!("\n## {}\n", family.title);
        family.rules.iter().for_each(|rule| manual += &format!("\n### {}", rule.page()));
    }
    manual
}

impl Rule {
    /// Begins with the rule's id on a line of its own.
    pub fn page(&self) -> String {
        let Self { id, summary, reason, .. } = self;
        let mut page =
            format!("{id}\n\n{summary}.\n\n{reason}\n\n- Severity: {}\n", self.severity_name());
        page += &match self.languages {
            [] => String::new(),
            Language::CODE => "- Languages: all\n".to_owned(),
            some => format!(
                "- Languages: {}\n",
                some.iter().map(|it| it.name()).collect::<Vec<_>>().join(", ")
            ),
        };
        if self.in_tests {
            page += "- Also reported in test code\n";
        }
        if !self.aliases.is_empty() {
            let aliases: Vec<_> =
                self.aliases.split_whitespace().map(|it| format!("`{it}`")).collect();
            page += &format!("- Also silenced as: {}\n", aliases.join(", "));
        }
        for (heading, example) in
            [("Reported", self.bad.first()), ("Not reported", self.good.first())]
        {
            let Some(example) = example else { continue };
            page += &format!("\n{heading}, in `{}`:\n\n{}", example.path, listing(example));
            if let Some(fixed) = example.fixed {
                page += &format!("\nSuggested line: `` {fixed} ``\n");
            }
        }
        page
    }

    pub fn severity_name(&self) -> String {
        format!("{:?}", self.severity).to_lowercase()
    }
}

/// The code, or where it replaces other code, the whole file as a diff.
fn listing(example: &Example) -> String {
    let Some(before) = example.before else {
        let language = example.path.rsplit('.').next().unwrap_or_default().to_lowercase();
        return format!("```{language}\n{}\n```\n", example.code.trim_end());
    };
    let file =
        FileChange::new(example.path, Some(Text::new(before)), Some(Text::new(example.code)));
    let mut diff = "```diff\n".to_owned();
    let mut show = |sign, side, lines: std::ops::Range<u32>| {
        for line in lines {
            diff += format!("{sign}{}", file.text(side).line(line)).trim_end();
            diff.push('\n');
        }
    };
    let mut shown = 1;
    for hunk in &file.hunks {
        show(' ', Side::New, shown..hunk.new.start);
        show('-', Side::Old, hunk.old.clone());
        show('+', Side::New, hunk.new.clone());
        shown = hunk.new.end;
    }
    show(' ', Side::New, shown..file.new.line_count() + 1);
    diff + "```\n"
}
