use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Something to say, not yet in any language or format: a key into `templates/` and its arguments.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub key: String,
    pub args: BTreeMap<String, Arg>,
}

/// The kind decides how the value is escaped.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Arg {
    Code(String),
    Codes(Vec<String>),
    /// Prose that nobody vouches for, such as a model's sentence or a commit's subject.
    Text(String),
    Number(usize),
    Message(Message),
}

impl Message {
    pub fn new(key: impl Into<String>) -> Self {
        Self { key: key.into(), args: BTreeMap::new() }
    }

    /// Prose with no wording of ours around it.
    pub fn verbatim(text: impl Into<String>) -> Self {
        Self::new("verbatim").text("text", text)
    }

    pub fn code(self, name: &str, code: impl Into<String>) -> Self {
        self.with(name, Arg::Code(code.into()))
    }

    pub fn codes(self, name: &str, codes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with(name, Arg::Codes(codes.into_iter().map(Into::into).collect()))
    }

    pub fn text(self, name: &str, text: impl Into<String>) -> Self {
        self.with(name, Arg::Text(text.into()))
    }

    pub fn number(self, name: &str, number: usize) -> Self {
        self.with(name, Arg::Number(number))
    }

    pub fn message(self, name: &str, message: Message) -> Self {
        self.with(name, Arg::Message(message))
    }

    /// The two parts of what a finding says.
    pub fn title_and_body(&self) -> [Self; 2] {
        ["title", "body"]
            .map(|part| Self { key: format!("{}.{part}", self.key), args: self.args.clone() })
    }

    /// The finding that `key` words around this one's title and body.
    pub fn within(&self, key: &str) -> Self {
        let [title, body] = self.title_and_body();
        Self::new(key).message("title", title).message("body", body)
    }

    /// Rewrites every string argument, however deep.
    pub fn rewrite(&mut self, rewrite: &impl Fn(&str) -> String) {
        for arg in self.args.values_mut() {
            match arg {
                Arg::Code(text) | Arg::Text(text) => *text = rewrite(text),
                Arg::Codes(texts) => texts.iter_mut().for_each(|text| *text = rewrite(text)),
                Arg::Message(message) => message.rewrite(rewrite),
                Arg::Number(_) => {}
            }
        }
    }

    fn with(mut self, name: &str, arg: Arg) -> Self {
        self.args.insert(name.to_owned(), arg);
        self
    }
}
