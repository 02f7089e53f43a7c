//! From the bytes of one file to what is stored about it.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::extract::{deployment, extract, identifiers};
use super::facts::Facts;
use crate::change::Text;
use crate::git::Content;
use crate::paths;
use crate::secrets;
use crate::syntax::{Tree, Unparsed};
use crate::words::words;

pub const LARGEST_FILE: u64 = 2 << 20;
/// Of the average line. Beyond it a file is data, or minified.
const LONGEST_LINE: usize = 1000;
/// Ranking gains nothing from further repeats of a word, and the index would grow.
const MOST_REPEATS: usize = 12;

/// What became of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Parsed,
    /// Parsed, but for the parts with syntax errors.
    Damaged,
    Deployment,
    /// In no language that is parsed; only its words can be found.
    Text,
    Binary,
    NotHandwritten,
    Link,
    Denied,
    TooLarge,
    TooDeep,
    TooSlow,
    Missing,
}

impl Outcome {
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    pub fn from_name(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }

    /// It should have been read, and could not be.
    pub fn is_gap(self) -> bool {
        self >= Self::TooLarge
    }
}

/// With its secrets masked: nothing else of a file gets into the index or out of it.
pub fn readable(content: &Content) -> Result<Text, Outcome> {
    let text = Text::decode(content.bytes().ok_or(Outcome::Missing)?);
    if text.as_str().bytes().take(8000).any(|byte| byte == 0) {
        return Err(Outcome::Binary);
    }
    match content {
        Content::Beginning(_) => Err(Outcome::TooLarge),
        _ if text.as_str().len() > LONGEST_LINE * (text.line_count() as usize + 4) => {
            Err(Outcome::NotHandwritten)
        }
        _ => Ok(masked(text)),
    }
}

pub fn masked(text: Text) -> Text {
    match secrets::mask(text.as_str()) {
        std::borrow::Cow::Owned(masked) => Text::new(&masked),
        std::borrow::Cow::Borrowed(_) => text,
    }
}

pub struct Reading {
    pub outcome: Outcome,
    pub language: &'static str,
    pub facts: Facts,
}

impl Reading {
    pub fn of(path: &str, text: &Text) -> Self {
        if let Some(facts) = deployment(path, text.as_str()) {
            return Self { outcome: Outcome::Deployment, language: "", facts };
        }
        match Tree::of_file(path, text.clone()) {
            Ok(tree) => Self {
                outcome: if tree.has_errors() { Outcome::Damaged } else { Outcome::Parsed },
                language: tree.language().name(),
                facts: extract(&tree),
            },
            Err(Unparsed::UnknownLanguage) => Self::unread(Outcome::Text),
            Err(Unparsed::TooLarge) => Self::unread(Outcome::TooLarge),
            Err(Unparsed::TooDeep) => Self::unread(Outcome::TooDeep),
            Err(Unparsed::TooSlow) => Self::unread(Outcome::TooSlow),
        }
    }

    pub fn unread(outcome: Outcome) -> Self {
        Self { outcome, language: "", facts: Facts { is_open: true, ..Facts::default() } }
    }
}

/// One row of the store.
pub struct Record {
    pub key: String,
    pub outcome: Outcome,
    pub language: &'static str,
    pub definitions: usize,
    pub references: usize,
    pub facts: Vec<u8>,
    pub uses: Vec<u8>,
    pub defined: String,
    pub used: String,
    /// The words of its definitions' names and of its text; none until it is made searchable.
    pub words: Option<[String; 2]>,
}

impl Record {
    pub fn new(key: &str, reading: &Reading) -> Self {
        let facts = &reading.facts;
        let imported = facts.imports.iter().flat_map(|it| [&*it.name, &it.module, &it.chain]);
        let bases = facts.definitions.iter().flat_map(|it| it.bases.iter().chain([&it.gives]));
        let used = facts.uses.iter().map(|it| it.name()).chain(imported);
        let used = used
            .chain(bases.map(String::as_str))
            .chain(facts.constants.iter().map(|it| &*it.value));
        Self {
            key: key.to_owned(),
            outcome: reading.outcome,
            language: reading.language,
            definitions: facts.definitions.iter().filter(|it| it.is_listed()).count(),
            references: facts.uses.len(),
            facts: postcard::to_vec(facts).unwrap_or_default(),
            uses: postcard::to_vec(&facts.uses).unwrap_or_default(),
            defined: distinct(facts.definitions.iter().map(|it| &*it.name)),
            used: distinct(used),
            words: None,
        }
    }

    pub fn searchable(key: &str, path: &str, text: Result<Text, Outcome>) -> Self {
        let reading =
            text.as_ref().map_or_else(|why| Reading::unread(*why), |text| Reading::of(path, text));
        let constants = reading.facts.constants.iter().map(|it| &*it.value);
        let names = reading.facts.definitions.iter().map(|it| &*it.name).chain(constants);
        let body = text.as_ref().ok().filter(|_| may_be_quoted(path)).map(Text::as_str);
        let words = [repeated(names.flat_map(words)), repeated(body.into_iter().flat_map(words))];
        Self { words: Some(words), ..Self::new(key, &reading) }
    }
}

/// The values in a `.env` file are secrets that no pattern would recognise.
pub fn may_be_quoted(path: &str) -> bool {
    let name = paths::file_name(path);
    !(name.ends_with(".env") || name.starts_with(".env.") || name.ends_with(".tfvars"))
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(names.flat_map(identifiers).collect::<BTreeSet<_>>()).join(" ")
}

fn repeated<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let (mut counts, mut text) =
        (HashMap::with_hasher(foldhash::fast::RandomState::default()), String::new());
    for word in words.filter(|word| (2..40).contains(&word.len())) {
        let count = counts.entry(word).or_insert(0);
        *count += 1;
        if *count <= MOST_REPEATS {
            text.extend([word, " "]);
        }
    }
    text
}
