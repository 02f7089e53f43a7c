//! The files of the Settings switch, as they go into a forge's custom folder.

use std::collections::BTreeMap;
use std::fs::Permissions;
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;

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
        regex::bytes::Regex::new(r"(?s-u)\{\{/\* Proofmark: begin.*?Proofmark: end \*/\}\}\r?\n?")
            .expect("a constant pattern");
    let mut footer = ours.replace_all(footer, b"").into_owned();
    if footer.last().is_some_and(|&byte| byte != b'\n') {
        footer.push(b'\n');
    }
    [&footer, lines.as_bytes()].concat()
}

/// What is new is made readable for the forge's user, whatever the umask.
fn rewrite(folder: &Path, file: &str, content: impl FnOnce(&[u8]) -> Vec<u8>) -> Result<()> {
    let path = folder.join(file);
    // The forge's user controls this folder, and could otherwise have root write anywhere.
    let link = path.ancestors().take_while(|part| *part != folder).find(|part| part.is_symlink());
    ensure!(
        link.is_none() || !rustix::process::geteuid().is_root(),
        "{} is a symbolic link, which root does not follow here; write the switch elsewhere with \
         --switch-dir, and copy it",
        link.unwrap_or(&path).display()
    );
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
