use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::ask;
use crate::config::{self, Config};
use crate::graph::{Source, State};
use crate::report::one_line;

#[derive(clap::Args)]
pub struct Args {
    /// A checkout or a bare repository; it is never written to
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The commit to describe [default: the current branch and its uncommitted edits]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Describe only what lies below this folder
    #[arg(long, value_name = "PATH", default_value = ".")]
    below: String,
    /// Leave out the model's sentences
    #[arg(long)]
    no_model: bool,
    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub async fn run(args: Args, config: Config) -> Result<ExitCode> {
    let state = args.head.map_or(State::WorkTree, State::Revision);
    let source = Source::at(&args.repo, &state, &config::cache_dir())?;
    let mut index = source.open()?;
    index.update(&state, &config.policy)?;
    let (overview, mut sentences) = (index.overview(&args.below)?, BTreeMap::new());
    if let Some(reader) = super::ask::connect(&config, args.no_model).await? {
        let progress = |module: &str| eprintln!("Describing {}", one_line(module));
        if let Err(failure) =
            ask::describe_modules(&reader, &overview, &mut sentences, progress).await
        {
            eprintln!("proofmark: going on without the model: {failure}");
        }
    }
    let page = ask::markdown(&source.name, &overview, &sentences)?;
    match args.out {
        Some(path) => std::fs::write(&path, page)
            .with_context(|| format!("cannot write {}; choose another --out", path.display()))?,
        None => super::print(&page)?,
    }
    Ok(ExitCode::SUCCESS)
}
