//! The wording of one language: built in from `templates/`, or from the operator's folder.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};
use include_dir::{Dir, DirEntry, include_dir};

use crate::change::Text;
use crate::config::toml_file;

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/templates");

pub(super) const ENGLISH: &str = "en";

/// Templates by their dotted keys.
pub(super) type Phrasebook = HashMap<String, String>;

/// `de` for `de`, `DE` and `de-AT`. It has only letters, so it is safe as a folder's name.
pub fn code(language: &str) -> String {
    language.trim().chars().take_while(char::is_ascii_alphabetic).collect::<String>().to_lowercase()
}

/// The codes of all languages that have a wording.
pub fn languages(overrides: Option<&Path>) -> BTreeSet<String> {
    let built_in = TEMPLATES.dirs().map(|dir| dir.path().to_owned());
    let folders =
        built_in.chain(overrides.into_iter().flat_map(|dir| entries(dir).unwrap_or_default()));
    let names = folders.filter_map(|folder| Some(folder.file_name()?.to_str()?.to_owned()));
    // ISO 639 codes have two or three letters; other folders hold prompts and pages.
    names.filter(|name| name.len() <= 3 && *name == code(name)).collect()
}

/// Empty for a language that is not built in.
pub(super) fn built_in(language: &str) -> Arc<Phrasebook> {
    static BOOKS: LazyLock<HashMap<String, OnceLock<Arc<Phrasebook>>>> =
        LazyLock::new(|| languages(None).into_iter().map(|code| (code, OnceLock::new())).collect());
    let book = BOOKS.get(language).map(|book| book.get_or_init(|| Arc::new(parse(language))));
    book.cloned().unwrap_or_default()
}

fn parse(language: &str) -> Phrasebook {
    fn add_folder(folder: &Dir<'_>, book: &mut Phrasebook) {
        for entry in folder.entries() {
            match entry {
                DirEntry::Dir(folder) => add_folder(folder, book),
                DirEntry::File(file) => {
                    let table = toml::from_slice(file.contents());
                    debug_assert!(table.is_ok(), "{}: {table:?}", file.path().display());
                    add_table("", table.unwrap_or_default(), book);
                }
            }
        }
    }
    let mut book = Phrasebook::new();
    if let Some(folder) = TEMPLATES.get_dir(language) {
        add_folder(folder, &mut book);
    }
    book
}

pub(super) fn read(overrides: &Path, language: &str) -> Result<Phrasebook> {
    let folders = entries(overrides).with_context(|| {
        format!("cannot read {}; correct `dir` under [wording]", overrides.display())
    })?;
    let mut pending: Vec<PathBuf> = folders
        .into_iter()
        .filter(|folder| !language.is_empty() && folder.ends_with(language))
        .collect();
    let (mut book, english) = (Phrasebook::new(), built_in(ENGLISH));
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(entries(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "toml") {
            book.extend(read_file(&path, &english).with_context(|| path.display().to_string())?);
        }
    }
    Ok(book)
}

fn read_file(path: &Path, english: &Phrasebook) -> Result<Phrasebook> {
    let table = toml_file::parse(&Text::decode(&std::fs::read(path)?));
    let mut book = Phrasebook::new();
    add_table(
        "",
        table.map_err(|fault| anyhow!("line {}: {}", fault.line, fault.explanation))?,
        &mut book,
    );
    let environment = minijinja::Environment::new();
    for (key, template) in &book {
        let remedy = || {
            toml_file::likeliest(key, english.keys().map(String::as_str))
                .unwrap_or_else(|| "remove it".to_owned())
        };
        ensure!(english.contains_key(key), "unknown key `{key}`; {}", remedy());
        environment
            .template_from_str(template)
            .map_err(|error| anyhow!("`{key}` is not a valid template: {error}"))?;
    }
    Ok(book)
}

fn entries(dir: &Path) -> std::io::Result<Vec<PathBuf>> {
    std::fs::read_dir(dir)?.map(|entry| Ok(entry?.path())).collect()
}

fn add_table(prefix: &str, table: toml::Table, book: &mut Phrasebook) {
    for (name, value) in table {
        match value {
            toml::Value::Table(table) => add_table(&format!("{prefix}{name}."), table, book),
            toml::Value::String(template) => drop(book.insert(format!("{prefix}{name}"), template)),
            other => drop(book.insert(format!("{prefix}{name}"), other.to_string())),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// Each key with the arguments that its template uses.
    fn outline(language: &str) -> BTreeMap<String, BTreeSet<String>> {
        let environment = minijinja::Environment::new();
        let arguments = |template: &str| {
            environment.template_from_str(template).unwrap().undeclared_variables(false)
        };
        built_in(language)
            .iter()
            .map(|(key, template)| (key.clone(), arguments(template).into_iter().collect()))
            .collect()
    }

    #[test]
    fn every_language_says_all_that_english_says() {
        let english = outline(ENGLISH);
        assert!(english.contains_key("language.english-name"));
        for language in languages(None) {
            let other = outline(&language);
            let differing: BTreeSet<_> = english
                .keys()
                .chain(other.keys())
                .filter(|key| english.get(*key) != other.get(*key))
                .collect();
            assert!(
                differing.is_empty(),
                "{language} lacks these, has them in excess, or uses other arguments: {differing:?}"
            );
        }
    }
}
