//! `proofmark setup --undo`: takes back what setup made. It deletes no data.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::authority::Authority;
use super::bot::{DEFAULT_LOGIN, refuse_people};
use super::forge_program::ForgeProgram;
use super::settings_file::SettingsFile;
use super::switch::Place;
use super::webhook::Hooks;
use super::{Beacon, Options, Outcome, advice};
use crate::forge::Client;

pub async fn undo(options: &Options, settings_path: &Path) -> Result<Outcome> {
    let program = ForgeProgram::of(options)?;
    let mut settings = SettingsFile::open(settings_path)?;
    settings.apply(options, program.as_ref().and_then(|program| program.ini.local_url()))?;
    let config = settings.config()?;
    let forge = config.required_forge()?;
    let authority = Authority::obtain(forge, program.as_ref(), options).await?;
    ensure!(
        !options.delete_bot || authority.account.is_admin,
        "only a site admin can delete an account; leave out --delete-bot"
    );
    let hooks = Hooks::list(&authority, forge).await?;

    let stored_login = async || Some(Client::from_config(forge).ok()?.me().await.ok()?.login);
    let token_owner = stored_login().await;
    let login = token_owner.as_deref().or(options.bot.as_deref()).unwrap_or(DEFAULT_LOGIN);
    ensure!(
        token_owner.is_some() || hooks.were_made_for(login) || options.adopt_bot,
        "there is neither a token nor a webhook of {login} to take back; name the bot with --bot, \
         and add --adopt-bot if only its account is left"
    );

    let mut to_do = vec!["Stop the service.".to_owned()];
    let bot_outcome = match authority.client.user_named(login).await? {
        None => "is gone already",
        Some(account) if options.delete_bot => {
            refuse_people(&account, &authority)?;
            authority.client.delete_user(login).await.context("cannot delete the bot's account")?;
            "is deleted"
        }
        Some(_) => {
            if token_owner.is_some() {
                Client::from_config(forge)?.set_description(&Beacon::stopped().to_string()).await?;
            }
            let revoked = authority.revoke_tokens(login, None).await;
            if revoked.is_err() || stored_login().await.is_some() {
                to_do.push(format!(
                    "Delete the token of {login} under its Settings > Applications."
                ));
            }
            "stays, so that its reviews keep their author, and is still a collaborator where it was"
        }
    };
    let removed = hooks.remove(&authority.client, login).await?;

    let place = Place::find(options, program.as_ref(), &settings.path)?;
    place.clear()?;
    to_do.extend(place.put_in_effect(advice::remove_switch()));
    to_do.push("Take Proofmark's address out of the forge's ALLOWED_HOST_LIST.".to_owned());
    to_do.push(format!(
        "Delete {}, which holds copies of the reviewed repositories.",
        config.server.data_dir.display()
    ));

    let done = vec![
        ("Bot", format!("{login} {bot_outcome}")),
        ("Webhook", format!("{removed} removed")),
        ("Switch", format!("removed from {}", place.folder.display())),
        ("Settings", format!("[forge] removed from {}", settings.path.display())),
    ];
    settings.remove_forge();
    settings.save()?;
    Ok(Outcome { done, note: None, to_do })
}
