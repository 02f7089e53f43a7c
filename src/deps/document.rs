//! JSON, TOML and YAML as one kind of tree, whose strings are slices of the file where they can be.

use std::borrow::Cow;
use std::fmt;
use std::ops::Index;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::source::{Source, malformed};
use crate::finding::Message;

const MOST_YAML_NODES: usize = 4_000_000;

/// Asking for what is not there gives an empty answer, so one odd entry does not cost the file.
#[derive(Debug)]
pub enum Node<'a> {
    Nothing,
    Flag(bool),
    Text(Cow<'a, str>),
    List(Vec<Node<'a>>),
    Table(Vec<(Key<'a>, Node<'a>)>),
}

/// TOML lends a key only when it is asked for a string.
#[derive(Debug, serde::Deserialize)]
#[serde(transparent)]
pub struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Node<'a> {
    pub fn json(source: Source<'a>) -> Result<Self, Message> {
        let node: Self =
            serde_json::from_str(source.text()).map_err(|error| malformed("JSON", error.line()))?;
        node.is_table().then_some(node).ok_or_else(unknown_layout)
    }

    pub fn toml(source: Source<'a>) -> Result<Self, Message> {
        toml::from_str(source.text()).map_err(|error| {
            let line = error.span().map_or(0, |span| source.0.line_at(span.start));
            malformed("TOML", line as usize)
        })
    }

    /// The file's last document.
    pub fn yaml(source: Source<'a>) -> Result<Self, Message> {
        let options = serde_saphyr::options! {
            strict_booleans: true,
            budget: serde_saphyr::budget! {
                max_nodes: MOST_YAML_NODES,
                max_events: 2 * MOST_YAML_NODES,
            },
        };
        let documents: Vec<Self> =
            serde_saphyr::from_str_multiple_with_options(source.text(), options).map_err(
                |error| malformed("YAML", error.location().map_or(0, |at| at.line() as usize)),
            )?;
        Ok(documents.into_iter().next_back().unwrap_or(Self::Nothing))
    }

    pub fn exists(&self) -> bool {
        !matches!(self, Self::Nothing)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Flag(true))
    }

    pub fn is_table(&self) -> bool {
        matches!(self, Self::Table(_))
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Empty for anything but a string or a number.
    pub fn str(&self) -> &str {
        self.text().unwrap_or_default()
    }

    /// A single value counts as a list of one.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Nothing => &[],
            Self::List(items) => items,
            single => std::slice::from_ref(single),
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.items().iter().filter_map(Self::text)
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (&str, &Self)> {
        let entries = if let Self::Table(entries) = self { entries.as_slice() } else { &[] };
        entries.iter().map(|(key, value)| (key.0.as_ref(), value))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl Iterator<Item = &Self> {
        self.entries().map(|(_, value)| value)
    }

    /// Of two equal keys the last counts, as it does for the package managers.
    pub fn entry(&self, key: &str) -> Option<(&str, &Self)> {
        self.entries().rfind(|(own, _)| *own == key)
    }
}

pub fn unknown_layout() -> Message {
    Message::new("deps.file.unknown-layout")
}

impl Index<&str> for Node<'_> {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.entry(key).map_or(&Node::Nothing, |(_, value)| value)
    }
}

impl<'de> Deserialize<'de> for Node<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Node<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
        Ok(Node::Nothing)
    }

    fn visit_none<E: de::Error>(self) -> Result<Self::Value, E> {
        Ok(Node::Nothing)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Self::Value, E> {
        Ok(Node::Flag(flag))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self::Value, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self::Value, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self::Value, E> {
        self.visit_str(&format!("{number:?}"))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Node::Text(text.to_owned().into()))
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Node::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Node::Table)
    }
}
