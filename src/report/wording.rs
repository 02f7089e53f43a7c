//! Turns messages into sentences.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use minijinja::{Environment, UndefinedBehavior, Value};

use super::escape::{self, clipped};
use super::phrasebook::{self, ENGLISH, Phrasebook};
use crate::finding::{Arg, Message};

/// A line of minified code or a model that rambles must not fill the page.
const LONGEST_CODE: usize = 200;
const LONGEST_TEXT: usize = 600;

#[derive(Clone, Copy)]
enum Style {
    Plain,
    Markdown,
}

pub struct Wording {
    /// The first that can say a message does.
    books: Vec<Arc<Phrasebook>>,
    environment: Environment<'static>,
}

impl Wording {
    pub fn english() -> Self {
        Self::from_books(vec![phrasebook::built_in(ENGLISH)])
    }

    /// `overrides` is the operator's folder. What a language lacks is said in English.
    pub fn new(language: &str, overrides: Option<&Path>) -> Result<Self> {
        let mut languages = vec![phrasebook::code(language), ENGLISH.to_owned()];
        languages.dedup();
        let mut books = Vec::new();
        for language in &languages {
            books.extend(
                overrides.map(|dir| phrasebook::read(dir, language)).transpose()?.map(Arc::new),
            );
            books.push(phrasebook::built_in(language));
        }
        Ok(Self::from_books(books))
    }

    fn from_books(books: Vec<Arc<Phrasebook>>) -> Self {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        Self { books, environment }
    }

    /// One line for a terminal, a commit status or JSON.
    pub fn plain(&self, message: &Message) -> String {
        self.render(message, Style::Plain)
    }

    /// One line in which no argument can take effect.
    pub fn markdown(&self, message: &Message) -> String {
        self.render(message, Style::Markdown)
    }

    /// What a finding says, as one plain line.
    pub fn finding(&self, message: &Message) -> String {
        message.title_and_body().map(|part| self.plain(&part)).join(" ").trim().to_owned()
    }

    /// The language's name in English, which is how a model is asked to write in it.
    pub fn language_name(&self) -> String {
        self.plain(&Message::new("language.english-name"))
    }

    fn render(&self, message: &Message, style: Style) -> String {
        let args: BTreeMap<String, Value> =
            message.args.iter().map(|(name, arg)| (name.clone(), self.value(arg, style))).collect();
        let args = Value::from(args);
        let mut templates = self.books.iter().filter_map(|book| book.get(&message.key));
        let rendered =
            templates.find_map(|template| self.environment.render_str(template, args.clone()).ok());
        debug_assert!(rendered.is_some(), "no wording fits {message:?}");
        // A slip in the wording costs one sentence, not the review.
        rendered.map_or_else(|| escape::code(&message.key), |text| text.trim().replace('\n', " "))
    }

    fn value(&self, arg: &Arg, style: Style) -> Value {
        let code = |code: &String| escape::code(&clipped(code, LONGEST_CODE));
        match (arg, style) {
            (Arg::Code(text), _) => code(text).into(),
            (Arg::Codes(texts), _) => texts.iter().map(code).collect(),
            (Arg::Text(text), Style::Plain) => escape::plain(&clipped(text, LONGEST_TEXT)).into(),
            (Arg::Text(text), Style::Markdown) => {
                escape::prose(&clipped(text, LONGEST_TEXT)).into()
            }
            (Arg::Number(number), _) => (*number).into(),
            (Arg::Message(message), _) => self.render(message, style).into(),
        }
    }
}
