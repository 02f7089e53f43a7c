//! Settings from variables: `PROOFMARK_MODEL_NAME` is `name` under `[model]`.

use anyhow::{Result, anyhow};
use toml::{Table, Value};

use super::Config;
use super::toml_file::{self, Fault};
use crate::change::Text;

const SECTIONS: &[&str] = &["server", "forge", "model", "index", "audit", "policy", "wording"];

/// It names a program for the tests, and is set while they run ours.
const NOT_A_SETTING: &str = "PROOFMARK_FORGE_BINARY";

/// The sections that the variables give. An empty variable counts as unset, as in Compose files.
pub(super) fn settings() -> Result<Table> {
    let mut sections = Table::new();
    for (name, text) in std::env::vars_os() {
        let (Some(name), Some(text)) = (name.to_str(), text.to_str()) else { continue };
        let setting = name.strip_prefix("PROOFMARK_").unwrap_or_default().to_lowercase();
        let Some((section, key)) = setting.split_once('_') else { continue };
        if SECTIONS.contains(&section) && !text.is_empty() && name != NOT_A_SETTING {
            let value = typed(section, key, text)
                .map_err(|fault| anyhow!("{name}: {}", fault.explanation))?;
            sections = overlaid(sections, one_setting(section, key, value));
        }
    }
    Ok(sections)
}

/// Text as it is where the key takes text, and otherwise written as in TOML.
fn typed(section: &str, key: &str, text: &str) -> Result<Value, Fault> {
    let required = one_setting("forge", "url", "http://localhost".into());
    let checked = |value: Value| {
        parse(&overlaid(required.clone(), one_setting(section, key, value.clone()))).map(|_| value)
    };
    checked(text.into()).or_else(|fault| text.parse().map_or(Err(fault), checked))
}

fn one_setting(section: &str, key: &str, value: Value) -> Table {
    Table::from_iter([(section.to_owned(), Table::from_iter([(key.to_owned(), value)]).into())])
}

/// A secret replaces one of the same name, whether that was given as a value or as a file.
pub(super) fn overlaid(mut below: Table, above: Table) -> Table {
    for (name, section) in above {
        match (below.get_mut(&name), section) {
            (Some(Value::Table(known)), Value::Table(section)) => {
                for key in section.keys() {
                    known.remove(
                        &key.strip_suffix("_file")
                            .map_or_else(|| format!("{key}_file"), str::to_owned),
                    );
                }
                known.extend(section);
            }
            (_, section) => drop(below.insert(name, section)),
        }
    }
    below
}

pub(super) fn parse(settings: &Table) -> Result<Config, Fault> {
    toml_file::parse(&Text::new(&settings.to_string()))
}
