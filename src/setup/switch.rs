//! The files of the Settings switch, as they go into a forge's custom folder.

use std::collections::BTreeMap;
use std::fs::Permissions;
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::Options;
use super::advice::RELOAD_TEMPLATES;
use super::forge_program::ForgeProgram;
use crate::config::Config;
use crate::finding::{Digest, Message};
use crate::report::{Wording, languages};

pub const FOOTER: &str = "templates/custom/footer.tmpl";
const FOOTER_LINES: &str = include_str!("../../forge-hooks/templates/custom/footer.tmpl");
const SCRIPT: &str = include_str!("../../forge-hooks/public/assets/proofmark/switch.js");
const STYLE: &str = include_str!("../../forge-hooks/public/assets/proofmark/switch.css");

/// The keys below `switch.` in the wording.
const WORDS: [&str; 14] = [
    "title",
    "label",
    "access",
    "on",
    "on-but-blocked",
    "off",
    "service-down",
    "owner-not-allowed",
    "state-unknown",
    "model-off",
    "model-unavailable",
    "model-downloading",
    "refused",
    "failed",
];

const ASSET_FOLDER: &str = "public/assets/proofmark";

/// The folder that the switch's files go to.
pub struct Place<'a> {
    pub folder: PathBuf,
    /// Set if the folder is known to be that forge's own.
    forge: Option<&'a ForgeProgram>,
}

impl<'a> Place<'a> {
    pub fn find(
        options: &Options,
        program: Option<&'a ForgeProgram>,
        settings_path: &Path,
    ) -> Result<Self> {
        let custom = program.map(ForgeProgram::custom_folder).transpose()?;
        let folder = options.switch_dir.clone().or(custom.clone());
        let folder = std::path::absolute(folder.unwrap_or(settings_path.with_file_name("switch")))?;
        Ok(Self { forge: program.filter(|_| custom.as_ref() == Some(&folder)), folder })
    }

    /// Gives the step that is left to the admin, which is `by_hand` for a forge out of reach.
    pub fn put_in_effect(&self, by_hand: String) -> Option<String> {
        let Some(forge) = self.forge else { return Some(by_hand) };
        let failure = forge.reload_templates().err();
        failure.map(|_| format!("For the change to the Settings switch, {RELOAD_TEMPLATES}."))
    }

    /// The footer's lines go first, so that no page asks for a file that is gone.
    pub fn clear(&self) -> Result<()> {
        let (footer, assets) = (self.folder.join(FOOTER), self.folder.join(ASSET_FOLDER));
        if footer.exists() {
            rewrite(&self.folder, FOOTER, |footer| with_lines(footer, ""))?;
            if footer.symlink_metadata()?.len() == 0 {
                std::fs::remove_file(&footer)?;
            }
        }
        if assets.exists() {
            refuse_links(&self.folder, &assets)?;
            std::fs::remove_dir_all(&assets).with_context(|| {
                format!("cannot delete {}; delete it yourself", assets.display())
            })?;
        }
        Ok(())
    }
}

pub struct Switch {
    /// By path below the forge's address, which is also their path below `public/`.
    pub assets: [(&'static str, String); 2],
    /// In the assets' addresses, because browsers keep them for hours.
    pub version: String,
}

impl Switch {
    pub fn new(bot: &str, config: &Config) -> Result<Self> {
        let overrides = config.wording.dir.as_deref();
        let mut wordings = BTreeMap::new();
        for language in languages(overrides) {
            let wording = Wording::new(&language, overrides)?;
            let say = |key| wording.plain(&Message::new(format!("switch.{key}")).code("bot", bot));
            wordings.insert(language, BTreeMap::from(WORDS.map(|key| (key, say(key)))));
        }
        let settings = json!({ "bot": bot, "wordings": wordings });
        let script = format!("{SCRIPT}\nproofmarkSwitch({settings:#});\n");
        let version = Digest::of([FOOTER_LINES, &script, STYLE]).as_str()[..12].to_owned();
        let assets = [
            ("assets/proofmark/switch.js", script),
            ("assets/proofmark/switch.css", STYLE.to_owned()),
        ];
        Ok(Self { assets, version })
    }

    pub fn install(&self, folder: &Path) -> Result<()> {
        for (path, content) in &self.assets {
            rewrite(folder, &format!("public/{path}"), |_| content.clone().into_bytes())?;
        }
        let lines = FOOTER_LINES.replace("@VERSION@", &self.version);
        rewrite(folder, FOOTER, |footer| with_lines(footer, &lines))
    }
}

/// Everything in the footer stays, byte for byte, but our own earlier lines.
fn with_lines(footer: &[u8], lines: &str) -> Vec<u8> {
    let ours =
        regex::bytes::regex!(r"(?s-u)\{\{/\* Proofmark: begin.*?Proofmark: end \*/\}\}\r?\n?");
    let mut footer = ours.replace_all(footer, b"").into_owned();
    if footer.last().is_some_and(|&byte| byte != b'\n') {
        footer.push(b'\n');
    }
    [&footer, lines.as_bytes()].concat()
}

/// What is new is made readable for the forge's user, whatever the umask.
fn rewrite(folder: &Path, file: &str, content: impl FnOnce(&[u8]) -> Vec<u8>) -> Result<()> {
    let path = folder.join(file);
    refuse_links(folder, &path)?;
    let write = || {
        let old = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            old => old?,
        };
        let new: Vec<_> = path.ancestors().take_while(|part| !part.exists()).collect();
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::fs::write(&path, content(&old))?;
        new.into_iter().filter(|part| !part.as_os_str().is_empty()).try_for_each(|part| {
            let mode = if part == path { 0o644 } else { 0o755 };
            std::fs::set_permissions(part, Permissions::from_mode(mode))
        })
    };
    write().with_context(|| {
        format!("cannot write {}; choose another folder with --switch-dir", path.display())
    })
}

/// The forge's user controls the folder, and could otherwise have root write anywhere.
fn refuse_links(folder: &Path, path: &Path) -> Result<()> {
    let link = path.ancestors().take_while(|part| *part != folder).find(|part| part.is_symlink());
    ensure!(
        link.is_none() || !rustix::process::geteuid().is_root(),
        "{} is a symbolic link, which root does not follow here; write the switch elsewhere with \
         --switch-dir, and copy it",
        link.unwrap_or(path).display()
    );
    Ok(())
}
