//! Reads a TOML file that a person wrote, and says in one line what is wrong with it.

use serde::de::DeserializeOwned;

use crate::change::Text;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub line: u32,
    /// Never quotes a value, which could be a secret.
    pub explanation: String,
}

pub fn parse<T: DeserializeOwned>(text: &Text) -> Result<T, Fault> {
    toml::from_str(text.as_str()).map_err(|error| {
        let line = error.span().map_or(1, |span| text.line_at(span.start));
        Fault { line, explanation: explain(&error.message().replace('\n', "; "), text.line(line)) }
    })
}

fn explain(message: &str, line: &str) -> String {
    let outside_quotes =
        || line.split('#').next().unwrap_or_default().split(['"', '\'']).step_by(2);
    let is_from_prose = |c: &char| !c.is_ascii() && (c.is_whitespace() || "“”„‘’".contains(*c));
    if let Some(odd) = outside_quotes().flat_map(str::chars).find(is_from_prose) {
        return format!(
            "this line has a typographic quote or space (U+{:04X}); type a plain one",
            odd as u32
        );
    }
    if message.starts_with("unknown field") {
        let mut names = message.split('`').skip(1).step_by(2);
        let unknown = names.next().unwrap_or_default();
        return format!("unknown key `{unknown}`; {}", remedy(unknown, &names.collect::<Vec<_>>()));
    }
    if let Some(key) = message.strip_prefix("missing field ") {
        return format!("{key} is missing; add it to this section");
    }
    let is_key = |key: &&str| key.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    let key = line.split_once('=').map(|(key, _)| key.trim()).filter(is_key);
    let expected = message
        .rsplit_once(", expected ")
        .filter(|_| message.starts_with("invalid ") || message.starts_with("unknown "));
    match (key, expected) {
        (Some(key), Some((_, expected))) => format!("`{key}` must be {}", in_plain_words(expected)),
        (None, Some((_, expected))) => format!("this value must be {}", in_plain_words(expected)),
        (Some(key), None) if !message.starts_with(key) => {
            format!("`{key}`: {}", in_plain_words(message))
        }
        _ => message.to_owned(),
    }
}

fn in_plain_words(jargon: &str) -> &str {
    match jargon {
        "a boolean" => "true or false, without quotes",
        "a sequence" => "a list, such as [\"a\", \"b\"]",
        "a string" | "path string" => "text in quotes",
        "usize" | "u16" | "u32" | "u64" => "a whole number, without quotes",
        "f64" => "a number, without quotes",
        "invalid socket address syntax" => {
            "write an address and a port, such as \"127.0.0.1:7878\""
        }
        _ if jargon.starts_with("a nonzero") => "a whole number above 0, without quotes",
        _ if jargon.starts_with("relative URL") => {
            "write a full address, starting with http:// or https://"
        }
        _ => jargon,
    }
}

/// The known name that was probably meant, or else all of them.
pub fn remedy(unknown: &str, known: &[&str]) -> String {
    likeliest(unknown, known.iter().copied()).unwrap_or_else(|| match known {
        [] => "remove it".to_owned(),
        _ => format!("use one of `{}`", known.join("`, `")),
    })
}

pub fn closest<'a>(unknown: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |name: &str| strsim::jaro_winkler(&unknown.to_lowercase(), name);
    known.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|name| likeness(name) > 0.8)
}

pub fn likeliest<'a>(unknown: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    closest(unknown, known).map(|name| format!("did you mean `{name}`?"))
}
