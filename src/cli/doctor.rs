//! `proofmark doctor`

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::builder::styling::AnsiColor;

use super::print;
use crate::config::Config;
use crate::forge::RepoName;
use crate::report::one_line;
use crate::setup::doctor::{self, Level};

#[derive(clap::Args)]
pub struct Args {
    /// Say why this pull request was or was not reviewed; its web address will do too
    #[arg(value_name = "OWNER/REPO#N", value_parser = pull_request)]
    pull: Option<(RepoName, i64)>,
    /// How long to wait for a test delivery of the webhook
    #[arg(long, value_name = "SECONDS", default_value_t = 15)]
    wait: u64,
}

pub async fn run(args: Args, config: Config) -> Result<ExitCode> {
    if let Some((repo, number)) = args.pull {
        for sentence in doctor::explain_pull(&config, &repo, number).await? {
            print(&format!("{}\n", one_line(&sentence)))?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let mut is_broken = false;
    doctor::examine(&config, Duration::from_secs(args.wait), |name, verdict| {
        let (word, colour) = match verdict.level {
            Level::Fine => ("ok", AnsiColor::Green),
            Level::Warning => ("warn", AnsiColor::Yellow),
            Level::Fault => ("FAIL", AnsiColor::Red),
            Level::Untested => ("skip", AnsiColor::BrightBlack),
        };
        is_broken |= verdict.level == Level::Fault;
        let style = colour.on_default();
        print(&format!("{style}{word:<4}{style:#}  {name:<8}  {}\n", one_line(&verdict.text)))
    })
    .await?;
    Ok(ExitCode::from(u8::from(is_broken)))
}

fn pull_request(text: &str) -> Result<(RepoName, i64), &'static str> {
    let parse = || {
        let (repo, rest) = text.rsplit_once("/pulls/").or_else(|| text.split_once('#'))?;
        let mut parts = repo.rsplit('/').filter(|part| !part.is_empty());
        let (name, owner) = (parts.next()?.to_owned(), parts.next()?.to_owned());
        Some((RepoName { owner, name }, rest.split(['/', '#', '?']).next()?.parse().ok()?))
    };
    parse().ok_or("write it like `team/shop#12`")
}
