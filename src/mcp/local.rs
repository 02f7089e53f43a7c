//! Over standard input and output, for the checkouts of whoever starts it.

use std::sync::Arc;

use anyhow::{Context, Result};
use rmcp::ServiceExt;
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::Mutex;

use super::call::{Call, Pull};
use super::tools::Tools;
use super::{Workspace, posted};
use crate::config::Config;
use crate::forge::Client;
use crate::graph::Source;

pub struct Local {
    config: Arc<Config>,
    workspace: Arc<Mutex<Workspace>>,
}

/// Until the client hangs up.
pub async fn serve(config: Config, sources: Vec<Source>) -> Result<()> {
    let config = Arc::new(config);
    let workspace = Arc::new(Mutex::new(Workspace::new(config.clone(), sources)));
    let server =
        Tools::Local(Arc::new(Local { config, workspace })).serve(rmcp::transport::stdio()).await;
    server
        .context("no MCP client began a session; start this command from an editor's MCP settings")?
        .waiting()
        .await?;
    Ok(())
}

impl Local {
    pub(super) async fn run(&self, call: Call) -> Result<Value> {
        self.with_workspace(|workspace| Handle::current().block_on(workspace.run(call))).await
    }

    pub(super) async fn posted(&self, pull: Pull) -> Result<Value> {
        let bot = Client::from_config(self.config.required_forge()?)?;
        let deny = self.with_workspace(Workspace::deny).await?;
        posted::reviews(&bot, &bot.me().await?, &pull, &deny).await
    }

    /// On a thread of its own, so that the session stays alive while a repository is indexed.
    async fn with_workspace<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Workspace) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut workspace = self.workspace.clone().lock_owned().await;
        tokio::task::spawn_blocking(move || work(&mut workspace)).await?
    }
}
