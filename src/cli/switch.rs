//! `proofmark switch`

use std::process::ExitCode;

use anyhow::{Result, ensure};
use url::Url;

use super::print;
use crate::config::Config;
use crate::forge::RepoName;
use crate::report::one_line;
use crate::setup::bulk::Switchboard;

#[derive(clap::Args)]
#[command(after_help = "Your own token is asked for, or read from PROOFMARK_ADMIN_TOKEN.")]
pub struct Args {
    action: Action,
    /// The name may be a pattern, as in 'team/*' or 'team/api-*'
    #[arg(value_name = "OWNER/REPO", required = true, value_parser = |text: &str| RepoName::try_from(text.to_owned()))]
    repositories: Vec<RepoName>,
    /// The forge's address [default: from the settings]
    #[arg(long)]
    url: Option<Url>,
    /// The bot account's name [default: from the settings, else proofmark]
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    /// Add the bot as a collaborator with write access
    On,
    /// Take that access away
    Off,
    /// Change nothing
    Show,
}

pub async fn run(args: Args, config: Config) -> Result<ExitCode> {
    let wanted = match args.action {
        Action::On => Some(true),
        Action::Off => Some(false),
        Action::Show => None,
    };
    let board = Switchboard::open(&config, args.url.as_ref(), args.bot.as_deref()).await?;
    let repositories = board.find(&args.repositories).await?;
    let width = repositories.iter().map(|repo| repo.name.to_string().len()).max().unwrap_or(0);
    let mut failures = 0;
    for repo in &repositories {
        let state = board.turn(repo, wanted).await.map(str::to_owned).unwrap_or_else(|error| {
            failures += 1;
            format!("failed: {error:#}")
        });
        print(&format!("{:width$}  {}\n", one_line(&repo.name.to_string()), one_line(&state)))?;
    }
    ensure!(failures == 0, "{failures} of {} failed; their lines say why", repositories.len());
    Ok(ExitCode::SUCCESS)
}
