//! Whether the forge's events reach the service, and the service can fetch what they announce.
//! The bot may not look at webhooks, so it opens a pull request in a scratch repository and watches.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};

use super::Verdict;
use crate::config::{Config, ForgeConfig};
use crate::forge::{Client, Credentials, RepoName};
use crate::git::Mirror;
use crate::service::Health;
use crate::setup::app_ini::reachable;
use crate::setup::authority::{ADMIN_TOKEN, client_for, secret_from_environment};
use crate::setup::{advice, random_hex, unless_interrupted, webhook};

pub async fn health(config: &Config) -> Result<Health> {
    let listen = config.server.listen;
    let http = reqwest::Client::builder().no_proxy().timeout(Duration::from_secs(10)).build()?;
    let response = http.get(format!("http://{}/healthz", reachable(listen))).send().await;
    let response =
        response.map_err(|_| anyhow!("nothing answers at {listen}; start `proofmark serve`"))?;
    response.json().await.map_err(|_| {
        anyhow!("what answers at {listen} is not this Proofmark; restart it, or change `listen`")
    })
}

/// The verdicts on Git and on the webhook.
pub async fn probe(
    config: &Config,
    bot: &Client,
    is_running: bool,
    patience: Duration,
) -> Result<(Verdict, Verdict)> {
    let forge = config.required_forge()?;
    let own = in_scratch_repository(bot, None, async |repo| {
        let git = fetch(forge, bot, repo).into();
        let can_test = is_running && forge.webhook_organisations.is_empty();
        (git, if can_test { Some(deliver(config, bot, repo, patience).await.into()) } else { None })
    });
    let (git, webhook) = match own.await? {
        Ok(verdicts) => verdicts,
        // A site may forbid new repositories.
        Err(_) => (fetch_any(forge, bot).await.into(), None),
    };
    let webhook = match webhook {
        Some(verdict) => verdict,
        None if !is_running => Verdict::untested("the service"),
        None => deliver_as_owner(config, patience).await?,
    };
    Ok((git, webhook))
}

/// The outer error is an interruption; the inner one, that there can be no such repository.
async fn in_scratch_repository<T>(
    client: &Client,
    organisation: Option<&str>,
    work: impl AsyncFnOnce(&RepoName) -> T,
) -> Result<Result<T>> {
    let name = format!("proofmark-doctor-{}", random_hex(4)?);
    let repo = match client.create_scratch_repository(organisation, &name).await {
        Ok(repo) => repo.name,
        Err(error) => return Ok(Err(error.into())),
    };
    let result = unless_interrupted(work(&repo)).await;
    if let Err(error) = client.delete_repository(&repo).await {
        eprintln!("proofmark: delete the scratch repository {repo} yourself: {error}");
    }
    result.map(Ok)
}

/// An organisation's webhook says nothing of the bot's own repositories.
async fn deliver_as_owner(config: &Config, patience: Duration) -> Result<Verdict> {
    let forge = config.required_forge()?;
    let Some(token) = secret_from_environment(ADMIN_TOKEN) else {
        return Ok(past_deliveries(config).await.into());
    };
    let owner = client_for(forge, Credentials::Token(token))?;
    let mut places: Vec<_> = forge.webhook_organisations.iter().map(|name| Some(&**name)).collect();
    if places.is_empty() {
        places.push(None);
    }
    let mut verdict = Verdict::untested("a repository");
    for place in places {
        let work = async |repo: &RepoName| deliver(config, &owner, repo, patience).await;
        match in_scratch_repository(&owner, place, work).await?.flatten() {
            Ok(fine) => verdict = fine,
            Err(error) => {
                return Ok(
                    Err(error.context(format!("in {}", place.unwrap_or("your account")))).into()
                );
            }
        }
    }
    Ok(verdict)
}

async fn past_deliveries(config: &Config) -> Result<Verdict> {
    let health = health(config).await?;
    if health.deliveries == 0 && health.bad_signatures > 0 {
        bail!(WRONG_SECRET);
    }
    let how_to_test = format!(
        "to test one now, set {ADMIN_TOKEN} to an owner's token with the scopes write:organization, \
         write:repository and write:user"
    );
    Ok(match health.last_delivery.filter(|_| health.pull_request_deliveries > 0) {
        Some(last) => Verdict::fine(format!("a delivery last arrived at {last:.0}; {how_to_test}")),
        None => Verdict::warning(format!(
            "no pull request was announced since the service started, and the bot cannot cause \
             one; {how_to_test}"
        )),
    })
}

const WRONG_SECRET: &str = "deliveries arrive with a wrong signature: the webhook's secret is not \
                            the service's; run `proofmark setup` again, and restart the service";

async fn deliver(
    config: &Config,
    client: &Client,
    repo: &RepoName,
    patience: Duration,
) -> Result<Verdict> {
    let address = webhook::address(config)?;
    let before = health(config).await?;
    client.open_scratch_pull(repo).await.context("cannot open a test pull request")?;
    let start = Instant::now();
    let after = loop {
        let now = health(config).await?;
        if now.pull_request_deliveries > before.pull_request_deliveries {
            return Ok(Verdict::fine(format!("a test pull request was announced at {address}")));
        }
        if start.elapsed() >= patience {
            break now;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    };
    if after.bad_signatures > before.bad_signatures {
        bail!(WRONG_SECRET);
    }
    if after.deliveries > before.deliveries {
        bail!("deliveries arrive, but none about pull requests; run `proofmark setup` again");
    }
    bail!(
        "no delivery arrived in {} s; check that the forge's ALLOWED_HOST_LIST has `{}` and that the \
         forge can reach {address}. If the webhook is gone or inactive, run `proofmark setup` again",
        patience.as_secs(),
        advice::host_entry(&address)
    )
}

async fn fetch_any(forge: &ForgeConfig, bot: &Client) -> Result<Verdict> {
    match bot.my_repositories().await?.iter().find(|repo| !repo.empty) {
        Some(repo) => fetch(forge, bot, &repo.name),
        None => Ok(Verdict::untested("a repository with the switch on")),
    }
}

/// As the service does, but for refs that do not exist, so that no history is downloaded.
fn fetch(forge: &ForgeConfig, bot: &Client, repo: &RepoName) -> Result<Verdict> {
    let folder = tempfile::tempdir()?;
    let remote = forge.remote(bot.clone_url(repo))?;
    let refspec = "refs/proofmark-doctor/*:refs/proofmark-doctor/*".to_owned();
    Mirror::open(folder.path())?.fetch(&remote, &[refspec]).map_err(|error| {
        anyhow!(
            "{error:#}; the forge must offer Git over HTTP (DISABLE_HTTP_GIT = false in app.ini)"
        )
    })?;
    Ok(Verdict::fine("the bot can fetch over HTTP"))
}
