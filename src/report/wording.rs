//! Turns messages into sentences, from the files in `templates/`.

use std::collections::{BTreeMap, HashMap};

use include_dir::{Dir, DirEntry, include_dir};
use minijinja::{Environment, UndefinedBehavior, Value};

use super::escape::{self, clipped};
use crate::finding::{Arg, Message};

static ENGLISH: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/templates/en");

/// A line of minified code or a model that rambles must not fill the page.
const LONGEST_CODE: usize = 200;
const LONGEST_TEXT: usize = 600;

#[derive(Clone, Copy)]
enum Style {
    Plain,
    Markdown,
}

pub struct Wording {
    templates: HashMap<String, String>,
    environment: Environment<'static>,
}

impl Wording {
    pub fn english() -> Self {
        let mut templates = HashMap::new();
        read_folder(&ENGLISH, &mut templates);
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        Self { templates, environment }
    }

    /// One line for a terminal, a commit status or JSON.
    pub fn plain(&self, message: &Message) -> String {
        self.render(message, Style::Plain)
    }

    /// One line in which no argument can take effect.
    pub fn markdown(&self, message: &Message) -> String {
        self.render(message, Style::Markdown)
    }

    /// The two parts of what a finding says.
    pub fn title_and_body(message: &Message) -> [Message; 2] {
        ["title", "body"].map(|part| Message {
            key: format!("{}.{part}", message.key),
            args: message.args.clone(),
        })
    }

    /// What a finding says, as one plain line.
    pub fn finding(&self, message: &Message) -> String {
        Self::title_and_body(message).map(|part| self.plain(&part)).join(" ").trim().to_owned()
    }

    fn render(&self, message: &Message, style: Style) -> String {
        let args: BTreeMap<String, Value> =
            message.args.iter().map(|(name, arg)| (name.clone(), self.value(arg, style))).collect();
        let rendered = self
            .templates
            .get(&message.key)
            .map(|template| self.environment.render_str(template, args));
        debug_assert!(matches!(rendered, Some(Ok(_))), "no wording for {message:?}: {rendered:?}");
        // A slip in the wording costs one sentence, not the review.
        rendered
            .and_then(Result::ok)
            .map_or_else(|| escape::code(&message.key), |text| text.trim().replace('\n', " "))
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

fn read_folder(folder: &Dir<'_>, templates: &mut HashMap<String, String>) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(folder) => read_folder(folder, templates),
            DirEntry::File(file) => {
                let table = toml::from_slice(file.contents());
                debug_assert!(table.is_ok(), "{}: {table:?}", file.path().display());
                read_table("", table.unwrap_or_default(), templates);
            }
        }
    }
}

fn read_table(prefix: &str, table: toml::Table, templates: &mut HashMap<String, String>) {
    for (name, value) in table {
        match value {
            toml::Value::Table(table) => read_table(&format!("{prefix}{name}."), table, templates),
            toml::Value::String(template) => {
                let earlier = templates.insert(format!("{prefix}{name}"), template);
                debug_assert!(earlier.is_none(), "{prefix}{name} is worded twice");
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_template_compiles() {
        let wording = super::Wording::english();
        assert!(wording.templates.contains_key("verbatim"));
        for (key, template) in &wording.templates {
            assert_eq!(
                wording
                    .environment
                    .template_from_str(template)
                    .err()
                    .map(|error| error.to_string()),
                None,
                "{key}"
            );
        }
    }
}
