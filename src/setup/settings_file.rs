//! Writes the settings file, keeping the operator's own keys and comments.

use std::fs::DirBuilder;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, fchown};
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result, ensure};
use secrecy::{ExposeSecret, SecretString};
use tempfile::NamedTempFile;
use toml_edit::{Array, DocumentMut, Item, Value};
use url::Url;

use super::{Options, random_hex};
use crate::change::Text;
use crate::config::{Config, ServerConfig, default_data_dir};

const NEW_FILE: &str = "\
# Proofmark's settings. This file holds the bot's token: keep it private.

[server]

[forge]

[model]
";

pub struct SettingsFile {
    pub path: PathBuf,
    document: DocumentMut,
    /// Made at the start, so that a folder that cannot be written stops setup before it changes
    /// anything on the forge. It has mode 0600.
    draft: NamedTempFile,
}

impl SettingsFile {
    pub fn open(path: &Path) -> Result<Self> {
        let path = path.canonicalize().or_else(|_| absolute(path))?;
        let text = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => NEW_FILE.to_owned(),
            bytes => {
                Config::load(&path)?;
                Text::decode(&bytes?).as_str().to_owned()
            }
        };
        let folder = path.parent().unwrap_or(&path);
        let draft = std::fs::create_dir_all(folder).and_then(|()| NamedTempFile::new_in(folder));
        let draft =
            draft.map_err(|error| std::io::Error::from(error.kind())).with_context(|| {
                format!("cannot write to {}; name another file with --config", folder.display())
            })?;
        Ok(Self { document: text.parse()?, draft, path })
    }

    /// What the options leave out stays as it is. `local_url` is the last resort for the address.
    pub fn apply(&mut self, options: &Options, local_url: Option<Url>) -> Result<()> {
        self.set_default("server", "listen", ServerConfig::default().listen.to_string());
        self.set("server", "listen", options.listen.map(|listen| listen.to_string()));
        match &options.data_dir {
            Some(folder) => self.set("server", "data_dir", Some(path_value(folder)?)),
            None if self.has("server", "data_dir") => {}
            None => self.set("server", "data_dir", Some(path_value(&default_data_dir())?)),
        }

        if let Some(url) = local_url {
            self.set_default("forge", "url", url.as_str());
        }
        self.set("forge", "url", options.url.as_ref().map(Url::as_str));
        ensure!(
            self.has("forge", "url"),
            "name the forge: --url ADDRESS, or --forge-config APP_INI if it runs on this machine \
             (see `proofmark setup --help`)"
        );
        self.set("forge", "ca_file", options.ca_file.as_deref().map(path_value).transpose()?);
        self.set("forge", "webhook_url", options.webhook_url.as_ref().map(Url::as_str));
        self.set("forge", "webhook_organisations", list(&options.organisations));
        // No hook reports on anyone else's repositories.
        self.set("forge", "owners", list(&options.owners).or(list(&options.organisations)));
        if !self.has("forge", "webhook_secret_file") {
            self.set_default("forge", "webhook_secret", random_hex(32)?);
        }

        self.set_default("model", "name", Config::default().model.name);
        self.set("model", "name", options.model.as_deref());
        self.set("model", "url", options.model_url.as_ref().map(Url::as_str));
        self.set("model", "allow_remote", options.allow_remote_model.then_some(true));
        if options.no_model {
            self.set("model", "enabled", Some(false));
        } else if options.model.is_some() || options.model_url.is_some() {
            self.remove("model", "enabled");
        }
        Ok(())
    }

    pub fn set_token(&mut self, token: &SecretString) {
        self.remove("forge", "token_file");
        self.set("forge", "token", Some(token.expose_secret()));
    }

    pub fn remove_forge(&mut self) {
        self.document.remove("forge");
    }

    /// The settings as they would be saved.
    pub fn config(&self) -> Result<Config> {
        Ok(toml::from_str(&self.document.to_string())?)
    }

    /// In one step, so that the file is never half written or open to others.
    pub fn save(mut self) -> Result<()> {
        let save = || -> std::io::Result<()> {
            self.draft.write_all(self.document.to_string().as_bytes())?;
            // Root must not take the file away from the user who runs the service.
            if let Ok(old) = self.path.metadata()
                && rustix::process::geteuid().is_root()
            {
                fchown(self.draft.as_file(), Some(old.uid()), Some(old.gid()))?;
            }
            self.draft.as_file().sync_all()?;
            self.draft.persist(&self.path)?;
            Ok(())
        };
        save().with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn has(&self, table: &str, key: &str) -> bool {
        self.document.get(table).and_then(|table| table.get(key)).is_some()
    }

    fn set(&mut self, table: &str, key: &str, value: Option<impl Into<Value>>) {
        let Some(mut value) = value.map(Into::into) else { return };
        let item = &mut self.document.entry(table).or_insert_with(toml_edit::table)[key];
        if let Some(old) = item.as_value() {
            *value.decor_mut() = old.decor().clone();
        }
        *item = Item::Value(value);
    }

    fn set_default(&mut self, table: &str, key: &str, value: impl Into<Value>) {
        self.set(table, key, (!self.has(table, key)).then_some(value));
    }

    fn remove(&mut self, table: &str, key: &str) {
        if let Some(table) = self.document.get_mut(table).and_then(Item::as_table_like_mut) {
            table.remove(key);
        }
    }
}

/// The mirrors of private repositories will be in it.
pub fn create_data_dir(folder: &Path) -> Result<()> {
    let parents = folder.parent().map_or(Ok(()), std::fs::create_dir_all);
    parents
        .and_then(|()| DirBuilder::new().recursive(true).mode(0o700).create(folder))
        .and_then(|()| tempfile::tempfile_in(folder).map(drop))
        .with_context(|| {
            format!("cannot write to {}; choose another folder with --data-dir", folder.display())
        })
}

fn path_value(path: &Path) -> Result<String> {
    let path = absolute(path)?;
    let text = path.to_str().with_context(|| format!("{} is not UTF-8; rename it", path.display()));
    Ok(text?.to_owned())
}

fn list(names: &[String]) -> Option<Array> {
    (!names.is_empty()).then(|| names.iter().collect())
}
