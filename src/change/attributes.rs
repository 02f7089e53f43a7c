//! The `linguist-*` lines of `.gitattributes`. `git check-attr` reads a commit only from Git 2.40 on.

use globset::{GlobBuilder, GlobMatcher};

use super::Skip;

/// What a repository says of one file; `None` where it says nothing.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Marks {
    generated: Option<bool>,
    vendored: Option<bool>,
}

impl Marks {
    pub fn reason_to_skip(self) -> Option<Skip> {
        let marks = [(self.generated, Skip::Generated), (self.vendored, Skip::Vendored)];
        marks.into_iter().find_map(|(mark, skip)| (mark == Some(true)).then_some(skip))
    }

    /// The repository says that the file is its own work, whatever it looks like.
    pub fn rules_out(self, skip: Skip) -> bool {
        match skip {
            Skip::Vendored => self.vendored == Some(false),
            Skip::Generated | Skip::Minified => self.generated == Some(false),
            _ => false,
        }
    }
}

/// One `.gitattributes` file.
#[derive(Debug, Default)]
pub(super) struct Attributes {
    lines: Vec<(GlobMatcher, Vec<String>)>,
}

impl Attributes {
    pub fn parse(text: &str) -> Self {
        let relevant = text
            .lines()
            .map(str::trim)
            .filter(|line| line.contains("linguist-") && !line.starts_with('#'));
        Self { lines: relevant.filter_map(parse_line).collect() }
    }

    /// `path` is relative to the file's folder. Later lines win, as do deeper files.
    pub fn apply(&self, path: &str, marks: &mut Marks) {
        for attribute in self
            .lines
            .iter()
            .filter(|(glob, _)| glob.is_match(path))
            .flat_map(|(_, attributes)| attributes)
        {
            let (name, value) = attribute.split_once('=').unwrap_or((attribute, "true"));
            let mark =
                (!name.starts_with('!')).then_some(!name.starts_with('-') && value != "false");
            match name.trim_start_matches(['-', '!']) {
                "linguist-generated" => marks.generated = mark,
                "linguist-vendored" => marks.vendored = mark,
                _ => {}
            }
        }
    }
}

fn parse_line(line: &str) -> Option<(GlobMatcher, Vec<String>)> {
    let (pattern, attributes) = match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => line.split_once(char::is_whitespace)?,
    };
    let glob = if pattern.contains('/') {
        pattern.trim_start_matches('/').to_owned()
    } else {
        format!("**/{pattern}")
    };
    let glob =
        GlobBuilder::new(&glob.replace("[[:space:]]", " ")).literal_separator(true).build().ok()?;
    Some((glob.compile_matcher(), attributes.split_whitespace().map(str::to_owned).collect()))
}
