//! Asking a model about a change.

mod reading;
pub mod server;

use std::path::Path;
use std::time::{Duration, Instant};

pub use reading::{FileReading, Input, OnProgress, Progress, Reading};
use server::Server;
pub use server::{Refusal, Unavailable, pull};

use crate::config::ModelConfig;

pub struct Reader {
    server: Server,
}

impl Reader {
    pub async fn connect(config: &ModelConfig, _cache_dir: &Path) -> Result<Self, Unavailable> {
        Ok(Self { server: Server::connect(config).await? })
    }

    pub fn with_calibration_dir(self, _dir: &Path) -> Self {
        self
    }

    pub fn name(&self) -> &str {
        &self.server.model.name
    }

    pub async fn read(&self, inputs: &[Input<'_>], _progress: OnProgress<'_>) -> Reading {
        let unread = |input| FileReading { pieces: piece_count(input), ..FileReading::default() };
        Reading { files: inputs.iter().map(unread).collect(), ..Reading::default() }
    }

    pub async fn calibrate(&self, _progress: OnProgress<'_>) -> anyhow::Result<()> {
        anyhow::bail!("calibration is not built yet")
    }
}

pub fn piece_count(input: &Input<'_>) -> usize {
    input.file.changed_lines(crate::finding::Side::New).count().div_ceil(80)
}

pub async fn check(config: &ModelConfig) -> Result<(), Unavailable> {
    Server::connect(config).await.map(drop)
}

pub async fn probe(config: &ModelConfig) -> anyhow::Result<Duration> {
    let start = Instant::now();
    check(config).await?;
    Ok(start.elapsed())
}
