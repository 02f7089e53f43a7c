use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::config::Config;
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// Where the copy goes; a file that is there is replaced once the copy is whole
    file: PathBuf,
}

pub fn run(args: Args, config: Config) -> Result<ExitCode> {
    Store::open_read_only(&config.server.data_dir)?.back_up(&args.file)?;
    eprintln!("Wrote {}. `proofmark restore` puts it back.", args.file.display());
    Ok(ExitCode::SUCCESS)
}
