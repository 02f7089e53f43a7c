//! What setup cannot do itself, worded for the person who can.

use std::net::{IpAddr, Ipv4Addr};
use std::path::Path;

use globset::GlobBuilder;
use url::{Host, Url};

use super::forge_program::ForgeProgram;
use super::switch::FOOTER;
use crate::config::{Config, ModelConfig};

/// The entry in `ALLOWED_HOST_LIST` that lets the forge call `webhook`.
pub fn host_entry(webhook: &Url) -> String {
    match ip_of(webhook) {
        Some(ip) if ip.is_loopback() => "loopback".to_owned(),
        Some(ip) => ip.to_string(),
        None => webhook.host_str().unwrap_or_default().to_owned(),
    }
}

/// `None` when the forge's settings are known to allow the webhook.
pub fn allow_webhook(webhook: &Url, program: Option<&ForgeProgram>) -> Option<String> {
    let entry = host_entry(webhook);
    let Some(program) = program else {
        return Some(format!(
            "Let the forge call the webhook: a site admin adds `{entry}` to ALLOWED_HOST_LIST in app.ini,\n\
             after the entries that are there, and restarts the forge. If it is not set yet:\n    \
             [webhook]\n    ALLOWED_HOST_LIST = external,{entry}\n\
             In a container that is GITEA__webhook__ALLOWED_HOST_LIST (or FORGEJO__webhook__…)."
        ));
    };
    let (section, entries) = program.ini.allowed_hosts();
    (!entries.split(',').any(|entry| allows(entry.trim(), webhook))).then(|| {
        format!(
            "Let the forge call the webhook: set this in {}, and restart the forge.\n    \
             [{section}]\n    ALLOWED_HOST_LIST = {entries},{entry}",
            program.ini_path.display()
        )
    })
}

/// One entry of the list: a class of addresses, a network, or a pattern for the host's name.
fn allows(entry: &str, webhook: &Url) -> bool {
    let ip = ip_of(webhook);
    let is_private = |ip| match ip {
        IpAddr::V4(ip) => ip.is_private(),
        IpAddr::V6(ip) => ip.is_unique_local(),
    };
    match entry.to_ascii_lowercase().as_str() {
        "loopback" => ip.is_some_and(|ip| ip.is_loopback()),
        "private" => ip.is_some_and(is_private),
        "external" => ip.is_some_and(|ip| !ip.is_loopback() && !is_private(ip)),
        network if network.contains('/') => ip.and_then(|ip| in_network(ip, network)) == Some(true),
        pattern => GlobBuilder::new(pattern).build().is_ok_and(|glob| {
            glob.compile_matcher().is_match(webhook.host_str().unwrap_or_default())
        }),
    }
}

fn in_network(ip: IpAddr, network: &str) -> Option<bool> {
    let (base, length) = network.split_once('/')?;
    let same_bits = match (ip, base.parse().ok()?) {
        (IpAddr::V4(ip), IpAddr::V4(base)) => (ip.to_bits() ^ base.to_bits()).leading_zeros(),
        (IpAddr::V6(ip), IpAddr::V6(base)) => (ip.to_bits() ^ base.to_bits()).leading_zeros(),
        _ => return None,
    };
    Some(same_bits >= length.parse().ok()?)
}

fn ip_of(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(ip) => Some(ip.into()),
        Host::Ipv6(ip) => Some(ip.into()),
        Host::Domain(name) => (name == "localhost").then_some(Ipv4Addr::LOCALHOST.into()),
    }
}

/// When the two addresses do not obviously meet.
pub fn reach_service(config: &Config, webhook: &Url, forge_is_local: bool) -> Option<String> {
    let listen = config.server.listen;
    if ip_of(webhook).is_some_and(|ip| ip.is_loopback()) {
        (!forge_is_local).then(|| {
            format!(
                "If the forge runs in a container or on another machine, it cannot reach {webhook}.\n\
                 Then run setup again with --webhook-url and --listen."
            )
        })
    } else {
        listen.ip().is_loopback().then(|| {
            format!(
                "The service listens on {listen} only. Unless a proxy forwards {webhook}\n\
                 to it, run setup again with --listen 0.0.0.0:{}.",
                listen.port()
            )
        })
    }
}

pub const RELOAD_TEMPLATES: &str =
    "restart the forge, or run `gitea manager reload-templates` (or `forgejo …`)";

pub fn copy_switch(folder: &Path) -> String {
    format!(
        "Install the Settings switch: a site admin copies what is in {}\n\
         into the forge's custom folder (/data/gitea in the official images), unless that is where it is.\n\
         If there is a {FOOTER} already, append ours to it. Then\n{RELOAD_TEMPLATES}.\n\
         Until then, adding the bot under Settings > Collaborators does the same as the switch.",
        folder.display()
    )
}

pub fn remove_switch() -> String {
    format!(
        "If the switch was copied into the forge's custom folder, delete public/assets/proofmark there\n\
         and Proofmark's block in {FOOTER}. Then\n{RELOAD_TEMPLATES}."
    )
}

pub fn model_choice(model: &ModelConfig) -> String {
    let current = if model.enabled {
        format!("The model is {} at {}.", model.name, model.url)
    } else {
        "No model is used: reviews come from the checks alone.".to_owned()
    };
    format!(
        "{current} To change it, add --model NAME or --no-model.\n  \
         qwen2.5-coder:1.5b  fits 4 GiB of memory and describes changes\n  \
         qwen2.5-coder:7b    needs about 8 GiB and is reported to find bugs\n\
         A model's bug reports are posted only once it has passed a built-in test, and\n\
         `proofmark eval` measures it on your machine. The checks work with any model, or none."
    )
}

#[cfg(test)]
mod tests {
    use super::allows;

    #[test]
    fn reads_the_host_list_as_the_forge_does() {
        let cases = [
            ("loopback", "http://localhost:1", true),
            ("external", "http://127.0.0.1:1", false),
            ("external", "http://172.17.0.1:1", false),
            ("external", "http://203.0.113.5:1", true),
            ("private", "http://172.17.0.1:1", true),
            ("private", "http://[fd00::1]:1", true),
            ("172.16.0.0/12", "http://172.17.0.1:1", true),
            ("172.16.0.0/16", "http://172.17.0.1:1", false),
            ("*.Example.com", "http://bot.example.com", true),
            ("*", "http://proofmark:1", true),
            ("private", "http://proofmark:1", false),
        ];
        for (entry, webhook, expected) in cases {
            assert_eq!(allows(entry, &webhook.parse().unwrap()), expected, "{entry} for {webhook}");
        }
    }
}
