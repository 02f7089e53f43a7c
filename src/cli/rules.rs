use std::process::ExitCode;

use annotate_snippets::renderer::Style;
use anyhow::{Context, Result};

use crate::checks::{self, FAMILIES, Rule};

const BOLD: Style = Style::new().bold();

#[derive(clap::Args)]
pub struct Args {
    /// The rule to explain, with its reason and examples
    id: Option<String>,
    /// Print the manual of all rules, as Markdown
    #[arg(long, conflicts_with = "id")]
    markdown: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let text = match args.id {
        Some(id) => find(&id)?.page(),
        None if args.markdown => checks::manual(),
        None => list(),
    };
    super::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn find(id: &str) -> Result<&'static Rule> {
    checks::catalog().find(|rule| rule.id == id).with_context(|| {
        let likeness = |rule: &Rule| strsim::sorensen_dice(rule.id, id);
        let closest = checks::catalog().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let hint = closest
            .filter(|rule| likeness(rule) > 0.3)
            .map(|rule| format!(" (the closest is `{}`)", rule.id));
        format!("no rule is named `{id}`{}; `proofmark rules` lists them", hint.unwrap_or_default())
    })
}

fn list() -> String {
    let width = checks::catalog().map(|rule| rule.id.len()).max().unwrap_or(0);
    let mut list = String::new();
    for family in FAMILIES {
        list += &format!("{BOLD}{}{BOLD:#}\n", family.title);
        for rule in family.rules {
            list +=
                &format!("  {:width$}  {:7}  {}\n", rule.id, rule.severity_name(), rule.summary);
        }
        list.push('\n');
    }
    list + "`proofmark rules ID` explains one.\n"
}
