//! The steps of `proofmark setup`, each safe to repeat.

use std::path::Path;

use anyhow::Result;

use super::authority::Authority;
use super::forge_program::ForgeProgram;
use super::settings_file::{SettingsFile, create_data_dir};
use super::switch::{Place, Switch};
use super::webhook::{self, Hooks};
use super::{Options, Outcome, advice, bot};
use crate::config;

pub async fn connect(options: &Options, settings_path: &Path) -> Result<Outcome> {
    let program = ForgeProgram::of(options)?;
    let mut settings = SettingsFile::open(settings_path)?;
    settings.apply(options, program.as_ref().and_then(|program| program.ini.local_url()))?;
    let config = settings.config()?;
    let forge = config.required_forge()?;
    let (address, secret) = (webhook::address(&config)?, forge.webhook_secret()?);

    let authority = Authority::obtain(forge, program.as_ref(), options).await?;
    let hooks = Hooks::list(&authority, forge).await?;
    create_data_dir(&config.server.data_dir)?;

    let bot = bot::provide(&authority, forge, &hooks, options).await?;
    if let Some(token) = &bot.new_token {
        settings.set_token(token);
    }
    // The forge shows a token only once, so it is saved before anything else can fail.
    let settings_path = settings.path.clone();
    settings.save()?;
    hooks.replace(&authority.client, &bot.login, &address, &secret).await?;

    let mut to_do = Vec::new();
    to_do.extend(advice::allow_webhook(&address, program.as_ref()));
    to_do.extend(advice::reach_service(&config, &address, program.is_some()));
    let place = Place::find(options, program.as_ref(), &settings_path)?;
    Switch::new(&bot.login, &config)?.install(&place.folder)?;
    to_do.extend(place.put_in_effect(advice::copy_switch(&place.folder)));
    if config.model.enabled
        && let Err(error) = crate::model::check(&config.model).await
        && !matches!(error, crate::model::Unavailable::Missing { .. })
    {
        to_do.push(format!("Provide the model: {error}"));
    }
    let flag = if config::default_path() == settings_path {
        String::new()
    } else {
        format!(" --config {}", settings_path.display())
    };
    to_do.push(format!(
        "Start the service, or restart it:  proofmark serve{flag}\n\
         Then check everything:             proofmark doctor{flag}"
    ));
    to_do.push("Turn on \"AI review\" in a repository's Settings.".to_owned());

    let reach = match &forge.webhook_organisations[..] {
        [] => "the whole site".to_owned(),
        names => names.join(", "),
    };
    let done = vec![
        ("Forge", forge.url.to_string()),
        ("Bot", format!("{}, {}", bot.login, bot.outcome)),
        ("Webhook", format!("{address}, for {reach}")),
        ("Switch", place.folder.display().to_string()),
        ("Settings", settings_path.display().to_string()),
        ("Data", config.server.data_dir.display().to_string()),
    ];
    Ok(Outcome { done, note: Some(advice::model_choice(&config.model)), to_do })
}
