use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::config::{self, Config};
use crate::graph::{Source, State};
use crate::mcp;

#[derive(clap::Args)]
pub struct Args {
    /// A checkout or a bare repository; repeat it to serve several
    #[arg(long = "repo", value_name = "DIR", default_value = ".")]
    repos: Vec<PathBuf>,
    /// Answer one call that the service got over HTTP
    #[arg(long, hide = true)]
    one_call: bool,
}

pub async fn run(args: Args, config: Config) -> Result<ExitCode> {
    if args.one_call {
        super::print(&mcp::answer_one_call(config).await?)?;
    } else {
        mcp::serve(config, Source::local(&args.repos, &State::WorkTree, &config::cache_dir())?)
            .await?;
    }
    Ok(ExitCode::SUCCESS)
}
