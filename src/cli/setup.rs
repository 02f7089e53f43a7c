//! `proofmark setup`

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

pub use crate::setup::Options as Args;
use crate::{config, setup};

pub async fn run(args: Args, settings_path: Option<&Path>) -> Result<ExitCode> {
    let path = settings_path.map_or_else(config::default_path, Path::to_owned);
    let outcome = if args.undo {
        setup::unless_interrupted(setup::undo(&args, &path)).await??
    } else {
        setup::unless_interrupted(setup::connect(&args, &path)).await??
    };

    let done: String =
        outcome.done.iter().map(|(what, how)| format!("{what:<9} {how}\n")).collect();
    let step =
        |(number, step): (u8, &String)| format!("\n{number}. {}\n", step.replace('\n', "\n   "));
    let to_do: String = (1..).zip(&outcome.to_do).map(step).collect();
    let note = outcome.note.map(|note| format!("\n{note}\n")).unwrap_or_default();
    super::print(&format!("{done}{note}\nLeft for you:\n{to_do}"))?;
    Ok(ExitCode::SUCCESS)
}
