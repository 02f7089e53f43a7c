//! Raises one requirement in the text of its manifest, and changes no other byte.

use super::manifest::{Manifest, Wanted};
use super::source::Literal;
use super::{Ecosystem, version};
use crate::change::Text;
use crate::finding::Message;
use crate::paths;

/// Where a manifest says which versions of a package it takes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Declaration {
    /// Of the file that spells out the range, which may be the workspace's.
    pub path: String,
    /// Says which command brings the lock file in line.
    pub refresh: Message,
    ecosystem: Ecosystem,
    range: Literal,
    /// The range is a variable that other packages use too.
    is_shared: bool,
}

impl Declaration {
    pub(super) fn new(manifest: &Manifest, wanted: &Wanted<'_>, is_shared: bool) -> Self {
        Self {
            path: wanted.written_in.path.clone(),
            refresh: refresh(manifest, wanted),
            ecosystem: manifest.ecosystem(),
            range: wanted.range.clone(),
            is_shared,
        }
    }
}

fn refresh(manifest: &Manifest, wanted: &Wanted<'_>) -> Message {
    let file = manifest.locks.first().unwrap_or(&manifest.file);
    let is_compiled = file.format.ecosystem == Ecosystem::PyPI && file.listing.is_exhaustive;
    let template = match () {
        () if !is_compiled => file.format.refresh,
        () if wanted.own.hashes.is_empty() => "pip-compile --output-file {file}",
        () => "pip-compile --generate-hashes --no-reuse-hashes --output-file {file}",
    };
    // Someone will paste this into a shell.
    let word = |text: &str| {
        let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "@/._:+-".contains(c));
        if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
    };
    let fill = |part: &str| match part {
        "{name}" => word(wanted.name),
        "{file}" => word(paths::file_name(&file.path)),
        _ => part.to_owned(),
    };
    let key = match () {
        () if template.is_empty() => return Message::new("deps.refresh.nothing"),
        () if is_compiled || !manifest.locks.is_empty() => "deps.refresh.lock",
        () => "deps.refresh.install",
    };
    let command = template.split(' ').map(fill).collect::<Vec<_>>().join(" ");
    Message::new(key)
        .code("command", command)
        .codes("folder", Some(file.folder()).filter(|folder| !folder.is_empty()))
}

/// `content` is that of the one file in which all the declarations are, each with its new minimum.
pub fn raise(content: &[u8], declarations: &[(&Declaration, &str)]) -> Result<Vec<u8>, Message> {
    let text = Text::decode(content);
    let mut edits = Vec::new();
    for (declaration, minimum) in declarations {
        let Declaration { path, range, .. } = declaration;
        let refusal = |key: &str| {
            Message::new(key)
                .code("path", path)
                .code("range", &range.text)
                .code("version", *minimum)
        };
        let offset = range.offset.ok_or_else(|| refusal("deps.raise.not-written"))?;
        if declaration.is_shared {
            return Err(refusal("deps.raise.shared").number("line", text.line_at(offset) as usize));
        }
        let raised = raised(declaration, minimum).ok_or_else(|| refusal("deps.raise.bounded"))?;
        let start = offset_in(content, &text, offset)
            .filter(|&start| content[start..].starts_with(range.text.as_bytes()))
            .ok_or_else(|| refusal("deps.raise.encoding"))?;
        edits.push((start, range.text.len(), raised));
    }
    edits.sort();
    edits.dedup_by_key(|(start, ..)| *start);
    let mut content = content.to_vec();
    for (start, length, raised) in edits.into_iter().rev() {
        content.splice(start..start + length, raised.into_bytes());
    }
    Ok(content)
}

/// The text has lost the file's byte-order mark and carriage returns.
fn offset_in(content: &[u8], text: &Text, offset: usize) -> Option<usize> {
    let number = text.line_at(offset);
    let before = text.as_str().get(text.line_range(number).start..offset)?;
    let body = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content);
    let lines = body.split_inclusive(|&byte| byte == b'\n').take(number as usize - 1);
    let start = content.len() - body.len() + lines.map(<[u8]>::len).sum::<usize>();
    content[start..].starts_with(before.as_bytes()).then_some(start + before.len())
}

/// Keeps the operator. Nothing when the range would still shut the version out.
fn raised(declaration: &Declaration, minimum: &str) -> Option<String> {
    let (ecosystem, range) = (declaration.ecosystem, declaration.range.text.as_str());
    let minimum = minimum.trim_start_matches('v');
    // An advisory is someone else's text too.
    version::is_release(minimum).then_some(())?;
    let is_passed = |clause: &version::Clause<'_>| {
        !clause.operator.contains(['<', '!'])
            && version::compare(ecosystem, clause.version, minimum).is_le()
    };
    let at_least = match ecosystem {
        Ecosystem::Npm | Ecosystem::Packagist => "^",
        Ecosystem::PyPI => ">=",
        Ecosystem::RubyGems => ">= ",
        _ => "",
    };
    let raised = match version::clauses(range).filter(is_passed).last() {
        Some(clause) => {
            // Alternatives before it have only older versions.
            let start = range[..clause.span.start].rfind('|').map_or(0, |at| at + 1);
            let before = range[start..clause.span.start].trim_start();
            let operator = match clause.operator {
                "" | "=" | "==" if version::has_wildcard(clause.version) => at_least,
                ">" => ">=",
                _ => &range[clause.span.start..clause.span.end - clause.version.len()],
            };
            let prefix = if clause.version.starts_with('v') { "v" } else { "" };
            format!("{before}{operator}{prefix}{minimum}{}", &range[clause.span.end..])
        }
        // It asks for more already.
        None if version::clauses(range).any(|clause| !clause.operator.contains(['<', '!'])) => {
            return Some(range.to_owned());
        }
        None => match (ecosystem, range) {
            (Ecosystem::RubyGems, "") => format!(", \">= {minimum}\""),
            (Ecosystem::PyPI, _) if !range.is_empty() => format!(">={minimum},{range}"),
            (Ecosystem::RubyGems, _) => return None,
            _ if range.contains(['<', '!']) => return None,
            _ => format!("{at_least}{minimum}"),
        },
    };
    let is_met = ecosystem == Ecosystem::Go
        || version::satisfies(ecosystem, &raised, minimum) != Some(false);
    // Maven and NuGet write an upper bound without an operator.
    let is_interval =
        matches!(ecosystem, Ecosystem::Maven | Ecosystem::NuGet) && range.contains(',');
    (is_met && !is_interval).then_some(raised)
}
