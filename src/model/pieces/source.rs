use std::borrow::Cow;

use crate::change::Text;
use crate::checks;
use crate::finding::Side;
use crate::model::{Input, prompts};
use crate::secrets::{self, Known};
use crate::syntax::{Definition, Tree};

/// Indentation means nothing in these, and costs a token a line.
const FREE_FORM: &[&str] = &[
    "bash", "c", "cc", "cjs", "cpp", "cs", "csproj", "css", "cxx", "dart", "erb", "ex", "exs",
    "go", "gradle", "groovy", "h", "hcl", "hpp", "htm", "html", "java", "js", "json", "jsx", "kt",
    "kts", "less", "lua", "mjs", "nix", "php", "pl", "proto", "ps1", "rake", "rb", "rs", "scss",
    "sh", "sql", "svelte", "swift", "tf", "tmpl", "toml", "ts", "tsx", "vue", "xml", "zig", "zsh",
];
const PROSE: &[&str] = &["adoc", "markdown", "md", "mdx", "po", "rdoc", "rst", "tex", "txt"];
const PROSE_NAMES: &[&str] = &["authors", "changelog", "changes", "license", "notice", "readme"];
const DATA: &[&str] = &["css", "csv", "json", "less", "scss", "tsv", "xml"];
const SETTINGS: &[&str] = &["cfg", "conf", "ini", "properties", "toml", "yaml", "yml"];

/// In rising order of what a bug there costs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Prose,
    Data,
    Test,
    Settings,
    Logic,
}

/// One changed file as the model may see it.
pub struct Source<'a> {
    pub input: Input<'a>,
    pub path: String,
    pub instructions: String,
    pub old: Cow<'a, Text>,
    pub new: Cow<'a, Text>,
    /// The extension in lower case, or the name if there is none.
    pub kind: String,
    pub keeps_indentation: bool,
    functions: Vec<Definition>,
}

impl<'a> Source<'a> {
    pub fn new(input: Input<'a>) -> Self {
        // A secret that gives itself away in one place is hidden in every other too.
        let texts = [input.file.old.as_str(), input.file.new.as_str()];
        let has_secrets = texts.iter().any(|text| matches!(secrets::mask(text), Cow::Owned(_)));
        let known = has_secrets.then(|| Known::in_texts(texts));
        let harmless = |text: &'a Text| {
            let masked = known.as_ref().map(|known| known.mask(text.as_str()));
            let shown = prompts::without_control_tokens(masked.as_deref().unwrap_or(text.as_str()));
            if shown == text.as_str() { Cow::Borrowed(text) } else { Cow::Owned(Text::new(&shown)) }
        };
        let bare = Self::for_counting(input);
        let mut functions = bare.tree().map(Tree::definitions).unwrap_or_default();
        functions.retain(|definition| definition.is_function);
        Self {
            path: prompts::harmless(&input.file.path).replace(char::is_control, " "),
            instructions: prompts::harmless(input.instructions.trim()),
            old: harmless(&input.file.old),
            new: harmless(&input.file.new),
            functions,
            ..bare
        }
    }

    /// Quick, but with its secrets: not to be shown.
    pub(super) fn for_counting(input: Input<'a>) -> Self {
        let kind = input.file.path.rsplit(['/', '.']).next().unwrap_or_default().to_lowercase();
        Self {
            input,
            path: String::new(),
            instructions: String::new(),
            old: Cow::Borrowed(&input.file.old),
            new: Cow::Borrowed(&input.file.new),
            keeps_indentation: !FREE_FORM.contains(&kind.as_str()),
            kind,
            functions: Vec::new(),
        }
    }

    pub fn text(&self, side: Side) -> &Text {
        match side {
            Side::New => &self.new,
            Side::Old => &self.old,
        }
    }

    /// With its indentation only where that has a meaning.
    pub fn shown(&self, side: Side, line: u32) -> &str {
        let text = self.text(side).line(line);
        if self.keeps_indentation { text.trim_end() } else { text.trim() }
    }

    pub fn tree(&self) -> Option<&'a Tree> {
        self.input.parsed.map(|parsed| parsed.tree(Side::New))
    }

    /// The innermost one around this line.
    pub fn function_at(&self, line: u32) -> Option<&Definition> {
        let begun = self.functions.partition_point(|function| function.lines.start <= line);
        self.functions[..begun].iter().rfind(|function| function.lines.contains(&line))
    }

    pub fn role(&self) -> Role {
        let is = |kinds: &[&str]| kinds.contains(&self.kind.as_str());
        if is(PROSE) || is(PROSE_NAMES) {
            Role::Prose
        } else if is(DATA) {
            Role::Data
        } else if checks::is_test_path(&self.input.file.path) {
            Role::Test
        } else if is(SETTINGS) {
            Role::Settings
        } else {
            Role::Logic
        }
    }
}

pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// By its look alone, so that it also works where there is no tree.
pub fn is_comment(line: &str) -> bool {
    let line = line.trim();
    ["//", "/*", "*/", "* ", "# ", "## ", "-- ", "<!--"].iter().any(|mark| line.starts_with(mark))
        || ["*", "#"].contains(&line)
}
