//! The steps of `proofmark setup`, each safe to repeat.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::authority::Authority;
use super::forge_program::ForgeProgram;
use super::settings_file::{SettingsFile, create_data_dir};
use super::switch::Switch;
use super::webhook::{self, Hooks};
use super::{Options, advice, bot};
use crate::config;

/// What setup did, and what it leaves to the admin.
pub struct Outcome {
    pub done: Vec<(&'static str, String)>,
    pub model_choice: String,
    pub to_do: Vec<String>,
}

pub async fn connect(options: &Options, settings_path: &Path) -> Result<Outcome> {
    let program = options.forge_config.as_ref().map(|ini| ForgeProgram::new(ini, options));
    let program = program.transpose()?;
    let mut settings = SettingsFile::open(settings_path)?;
    settings.apply(options, program.as_ref().and_then(|program| program.ini.local_url()))?;
    let config = settings.config()?;
    let forge = config.required_forge()?;
    let (address, secret) = (webhook::address(&config)?, forge.webhook_secret()?);

    let authority = match (&program, &options.admin) {
        (Some(program), _) => Authority::through_program(forge, program).await?,
        (None, Some(admin)) => Authority::by_password(forge, admin).await?,
        (None, None) => Authority::by_token(forge).await?,
    };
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
    let (switch_folder, switch_step) = install_switch(
        &Switch::new(&bot.login, &config)?,
        options,
        program.as_ref(),
        &settings_path,
    )?;
    to_do.extend(switch_step);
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
        ("Switch", switch_folder.display().to_string()),
        ("Settings", settings_path.display().to_string()),
        ("Data", config.server.data_dir.display().to_string()),
    ];
    Ok(Outcome { done, model_choice: advice::model_choice(&config.model), to_do })
}

/// Gives the folder, and the step that is left if the forge does not show the switch yet.
fn install_switch(
    switch: &Switch,
    options: &Options,
    program: Option<&ForgeProgram>,
    settings_path: &Path,
) -> Result<(PathBuf, Option<String>)> {
    let custom = program.map(ForgeProgram::custom_folder).transpose()?;
    let folder = options.switch_dir.clone().or(custom.clone());
    let folder = std::path::absolute(folder.unwrap_or(settings_path.with_file_name("switch")))?;
    switch.install(&folder)?;
    let step = match program {
        Some(program) if custom.as_ref() == Some(&folder) => program
            .reload_templates()
            .err()
            .map(|_| format!("Show the Settings switch: {}.", advice::RELOAD_TEMPLATES)),
        _ => Some(advice::copy_switch(&folder)),
    };
    Ok((folder, step))
}
