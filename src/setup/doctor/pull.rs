//! Why one pull request was or was not reviewed.

use anyhow::Result;

use super::delivery::health;
use crate::config::Config;
use crate::forge::{Client, PullState, RepoName};
use crate::report::Wording;
use crate::service;
use crate::setup::bot;

/// What is in the way now, if anything, and what the service has on record: a sentence each.
pub async fn explain_pull(config: &Config, name: &RepoName, number: i64) -> Result<Vec<String>> {
    let forge = config.required_forge()?;
    let client = Client::from_config(forge)?;
    let bot = bot::sign_in(&client).await?.login;
    let turn_on = "A repository admin turns on \"AI review\" in its Settings";
    let Some(repo) = client.repository_named(name).await? else {
        return Ok(vec![format!(
            "Not reviewed: {name} does not exist, or it is private and its switch is off. {turn_on}."
        )]);
    };
    let Some(pull) = client.pull(&repo.name, number).await? else {
        return Ok(vec![format!("Not reviewed: {name} has no pull request {number}.")]);
    };

    let owner = &repo.name.owner;
    let request = format!("request a review from {bot}");
    let obstacle = if !forge.allows_owner(owner) {
        Some(format!(
            "{owner} is not among the `owners` under [forge]. Add it, and restart the service."
        ))
    } else if !client.is_collaborator(&repo.name, &bot).await? {
        Some(format!("the switch is off. {turn_on}; then {request}."))
    } else if repo.archived {
        Some("the repository is archived.".to_owned())
    } else {
        None
    };

    let never_ran = config.server.data_dir.read_dir().is_ok_and(|mut files| files.next().is_none());
    let record = if never_ran { None } else { service::trace(config, repo.id, number)? };
    let mut sentences = Vec::new();
    match (record, obstacle) {
        (Some(record), obstacle) => {
            sentences.push(Wording::english().plain(&record));
            sentences.extend(obstacle.map(|why| format!("No further review will come: {why}")));
        }
        (None, Some(why)) => sentences.push(format!("Not reviewed: {why}")),
        (None, None) if pull.state == PullState::Closed => {
            sentences.push("Not reviewed: it was closed before the service saw it.".to_owned());
        }
        (None, None) if pull.draft => {
            sentences.push(format!("Not reviewed: it is a draft. Mark it as ready, or {request}."));
        }
        (None, None) => sentences.push(format!(
            "Not reviewed: the service has not heard of it. If it was opened before the switch was \
             turned on, {request}; if not, run `proofmark doctor`."
        )),
    }
    sentences
        .extend(health(config).await.err().map(|error| format!("The service is down: {error}.")));
    Ok(sentences)
}
