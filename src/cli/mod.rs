//! The command line: one file a command.

mod doctor;
mod eval;
mod job;
mod review;
mod rules;
mod serve;
mod setup;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::config::Config;

/// A pull-request reviewer for self-hosted Gitea and Forgejo.
#[derive(Parser)]
#[command(name = "proofmark", version)]
struct Cli {
    /// The settings file
    #[arg(long, global = true, value_name = "FILE", env = "PROOFMARK_CONFIG")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Review a change in a Git repository
    Review(review::Args),
    /// Connect to a forge: bot account, token, webhook, switch and settings file
    Setup(Box<setup::Args>),
    /// Review pull requests as the forge announces them
    Serve(serve::Args),
    /// Find out why reviews do not arrive
    Doctor(doctor::Args),
    /// List the checks, or explain one
    Rules(rules::Args),
    /// Measure how well the configured model finds bugs
    Eval(eval::Args),
    /// One review for the service, in a process of its own
    #[command(hide = true)]
    Job(job::Args),
}

pub fn main() -> ExitCode {
    run(Cli::parse()).unwrap_or_else(|error| {
        eprintln!("proofmark: {error:#}");
        ExitCode::from(2)
    })
}

#[tokio::main(flavor = "current_thread")]
async fn run(cli: Cli) -> Result<ExitCode> {
    let config = || cli.config.as_deref().map_or_else(|| Ok(Config::default()), Config::load);
    match cli.command {
        Command::Review(args) => review::run(args, config()?).await,
        Command::Setup(args) => setup::run(*args, cli.config.as_deref()).await,
        Command::Serve(args) => serve::run(args, config()?).await,
        Command::Doctor(args) => doctor::run(args, config()?).await,
        Command::Rules(args) => rules::run(args),
        Command::Eval(args) => eval::run(args, config()?).await,
        Command::Job(args) => job::run(args, config()?).await,
    }
}
