//! The command line: one file a command.

mod ask;
mod audit;
mod backup;
mod docs;
mod doctor;
mod eval;
mod fix;
mod help_files;
mod index;
mod job;
mod mcp;
mod progress;
mod restore;
mod review;
mod rules;
mod serve;
mod setup;
mod status;
mod switch;
mod verify;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};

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
    /// Turn reviews on or off for many repositories
    Switch(switch::Args),
    /// Show the queue, recent reviews and how comments were received
    Status(status::Args),
    /// Copy the service's database, also while it runs
    Backup(backup::Args),
    /// Put a backup in the place of the service's database
    Restore(restore::Args),
    /// List the checks, or explain one
    Rules(rules::Args),
    /// Measure how well the configured model finds bugs
    Eval(eval::Args),
    /// Answer a question about the code, with checked citations
    Ask(ask::Args),
    /// Build the symbol index and say what was parsed
    Index(index::Args),
    /// Write a Markdown overview of a repository
    Docs(docs::Args),
    /// Serve the index to an editor over standard input and output
    Mcp(mcp::Args),
    /// Write an SBOM, the known vulnerabilities and an evidence pack
    Audit(audit::Args),
    /// Check that an evidence pack is as it was written
    Verify(verify::Args),
    /// Print the completions for a shell
    Completions(help_files::Completions),
    /// Write the manual pages
    Man(help_files::Man),
    /// One review for the service, in a process of its own
    #[command(hide = true)]
    Job(job::Args),
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn main() -> ExitCode {
    run(Cli::parse()).unwrap_or_else(|error| {
        eprintln!("proofmark: {}", crate::report::one_line(&format!("{error:#}")));
        ExitCode::from(2)
    })
}

#[tokio::main(flavor = "current_thread")]
async fn run(cli: Cli) -> Result<ExitCode> {
    let config = || Config::find(cli.config.as_deref());
    match cli.command {
        Command::Review(args) => review::run(args, config()?).await,
        Command::Setup(args) => setup::run(*args, cli.config.as_deref()).await,
        Command::Serve(args) => serve::run(args, config()?).await,
        Command::Doctor(args) => doctor::run(args, config()?).await,
        Command::Switch(args) => switch::run(args, config()?).await,
        Command::Status(args) => status::run(args, config()?).await,
        Command::Backup(args) => backup::run(args, config()?),
        Command::Restore(args) => restore::run(args, config()?),
        Command::Rules(args) => rules::run(args),
        Command::Eval(args) => eval::run(args, config()?).await,
        Command::Ask(args) => ask::run(args, config()?).await,
        Command::Index(args) => index::run(args, config()?).await,
        Command::Docs(args) => docs::run(args, config()?).await,
        Command::Mcp(args) => mcp::run(args, config()?).await,
        Command::Audit(args) => audit::run(args, config()?).await,
        Command::Verify(args) => verify::run(args),
        Command::Completions(args) => help_files::completions(args, Cli::command()),
        Command::Man(args) => help_files::man(args, Cli::command()),
        Command::Job(args) => job::run(args, config()?).await,
    }
}

/// Writes a command's result, in colour where the output shows it.
fn print(text: &str) -> Result<()> {
    match anstream::stdout().write_all(text.as_bytes()) {
        // The reader has seen enough, as with `| head`.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the result"),
    }
}
