use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::Result;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::config::Config;

#[derive(clap::Args)]
pub struct Args {
    /// Log one JSON object a line
    #[arg(long)]
    log_json: bool,
}

pub async fn run(args: Args, config: Config) -> Result<ExitCode> {
    let log = tracing_subscriber::fmt::layer()
        .with_target(false)
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr)
        .log_internal_errors(false);
    let log = if args.log_json { log.json().flatten_event(true).boxed() } else { log.boxed() };
    // A library's log might hold a header or a body.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::INFO);
    tracing_subscriber::registry().with(log.with_filter(ours)).init();
    crate::service::serve(config).await.map(|()| ExitCode::SUCCESS)
}
