use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};

use super::Format;
use crate::ask::{self, Place};
use crate::config::{self, Config};
use crate::graph::{Index, Source, State};
use crate::model::{Reader, Unavailable};
use crate::report::one_line;

#[derive(clap::Args)]
pub struct Args {
    question: String,
    /// A checkout or a bare repository; repeat it to ask about several
    #[arg(long = "repo", value_name = "DIR", default_value = ".")]
    repos: Vec<PathBuf>,
    /// The commit to ask about [default: the current branch and its uncommitted edits]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Only list the best places
    #[arg(long)]
    no_model: bool,
    /// How many places to find
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u8).range(1..))]
    places: u8,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub async fn run(args: Args, config: Config) -> Result<ExitCode> {
    let state = args.head.map_or(State::WorkTree, State::Revision);
    let mut indexes: Vec<(String, Index)> = Vec::new();
    for source in Source::local(&args.repos, &state, &config::cache_dir())? {
        let mut index = source.open()?;
        index.update(&state, &config.policy)?;
        indexes.push((source.name, index));
    }
    let places = ask::places(
        indexes.iter().map(|(name, index)| (&**name, index)),
        &args.question,
        args.places.into(),
    )?;
    let reader = if places.is_empty() { None } else { connect(&config, args.no_model).await? };
    if args.format == Format::Json {
        super::print(&format!(
            "{:#}\n",
            ask::report(reader.as_ref(), &args.question, places).await
        ))?;
    } else if let Some(reader) = reader {
        stream(&reader, &args.question, &places).await?;
    } else if places.is_empty() {
        super::print("Nothing in the code has these words.\n")?;
    } else {
        super::print(&list(&places))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// None where the command has to do without.
pub(super) async fn connect(config: &Config, no_model: bool) -> Result<Option<Reader>> {
    if no_model || !config.model.enabled {
        return Ok(None);
    }
    match Reader::connect(&config.model, &config::cache_dir()).await {
        Ok(reader) => Ok(Some(reader)),
        Err(refused @ Unavailable::Refused { .. }) => bail!("{refused}"),
        Err(unavailable) => {
            eprintln!("proofmark: going on without a model: {unavailable}");
            Ok(None)
        }
    }
}

async fn stream(reader: &Reader, question: &str, places: &[Place]) -> Result<()> {
    let excerpts: Vec<_> = places.iter().map(Place::excerpt).collect();
    let mut printed = Ok(());
    let mut show = |part: ask::Part<'_>| {
        let text = part.to_string().split('\n').map(one_line).collect::<Vec<_>>().join("\n");
        if printed.is_ok() {
            printed = super::print(&text);
            // A closed pipe shows at the next write.
            let _ = std::io::stdout().flush();
        }
    };
    let answer = ask::answer(reader, question, &excerpts, &mut show).await;
    printed?;
    let mut closing = String::from("\n\n");
    match answer {
        Ok(answer) => {
            closing.extend(answer.is_cut.then_some("The answer was cut off at its limit.\n"));
            closing.extend(match answer.dropped {
                0 => None,
                1 => Some("1 citation did not hold and was dropped.\n".to_owned()),
                count => Some(format!("{count} citations did not hold and were dropped.\n")),
            });
            closing.extend(
                answer.citations.is_empty().then_some("No citation supports this answer.\n"),
            );
        }
        Err(error) => eprintln!(
            "proofmark: the model did not finish its answer: {}",
            one_line(&format!("{error:#}"))
        ),
    }
    super::print(&format!("{closing}The best places:\n\n{}", list(places)))
}

fn list(places: &[Place]) -> String {
    let entry = |place: &Place| {
        let passage = &place.passage;
        let within = passage.within.as_ref().map(|name| format!("  in {name}")).unwrap_or_default();
        let line = passage
            .lines
            .get((passage.best_line - passage.first_line) as usize)
            .map_or("", |it| it.trim());
        format!("{}\n    {}\n", one_line(&format!("{}{within}", place.citation())), one_line(line))
    };
    places.iter().map(entry).collect()
}
