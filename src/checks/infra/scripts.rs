//! The simple commands of a shell script, also where a Dockerfile or YAML file holds it as text.

use crate::checks::prelude::*;
use crate::finding::Side;

const PREFIXES: &str = "sudo then do else if ! time exec -";
const SCRIPT_KEYS: &str = "run script before_script after_script command commands";

pub(in crate::checks) struct Command<'t> {
    /// Slices of the source, without their quotes.
    pub words: Vec<&'t str>,
    /// Whether it reads the output of the command before it.
    pub is_piped: bool,
    script: Node<'t>,
}

impl<'t> Command<'t> {
    pub fn program(&self) -> &'t str {
        self.words.first().and_then(|it| it.rsplit('/').next()).unwrap_or_default()
    }

    /// At the line of one of its words.
    pub fn report(&self, word: &str) -> Report<'t> {
        match self.script.language() {
            Language::Shell => Report::at(self.script),
            _ => report_within(self.script, word),
        }
    }
}

/// At the line on which this slice of the node's text begins.
pub(super) fn report_within<'t>(node: Node<'t>, slice: &str) -> Report<'t> {
    let offset = slice.as_ptr().addr().saturating_sub(node.text().as_ptr().addr());
    Report::at_line(Side::New, node.tree().text().line_at(node.span().start + offset))
}

/// Those of a shell's call or pipeline, or of the text of a script; of any other node, none.
pub(in crate::checks) fn commands(node: Node<'_>) -> Vec<Command<'_>> {
    if !is_script(node) {
        return Vec::new();
    }
    let (mut commands, mut words, mut is_piped) = (Vec::new(), Vec::new(), false);
    for token in tokens(node.text()).chain(["\n"]) {
        if !token.starts_with([';', '&', '|', '\n', '(', ')']) {
            let is_prefix = words.is_empty()
                && (is_listed(token, PREFIXES) || token.contains('=') || token.starts_with('-'));
            words.extend((!is_prefix).then(|| token.trim_matches(['"', '\''])));
        } else if !words.is_empty() {
            commands.push(Command { words: std::mem::take(&mut words), is_piped, script: node });
            is_piped = token == "|";
        }
    }
    commands
}

fn is_script(node: Node) -> bool {
    match (node.language(), node.kind()) {
        (Language::Shell, Kind::Call) => true,
        (Language::Shell, Kind::Other) => node.grammar() == "pipeline",
        (Language::Dockerfile, Kind::Text) => {
            node.enclosing(Kind::Call).is_some_and(|it| it.is_named("RUN run"))
        }
        (Language::Yaml, Kind::Text) => node
            .enclosing(Kind::Pair)
            .is_some_and(|it| it.role() != Role::Key && it.is_named(SCRIPT_KEYS)),
        _ => false,
    }
}

/// Words and runs of operators, without comments and continued line ends.
fn tokens(script: &str) -> impl Iterator<Item = &str> {
    static TOKEN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        let word = r#"(?:[^ \t\n;&|()"'\\]|\\.|"[^"]*"|'[^']*')+"#;
        regex::Regex::new(&format!(r"\\\n|#.*\n?|[;&|]+|[\n()]|{word}"))
            .expect("the pattern is valid")
    });
    TOKEN
        .find_iter(script)
        .map(|it| it.as_str())
        .filter(|it| *it != "\\\n")
        .map(|it| if it.starts_with('#') { "\n" } else { it })
}
