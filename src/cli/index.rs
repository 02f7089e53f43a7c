use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::Format;
use crate::config::{self, Config};
use crate::git::Repo;
use crate::graph::{Coverage, Index, Outcome, State};
use crate::report::one_line;

const FILES_NAMED: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// A checkout or a bare repository; it is never written to
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The commit to index [default: the current branch and its uncommitted edits]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub async fn run(args: Args, config: Config) -> Result<ExitCode> {
    let mut index = Index::open(Repo::open(&args.repo)?, &config::cache_dir())?;
    let coverage =
        index.update(&args.head.map_or(State::WorkTree, State::Revision), &config.policy)?;
    super::print(&match args.format {
        Format::Text => report(&coverage)?,
        Format::Json => format!("{:#}\n", serde_json::json!(coverage)),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn report(coverage: &Coverage) -> Result<String> {
    let Coverage { files, definitions, references, newly_read, .. } = coverage;
    let mut text = format!(
        "Files: {files} ({newly_read} newly read). Definitions: {definitions}. References: {references}.\n\n"
    );
    writeln!(text, "{:>7} {:>12}", "Files", "Definitions")?;
    for (language, tally) in &coverage.languages {
        writeln!(text, "{:>7} {:>12}  {language}", tally.files, tally.definitions)?;
    }
    text.push('\n');
    for (outcome, count) in &coverage.outcomes {
        writeln!(text, "{count:>7}  {}", explanation(*outcome))?;
        let paths = coverage.shortfalls.iter().filter(|(_, own)| *own == outcome);
        for (path, _) in paths.clone().take(FILES_NAMED) {
            writeln!(text, "{:11}{}", "", one_line(path))?;
        }
        if paths.count() > FILES_NAMED {
            writeln!(text, "{:11}and {} more, which --format json lists", "", count - FILES_NAMED)?;
        }
    }
    Ok(text)
}

fn explanation(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Parsed => "parsed",
        Outcome::Damaged => "parsed, but for the parts that the grammar does not understand",
        Outcome::Deployment => "read for services, images and environment variables",
        Outcome::Text => "not parsed: in no known language, searchable as text",
        Outcome::Binary => "not read: binary",
        Outcome::NotHandwritten => "not read: vendored, generated, minified or a lock file",
        Outcome::Link => "not read: a link or submodule",
        Outcome::Denied => "not read: under `deny`",
        Outcome::TooLarge => "not read: larger than 2 MiB",
        Outcome::TooDeep => "not parsed: nested too deeply",
        Outcome::TooSlow => "not parsed: the parser took too long",
        Outcome::Missing => "not read: missing from this clone",
    }
}
