use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use super::progress::Bar;
use crate::change::{Change, Head};
use crate::config::policy::Policy;
use crate::config::{self, Config};
use crate::cores::CORES;
use crate::finding::Severity;
use crate::git::Repo;
use crate::graph::{Source, State};
use crate::model::{Reader, Unavailable};
use crate::report::{self, Wording};
use crate::review::{Checked, Context, ModelUse, Review};

#[derive(clap::Args)]
pub struct Args {
    /// A checkout or a bare repository; only --fix writes to it
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The branch that the change is for [default: the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The change's last commit [default: the current branch and its uncommitted edits]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Another repository in which to look for routes, topics and variables that the change gives up
    #[arg(long = "sibling", value_name = "DIR")]
    siblings: Vec<PathBuf>,
    /// Run the checks alone
    #[arg(long)]
    no_model: bool,
    /// Apply the checks' suggestions to the work tree, then review what is left
    #[arg(long, conflicts_with = "head")]
    fix: bool,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Exit with status 1 if a finding is at least this severe
    #[arg(long, value_enum, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Sarif,
}

/// Fixing one thing on a line can make way for the next.
const FIX_ROUNDS: usize = 5;

pub async fn run(args: Args, config: Config) -> Result<ExitCode> {
    let repo = Repo::open(&args.repo)?;
    ensure!(
        !args.fix || repo.has_work_tree(),
        "--fix needs a work tree, and this repository is bare; run it in a checkout"
    );
    let load = || load_change(&repo, args.base.clone(), args.head.clone());
    // The built-in wording is parsed while Git works.
    let mut change = CORES.join(load, Wording::english).0?;
    let policy = load_policy(&repo, &change, &config)?;
    let wording = Wording::new(&policy.language, config.wording.dir.as_deref())?;
    let cache_dir = config::cache_dir();
    let context = Context { repo: &repo, policy: &policy, config: &config, cache_dir: &cache_dir };
    for _ in 0..if args.fix { FIX_ROUNDS } else { 0 } {
        let findings = Checked::new(&change, context).without_model(ModelUse::Off).findings;
        if super::fix::apply(repo.dir(), &findings, &wording)? == 0 {
            break;
        }
        change = load()?;
    }
    let siblings = Source::local(&args.siblings, &State::WorkTree, &cache_dir)?;
    let checked = Checked::with_siblings(&change, context, &|| Ok(siblings.clone()));
    let mut review = checked.without_model(ModelUse::Off);
    if config.model.enabled && !args.no_model && review.files.iter().any(|file| file.pieces > 0) {
        review = with_model(&checked, context, &wording).await?;
    }
    super::print(&match args.format {
        Format::Text => report::terminal::report(&wording, &review, &change),
        Format::Json => format!("{:#}\n", report::json::report(&wording, &review)),
        Format::Markdown => report::markdown::document(&wording, &review),
        Format::Sarif => format!("{:#}\n", report::sarif::report(&wording, &review, &change)),
    })?;
    let fails = args
        .fail_on
        .is_some_and(|least| review.findings.iter().any(|finding| finding.severity >= least));
    Ok(ExitCode::from(u8::from(fails)))
}

fn load_change(repo: &Repo, base: Option<String>, head: Option<String>) -> Result<Change> {
    let tip = head.clone().unwrap_or_else(|| "HEAD".to_owned());
    let head = if head.is_none() && repo.has_work_tree() {
        Head::WorkTree
    } else {
        Head::Commit(tip.clone())
    };
    match (base, &head) {
        (Some(base), _) => Change::load(repo, &base, head),
        (None, Head::WorkTree) if repo.find_commit(&tip)?.is_none() => {
            Change::load_first_commit(repo)
        }
        (None, _) => Change::load(repo, &repo.default_base(&tip)?, head),
    }
}

fn load_policy(repo: &Repo, change: &Change, config: &Config) -> Result<Policy> {
    let Some(base) = &change.base else { return Ok(Policy::of_operator(&config.policy)) };
    let default = repo.find_commit("refs/remotes/origin/HEAD")?;
    Policy::load(repo, base, default.as_ref().unwrap_or(base), &config.policy)
}

async fn with_model(
    checked: &Checked<'_>,
    context: Context<'_>,
    wording: &Wording,
) -> Result<Review> {
    match Reader::connect(&context.config.model, context.cache_dir).await {
        Ok(reader) => {
            let reader = reader.with_guidance(context.guidance(wording));
            let bar = Bar::new(wording);
            Ok(checked.with_model(&reader, None, &|progress| bar.show(progress)).await)
        }
        Err(refused @ Unavailable::Refused { .. }) => bail!("{refused}"),
        Err(unavailable) => {
            eprintln!("proofmark: going on with the checks alone: {unavailable}");
            Ok(checked.without_model(ModelUse::Unavailable { why: unavailable.message() }))
        }
    }
}
