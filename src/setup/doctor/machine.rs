//! The checks that need no forge.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::HumanBytes;

use super::Verdict;
use crate::config::{Config, ModelConfig};

const TOO_LITTLE_SPACE: u64 = 100 << 20;
const LITTLE_SPACE: u64 = 1 << 30;

pub fn settings(config: &Config) -> Result<Verdict> {
    config.required_forge()?.webhook_secret()?;
    let Some(path) = &config.path else { return Ok(Verdict::fine("from PROOFMARK_ variables")) };
    let is_open = path.metadata()?.permissions().mode() & 0o006 != 0;
    let path = path.display();
    Ok(if is_open {
        Verdict::warning(format!(
            "every user of this machine can read {path}; run `chmod 600 {path}`"
        ))
    } else {
        Verdict::fine(path.to_string())
    })
}

pub fn disk(data_dir: &Path) -> Result<Verdict> {
    const REMEDY: &str = "or name another `data_dir` under [server]";
    let data_dir = std::path::absolute(data_dir)?;
    // The service makes its folder when it first starts.
    let folder = data_dir.ancestors().find(|folder| folder.exists()).unwrap_or(&data_dir);
    let cannot_write = || {
        format!("cannot write to {}; give it to the service's user, {REMEDY}", data_dir.display())
    };
    let disk = rustix::fs::statvfs(folder).with_context(cannot_write)?;
    let free = disk.f_bavail.saturating_mul(disk.f_frsize);
    let space = format!("{} free in {}", HumanBytes(free), data_dir.display());
    let low = format!("only {space}; make room, {REMEDY}");
    ensure!(free >= TOO_LITTLE_SPACE, low);
    tempfile::tempfile_in(folder).with_context(cannot_write)?;
    Ok(if free < LITTLE_SPACE { Verdict::warning(low) } else { Verdict::fine(space) })
}

pub async fn model(model: &ModelConfig) -> Result<Verdict> {
    if !model.enabled {
        return Ok(Verdict::fine(
            "switched off in the settings; reviews come from the checks alone",
        ));
    }
    let seconds = crate::model::probe(model).await?.as_secs_f32();
    Ok(Verdict::fine(format!("{} answered a question in {seconds:.1} s", model.name)))
}
