//! Over HTTP. The forge decides, for every call, whose code the caller's token may read.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use axum::http::request::Parts;
use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::Method;
use rmcp::model::Extensions;
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::sync::{OnceCell, Semaphore};

use super::call::{Call, Pull};
use super::{Workspace, no_such_repository, posted};
use crate::config::Config;
use crate::config::policy::Access;
use crate::forge::{self, Client, RepoName, Repository, User};
use crate::git::Repo;
use crate::graph::Source;
use crate::service::{Folders, index};

/// Calls at work at once. Reviews need the other cores.
const WORKERS: usize = 2;
/// Of those, how many may wait for the model.
const MODEL_WORKERS: usize = 1;
const FORGE_CALLS: usize = 8;
const LONGEST_CALL: Duration = Duration::from_secs(600);

pub struct Hosted {
    config: Arc<Config>,
    program: std::path::PathBuf,
    forge: Client,
    bot: OnceCell<User>,
    workers: Semaphore,
    model_workers: Semaphore,
}

/// Such an answer must look like "not found", and anything else like no answer about one repository.
fn unless_refused<T>(answer: forge::Result<Option<T>>) -> Result<Option<T>> {
    match answer {
        Err(
            forge::Error::Forbidden { .. }
            | forge::Error::NotFound { .. }
            | forge::Error::Moved { .. },
        ) => Ok(None),
        answer => answer.map_err(|error| {
            tracing::warn!("cannot check a caller's access: {error}");
            anyhow!("the forge did not say what you may read; try again")
        }),
    }
}

fn caller(request: &Extensions) -> Result<&Client> {
    request
        .get::<Parts>()
        .and_then(|parts| parts.extensions.get())
        .context("the request has no token")
}

impl Hosted {
    pub(super) fn new(config: Arc<Config>) -> Result<Self> {
        Ok(Self {
            forge: Client::from_config(config.required_forge()?)?,
            program: std::env::current_exe().context("cannot find this program's own file")?,
            bot: OnceCell::new(),
            workers: Semaphore::new(WORKERS),
            model_workers: Semaphore::new(MODEL_WORKERS),
            config,
        })
    }

    async fn bot(&self) -> Result<&User> {
        self.bot
            .get_or_try_init(|| self.forge.me())
            .await
            .ok()
            .context("the forge does not answer the bot; try again")
    }

    pub(super) async fn run(&self, call: Call, request: &Extensions) -> Result<Value> {
        let caller = caller(request)?;
        let sources = match call.repository().filter(|_| !matches!(call, Call::Review(_))) {
            Some(name) => vec![self.named(caller, name).await?],
            None => self.readable(caller).await?,
        };
        let uses_model = matches!(&call, Call::Ask(it) if it.use_model)
            || matches!(&call, Call::Review(it) if it.use_model);
        let work = async {
            let _model_turn = self.model_workers.acquire_many(uses_model.into()).await?;
            let _turn = self.workers.acquire().await?;
            self.in_child(&sources, &call).await
        };
        tokio::time::timeout(LONGEST_CALL, work)
            .await
            .ok()
            .context("the call took more than ten minutes; ask about less")?
    }

    pub(super) async fn posted(&self, pull: Pull, request: &Extensions) -> Result<Value> {
        let caller = caller(request)?;
        let (source, config) = (self.named(caller, &pull.repository).await?, self.config.clone());
        let access =
            move || Access::load(&Repo::open(&source.dir)?, index::DEFAULT_BRANCH, &config.policy);
        let access = tokio::task::spawn_blocking(access)
            .await?
            .ok()
            .context("its policy cannot be read yet; try again")?;
        posted::reviews(caller, self.bot().await?, &pull, &access.deny).await
    }

    async fn named(&self, caller: &Client, name: &str) -> Result<Source> {
        let name = RepoName::try_from(name.to_owned()).map_err(|_| no_such_repository())?;
        let repository = unless_refused(caller.repository_named(&name).await)?;
        self.admitted(caller, repository).await?.ok_or_else(no_such_repository)
    }

    async fn readable(&self, caller: &Client) -> Result<Vec<Source>> {
        let ids: Vec<_> = Folders::of(&self.config).repository_ids().collect();
        let admitted = |id| async move {
            self.admitted(caller, unless_refused(caller.repository(id).await)?).await
        };
        let sources: Vec<_> =
            stream::iter(ids).map(admitted).buffer_unordered(FORGE_CALLS).try_collect().await?;
        let mut sources: Vec<_> = sources.into_iter().flatten().collect();
        sources.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(sources)
    }

    /// Seeing a repository is not reading its code: a team may have its issues alone.
    async fn admitted(
        &self,
        caller: &Client,
        repository: Option<Repository>,
    ) -> Result<Option<Source>> {
        let Some(repository) = repository.filter(|it| index::is_fetched(&self.config, it.id))
        else {
            return Ok(None);
        };
        let name = &repository.name;
        let reads_code = unless_refused(
            caller.repo_api(Method::GET, name, &["languages"]).send().await.map(Some),
        )?
        .is_some();
        let is_allowed = reads_code
            && !repository.archived
            && self.config.required_forge()?.allows_owner(&name.owner);
        let is_on = is_allowed
            && unless_refused(
                self.forge.is_collaborator(name, &self.bot().await?.login).await.map(Some),
            )? == Some(true);
        Ok(is_on.then(|| index::source(&self.config, &repository)))
    }

    /// The service itself parses no code, and a child that is dropped is killed.
    async fn in_child(&self, sources: &[Source], call: &Call) -> Result<Value> {
        let mut command = tokio::process::Command::new(&self.program);
        command
            .args(["mcp", "--one-call"])
            .envs(self.config.path.iter().map(|path| ("PROOFMARK_CONFIG", path)));
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        child
            .stdin
            .take()
            .context("the child has no input")?
            .write_all(&serde_json::to_vec(&(sources, call))?)
            .await?;
        let output = child.wait_with_output().await?;
        let answer: Result<Value, String> = serde_json::from_slice(&output.stdout)
            .with_context(|| format!("the call's process ended with {}", output.status))?;
        let data_dir = self.config.server.data_dir.display().to_string();
        answer.map_err(|cause| anyhow!("{}", cause.replace(&data_dir, "")))
    }
}

/// The child's end: one call on standard input, and its answer as the result.
pub async fn answer_one_call(config: Config) -> Result<String> {
    let (sources, call) =
        serde_json::from_reader(std::io::stdin()).context("only the service passes this flag")?;
    let answer = Workspace::new(Arc::new(config), sources).run(call).await;
    Ok(serde_json::to_string(&answer.map_err(|error| format!("{error:#}")))?)
}
