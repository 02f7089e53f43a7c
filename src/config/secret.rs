use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use secrecy::{ExposeSecret, SecretString};

use crate::change::Text;

/// A secret that is given either as `key` or as `key_file` in a section of the settings.
pub fn value_or_file(
    section: &str,
    key: &str,
    value: Option<&SecretString>,
    file: Option<&Path>,
) -> Result<Option<SecretString>> {
    let secret: SecretString = match (value, file) {
        (None, None) => return Ok(None),
        (Some(value), None) => value.expose_secret().trim().into(),
        (None, Some(file)) => {
            let remedy = || {
                format!("cannot read {}; correct `{key}_file` under [{section}]", file.display())
            };
            Text::decode(&std::fs::read(file).with_context(remedy)?).as_str().trim().into()
        }
        (Some(_), Some(_)) => bail!("[{section}] has both `{key}` and `{key}_file`; remove one"),
    };
    ensure!(!secret.expose_secret().is_empty(), "`{key}` under [{section}] is empty; fill it in");
    Ok(Some(secret))
}
