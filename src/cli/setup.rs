//! `proofmark setup`

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

pub use crate::setup::Options as Args;
use crate::{config, setup};

pub async fn run(args: Args, settings_path: Option<&Path>) -> Result<ExitCode> {
    let path = settings_path.map_or_else(config::default_path, Path::to_owned);
    let outcome = setup::unless_interrupted(setup::connect(&args, &path)).await??;

    let done: String =
        outcome.done.iter().map(|(what, how)| format!("{what:<9} {how}\n")).collect();
    let step =
        |(number, step): (u8, &String)| format!("\n{number}. {}\n", step.replace('\n', "\n   "));
    let to_do: String = (1..).zip(&outcome.to_do).map(step).collect();
    super::print(&format!("{done}\n{}\n\nLeft for you:\n{to_do}", outcome.model_choice))?;
    Ok(ExitCode::SUCCESS)
}
