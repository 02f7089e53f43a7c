//! The reviews that the bot has posted on a pull request.

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};

use super::call::Pull;
use crate::config::policy::Globs;
use crate::forge::{Client, RepoName, ReviewState, User};

/// `reader` is whoever asks: the forge shows them what they may see.
pub async fn reviews(reader: &Client, bot: &User, pull: &Pull, deny: &Globs) -> Result<Value> {
    let name = RepoName::try_from(pull.repository.clone()).map_err(|remedy| anyhow!(remedy))?;
    let head =
        reader.pull(&name, pull.number).await?.context("there is no such pull request")?.head.sha;
    let mut reviews = Vec::new();
    for review in reader
        .reviews_by(bot, &name, pull.number)
        .await?
        .iter()
        .filter(|it| it.state == ReviewState::Comment)
    {
        let comments = reader.comments_by(bot, &name, pull.number, review.id).await?;
        let comments = comments.iter().filter(|it| !deny.matches(&it.path)).map(|it| {
            json!({ "path": it.path, "line": it.position.max(it.original_position),  "body": visible(&it.body, deny), "is_resolved": it.resolver.is_some() })
        });
        reviews.push(json!({ "url": review.html_url, "summary": visible(&review.body, deny), "comments": comments.collect::<Value>() }));
    }
    Ok(json!({ "head": head, "reviews": reviews }))
}

/// Without hidden marks, and without the rows and paragraphs that name a denied path.
fn visible(markdown: &str, deny: &Globs) -> String {
    let names_denied = |text: &str| {
        text.split('`')
            .skip(1)
            .step_by(2)
            .any(|code| deny.matches(code.trim().split(':').next().unwrap_or_default()))
    };
    // A finding that is listed in a summary quotes code in the lines after the one that names its file.
    let mut is_hidden = false;
    let is_shown = |line: &&str| {
        is_hidden = names_denied(line) || is_hidden && !line.starts_with(['|', '*', '#', '<']);
        !is_hidden && !line.starts_with("<!--")
    };
    markdown.lines().filter(is_shown).collect::<Vec<_>>().join("\n").trim_end().to_owned()
}
