use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::Result;
use tracing::Level;

use crate::config::Config;

#[derive(clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, config: Config) -> Result<ExitCode> {
    tracing_subscriber::fmt()
        .with_max_level(Level::INFO)
        .with_target(false)
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr)
        .log_internal_errors(false)
        .init();
    crate::service::serve(config).await.map(|()| ExitCode::SUCCESS)
}
