use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;

use serde::Deserialize;

/// `[server]`
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerConfig {
    pub listen: SocketAddr,
    pub data_dir: PathBuf,
    /// How often the forge is asked for what no webhook announced.
    pub catch_up_seconds: NonZeroU32,
    /// Failures after which a job ends with an error status. An outage of the forge is not one.
    pub attempts: NonZeroU32,
    /// How long reviews wait for an unreachable model before they go out without it.
    pub model_deadline_seconds: u32,
    /// An author's jobs that may wait for the model; further ones get the checks alone.
    pub jobs_per_author: usize,
    /// The bot may open pull requests with fixes, where a repository's policy allows that too.
    pub bot_branches: bool,
    /// Commands and questions in an hour.
    pub commands_per_person: u32,
    pub commands_per_pull: u32,
    /// For the mirrors and caches of all repositories together.
    pub max_cache_mb: u64,
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            listen: ([127, 0, 0, 1], 7878).into(),
            data_dir: "/var/lib/proofmark".into(),
            catch_up_seconds: const { NonZeroU32::new(60).expect("not zero") },
            attempts: const { NonZeroU32::new(8).expect("not zero") },
            model_deadline_seconds: 600,
            jobs_per_author: 200,
            bot_branches: false,
            commands_per_person: 20,
            commands_per_pull: 40,
            max_cache_mb: 10_240,
        }
    }
}
