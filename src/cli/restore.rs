use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::config::Config;
use crate::service::Folders;
use crate::store;

#[derive(clap::Args)]
pub struct Args {
    /// A file that `proofmark backup` wrote
    file: PathBuf,
}

pub fn run(args: Args, config: Config) -> Result<ExitCode> {
    let _lock = Folders::of(&config).claim()?;
    store::restore(&args.file, &config.server.data_dir)?;
    eprintln!("Restored. At its next start the service catches up with the forge.");
    Ok(ExitCode::SUCCESS)
}
