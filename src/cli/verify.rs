use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::audit::pack::{self, MANIFEST};
use crate::report::one_line;

#[derive(clap::Args)]
pub struct Args {
    /// The folder that `audit` wrote
    dir: PathBuf,
    /// The digest that `audit` printed; without it, a pack with a rewritten manifest passes
    #[arg(long, value_name = "SHA256")]
    digest: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let expected =
        args.digest.map(|digest| digest.trim().trim_start_matches("sha256:").to_lowercase());
    let is_digest = |text: &String| text.len() == 64 && hex::decode(text).is_ok();
    ensure!(
        expected.iter().all(is_digest),
        "--digest is not a SHA-256 digest; pass the 64 digits that `audit` printed"
    );
    let verdict = pack::verify(&args.dir)?;
    let digest = verdict.digest.unwrap_or_default();
    let mut faults: Vec<_> =
        verdict.faults.iter().map(|fault| one_line(&fault.to_string())).collect();
    if !digest.is_empty() && expected.as_ref().is_some_and(|expected| *expected != digest) {
        faults.push(format!("changed: {MANIFEST}, whose digest is now {digest}"));
    }
    let files = verdict.files;
    super::print(&match expected {
        _ if !faults.is_empty() => {
            format!("{}\nThe pack is not as it was written.\n", faults.join("\n"))
        }
        Some(_) => {
            format!("All {files} files match {MANIFEST}, and it has the digest that you gave.\n")
        }
        None => format!(
            "All {files} files match {MANIFEST}. Compare its digest with the one that was kept: {digest}\n"
        ),
    })?;
    Ok(ExitCode::from(u8::from(!faults.is_empty())))
}
