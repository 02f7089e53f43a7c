//! The long-running service. `docs/service.md` describes it.
//!
//! Its parts talk through the store alone, so any of them can stop at any moment:
//! `routes` and `catch_up` note which pull requests need a look, `looks` takes each through its
//! stages, `reading` has the model read one at a time, and `statuses` tells the forge.

mod access;
mod catch_up;
mod chat;
mod failure;
mod folders;
pub mod index;
mod indexing;
mod job;
mod logic;
mod looks;
mod metrics;
mod profile;
mod publish;
mod queue;
mod reading;
mod routes;
mod statuses;
mod step;
mod tidy;
mod trace;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result};
pub use folders::Folders;
pub use job::work;
pub use routes::Health;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Mutex, Notify, watch};
pub use trace::trace;
use tracing::{info, warn};

use self::failure::Failure;
use self::metrics::Metrics;
use self::queue::ModelCondition;
use crate::config::policy::Policy;
use crate::config::{Config, ForgeConfig};
use crate::forge::{self, Client, User};
use crate::report::Wording;
use crate::store::Store;

/// Between tries, for what must work before anything else can.
const PAUSE: Duration = Duration::from_secs(2);

struct Service {
    config: Config,
    forge_config: ForgeConfig,
    forge: Client,
    /// Known once the forge has answered.
    bot: OnceLock<User>,
    store: Store,
    model: watch::Sender<ModelCondition>,
    /// Brings the next catch-up forward.
    hurry: Notify,
    /// Repositories whose default branch has moved since it was indexed.
    pushed: watch::Sender<BTreeSet<i64>>,
    /// Whoever holds a repository's lock may fetch into its mirror.
    mirrors: Mutex<HashMap<i64, Arc<Mutex<()>>>>,
    next_reader: reading::NextReader,
    metrics: Metrics,
    program: PathBuf,
}

/// Runs until it is told to stop. Whatever is under way then is taken up at the next start.
pub async fn serve(config: Config) -> Result<()> {
    let forge_config = config.required_forge()?.clone();
    let (forge, secret) = (Client::from_config(&forge_config)?, forge_config.webhook_secret()?);
    wording(&config, None)?;
    let _lock = Folders::of(&config).claim()?;
    let address = config.server.listen;
    let listener = TcpListener::bind(address).await.with_context(|| {
        format!("cannot listen on {address}; free that port, or change `listen` under [server]")
    })?;
    let mcp = crate::mcp::router(Arc::new(config.clone()))?;
    let service = Arc::new(Service {
        store: Store::open(&config.server.data_dir)?,
        model: watch::Sender::new(ModelCondition::at_start(&config.model)),
        program: std::env::current_exe().context("cannot find this program's own file")?,
        bot: OnceLock::new(),
        hurry: Notify::new(),
        pushed: watch::Sender::default(),
        mirrors: Mutex::default(),
        next_reader: reading::NextReader::default(),
        metrics: Metrics::new(),
        config,
        forge_config,
        forge,
    });
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    tokio::select! {
        served = axum::serve(listener, routes::router(service.clone(), secret).merge(mcp)) => served?,
        worked = work_for_ever(&service) => worked?,
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    info!("stopping");
    profile::say_stopped(&service).await;
    Ok(())
}

async fn work_for_ever(service: &Arc<Service>) -> Result<()> {
    let bot = sign_in(&service.forge).await?;
    info!(bot = bot.login, listen = %service.config.server.listen, "ready");
    let bot = service.bot.get_or_init(|| bot);
    tokio::join!(
        keep_up("looking at pull requests", || looks::run(service, bot)),
        keep_up("the model's queue", || reading::run(service, bot)),
        keep_up("showing the queue", || queue::announce(service)),
        keep_up("sending statuses", || statuses::run(service)),
        keep_up("tidying up", || tidy::run(service)),
        keep_up("answering questions", || chat::questions::run(service)),
        catch_up::run(service, bot),
        indexing::run(service, bot),
        profile::run(service),
    );
    Ok(())
}

/// A forge that is still starting is waited for; settings that cannot work are refused.
async fn sign_in(forge: &Client) -> Result<User> {
    let mut has_warned = false;
    loop {
        match forge.me().await {
            Err(error @ (forge::Error::Unreachable { .. } | forge::Error::Failed { .. })) => {
                if !std::mem::replace(&mut has_warned, true) {
                    warn!("waiting for the forge: {error}");
                }
                tokio::time::sleep(PAUSE).await;
            }
            answer => return Ok(answer?),
        }
    }
}

/// A part ends only when the database fails, as on a full disk. It is started again until that works.
async fn keep_up<F: Future<Output = crate::store::Result<()>>>(name: &str, part: impl Fn() -> F) {
    let (mut pause, mut last) = (PAUSE, tokio::time::Instant::now());
    while let Err(error) = part().await {
        warn!("{name} has to pause: {}", Failure::from(error));
        pause = if last.elapsed() > 2 * pause { PAUSE } else { (2 * pause).min(32 * PAUSE) };
        last = tokio::time::Instant::now();
        tokio::time::sleep(pause).await;
    }
}

/// In the operator's language unless another is named.
fn wording(config: &Config, language: Option<&str>) -> Result<Wording> {
    let operators = Policy::of_operator(&config.policy).language;
    Wording::new(language.unwrap_or(&operators), config.wording.dir.as_deref())
}

/// The operator's wording was sound at the start. A later slip in it must not cost a review.
fn wording_or_english(config: &Config, language: Option<&str>) -> Wording {
    wording(config, language).unwrap_or_else(|error| {
        warn!("using the built-in English: {error:#}");
        Wording::english()
    })
}

impl Service {
    /// Until the store changes, or something in it that was put off is due.
    async fn wait_for_work(&self, changes: &mut watch::Receiver<()>) -> crate::store::Result<()> {
        let longest = self.store.time_to_next_retry()?.unwrap_or(Duration::MAX);
        // Something may have become due just before the question was asked.
        let _ = tokio::time::timeout(longest.min(PAUSE * 5), changes.changed()).await;
        Ok(())
    }
}
