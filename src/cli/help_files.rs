//! `proofmark completions` and `proofmark man`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Command;

#[derive(clap::Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub struct Man {
    /// Where the pages go, such as ~/.local/share/man/man1
    dir: PathBuf,
}

pub fn completions(args: Completions, mut command: Command) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "proofmark", &mut script);
    super::print(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)
}

pub fn man(args: Man, command: Command) -> Result<ExitCode> {
    std::fs::create_dir_all(&args.dir)
        .and_then(|()| clap_mangen::generate_to(command, &args.dir))
        .with_context(|| format!("cannot write to {}; name another folder", args.dir.display()))?;
    Ok(ExitCode::SUCCESS)
}
