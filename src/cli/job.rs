use std::process::ExitCode;

use anyhow::Result;

use crate::config::Config;

#[derive(clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, config: Config) -> Result<ExitCode> {
    crate::service::work(&config).await.map(|()| ExitCode::SUCCESS)
}
