use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::json;

use super::Format;
use super::progress::Bar;
use crate::change::{Change, Head};
use crate::config::{self, Config, ModelConfig};
use crate::git::{FixCommit, Repo};
use crate::model::{LOWEST_THRESHOLD, Pair, PairSet, Reader, Verdict};
use crate::report::{Wording, one_line};

const COMMITS_SEARCHED: usize = 5000;

#[derive(clap::Args)]
pub struct Args {
    /// Use this repository's own fixes, reversed, in place of the built-in pairs
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// Stop after this many pairs
    #[arg(long, value_name = "N", default_value = "30")]
    limit: NonZeroUsize,
    /// Another model on the configured server
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Finish the model's calibration instead, and print its verdict
    #[arg(long, conflicts_with_all = ["repo", "limit"])]
    calibrate: bool,
    /// Where calibrations are kept [default: the user's cache]
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub async fn run(args: Args, config: Config) -> Result<ExitCode> {
    let name = args.model.clone().unwrap_or_else(|| config.model.name.clone());
    let config = ModelConfig { name, ..config.model };
    let mut pairs = match &args.repo {
        Some(dir) => reversed_fixes(dir, args.limit.get())?,
        None => PairSet::Evaluation.pairs(),
    };
    pairs.truncate(args.limit.get());
    let cache_dir = args.cache_dir.unwrap_or_else(config::cache_dir);
    let reader = Reader::connect(&config, &cache_dir).await?;

    let wording = Wording::english();
    let bar = Bar::new(&wording);
    if args.calibrate {
        reader.calibrate(&|progress| bar.show(progress)).await?;
    }
    let verdict = reader.verdict();
    let threshold = config.threshold.or(verdict.map(|v| v.threshold)).unwrap_or(LOWEST_THRESHOLD);
    let mut json =
        json!({ "model": reader.name(), "threshold": threshold, "calibration": verdict });
    let mut rows = vec![
        ("Model", one_line(reader.name())),
        ("Calibration", describe(verdict, &config)),
        ("Threshold", format!("{threshold:.3}")),
    ];
    if !args.calibrate {
        let (tally, time) = reader.evaluate(&pairs, threshold, &|done| bar.show(done)).await?;
        let seconds = time.as_secs_f64() / tally.pieces.max(1) as f64;
        let share = |n| format!("{n} of {} ({}%)", tally.pairs, 100 * n / tally.pairs);
        let origin = if args.repo.is_some() { "reversed fixes" } else { "built in" };
        rows.extend([
            ("Pairs", format!("{}, {origin}", tally.pairs)),
            ("Recall", share(tally.found)),
            ("Wrong line", share(tally.misplaced)),
            ("False alarms", share(tally.false_alarms)),
            ("Failed pieces", format!("{} of {}", tally.failed_pieces, tally.pieces)),
            ("Seconds per piece", format!("{seconds:.2}")),
        ]);
        json["result"] = json!(tally);
        json["result"]["recall"] = json!(tally.found as f64 / tally.pairs as f64);
        json["result"]["seconds_per_piece"] = json!(seconds);
    }
    drop(bar);
    super::print(&match args.format {
        Format::Text => rows.iter().map(|(name, value)| format!("{name:<19}{value}\n")).collect(),
        Format::Json => format!("{json:#}\n"),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn describe(verdict: Option<Verdict>, config: &ModelConfig) -> String {
    match verdict {
        _ if config.threshold.is_some() => "not used, as `threshold` is set".to_owned(),
        None => "not run yet (`proofmark eval --calibrate`)".to_owned(),
        Some(Verdict { passed, provisional, tally, .. }) => format!(
            "{}{}: bugs found in {} of {} pairs, false alarms in {}",
            if passed { "passed" } else { "failed, so summaries only" },
            if provisional { " (provisional)" } else { "" },
            tally.found,
            tally.pairs,
            tally.false_alarms,
        ),
    }
}

fn reversed_fixes(dir: &Path, limit: usize) -> Result<Vec<Pair>> {
    let repo = Repo::open(dir)?;
    let mut pairs = Vec::new();
    let fixes = repo.fix_commits(&repo.resolve("HEAD")?, COMMITS_SEARCHED)?;
    for FixCommit { commit, .. } in fixes {
        if pairs.len() < limit {
            let change = Change::load(&repo, &commit.parent, Head::Commit(commit.id))?;
            pairs.extend(Pair::from_fix(change));
        }
    }
    ensure!(
        !pairs.is_empty(),
        "{} has no small fix to one source file in its history; leave out --repo for the built-in pairs",
        dir.display()
    );
    Ok(pairs)
}
