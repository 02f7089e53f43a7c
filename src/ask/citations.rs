//! Checks `path:line` in an answer while it is still being written.

use std::fmt;

use regex::regex;
use serde::Serialize;

use super::{Answer, Excerpt};
use crate::secrets;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Citation {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    pub path: String,
    pub line: u32,
}

#[derive(Debug, Clone, Copy)]
pub enum Part<'a> {
    Text(&'a str),
    Citation(&'a Citation),
}

impl fmt::Display for Citation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.repository.iter().try_for_each(|name| write!(f, "{name}/"))?;
        write!(f, "{}:{}", self.path, self.line)
    }
}

impl fmt::Display for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Citation(citation) => citation.fmt(f),
        }
    }
}

pub(super) struct Checker<'e> {
    shown: &'e [&'e Excerpt],
    /// The last word and the space before it: it may turn out to be a citation.
    held: String,
    /// What was said since the last full stop or citation.
    claim: String,
    answer: Answer,
}

impl<'e> Checker<'e> {
    pub fn new(shown: &'e [&'e Excerpt]) -> Self {
        Self { shown, held: String::new(), claim: String::new(), answer: Answer::default() }
    }

    pub fn hear(&mut self, text: &str, on_part: &mut (dyn FnMut(Part<'_>) + Send)) {
        for c in text.chars() {
            if c.is_whitespace() && self.held.ends_with(|last: char| !last.is_whitespace()) {
                self.pass_on(on_part);
            }
            self.held.push(c);
        }
    }

    pub fn finish(mut self, on_part: &mut (dyn FnMut(Part<'_>) + Send)) -> Answer {
        self.pass_on(on_part);
        self.answer
    }

    fn pass_on(&mut self, on_part: &mut (dyn FnMut(Part<'_>) + Send)) {
        let word = secrets::mask(&std::mem::take(&mut self.held)).into_owned();
        let mut done = 0;
        // With the brackets or backticks around it, and the rest of a range.
        let pattern = regex!(
            r"([(\[]?)`?([^ \t\n`(\[:,;*]+)(?::L?|#L)([0-9]{1,7})(?:[-–:]L?[0-9]+)?`?([)\]]?)"
        );
        let found: Vec<_> =
            pattern.captures_iter(&word).filter(|it| self.is_path(&it[2])).collect();
        for found in found {
            let (whole, [opening, path, line, closing]) = (found.get_match(), found.extract().1);
            let before = &word[done..whole.start()];
            done = whole.end();
            let Some(citation) = line.parse().ok().and_then(|line| self.checked(path, line)) else {
                self.answer.dropped += 1;
                let is_enclosed = !opening.is_empty() && !closing.is_empty();
                on_part(Part::Text(&if is_enclosed {
                    before.trim_end().to_owned()
                } else {
                    [before, opening, closing].concat().trim_end_matches(' ').to_owned()
                }));
                continue;
            };
            [
                Part::Text(before),
                Part::Text(opening),
                Part::Citation(&citation),
                Part::Text(closing),
            ]
            .into_iter()
            .for_each(&mut *on_part);
            self.claim.clear();
            if !self.answer.citations.contains(&citation) {
                self.answer.citations.push(citation);
            }
        }
        on_part(Part::Text(&word[done..]));
        self.claim += &word[done..];
        if word.ends_with(['.', '!', '?']) || word.contains('\n') {
            self.claim.clear();
        }
    }

    /// Unlike `12:30`, `localhost:8080` and an address.
    fn is_path(&self, text: &str) -> bool {
        let has_extension =
            text.rsplit_once('.').is_some_and(|(_, it)| it.starts_with(char::is_alphabetic));
        !text.starts_with("//")
            && (has_extension || text.contains('/') || self.shown.iter().any(|it| it.path == text))
    }

    /// It holds if the model was shown that line of that file, and the excerpt has one of the
    /// identifiers that the sentence sets in backticks.
    fn checked(&self, path: &str, line: u32) -> Option<Citation> {
        let path = path.trim_start_matches("./");
        let is_exact = self.shown.iter().any(|it| it.location() == path);
        let is_named = |it: &Excerpt| {
            it.location() == path || !is_exact && it.location().ends_with(&format!("/{path}"))
        };
        let mut candidates = self
            .shown
            .iter()
            .filter(|it| is_named(it) && it.numbered().any(|(own, _)| own == line));
        let excerpt = candidates
            .next()
            .filter(|first| candidates.all(|it| it.location() == first.location()))?;
        let quoted = self.claim.split('`').skip(1).step_by(2);
        let names: Vec<_> = quoted
            .flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'))
            .filter(|it| it.len() > 2)
            .collect();
        let is_there = |name: &&str| {
            excerpt.path.contains(name) || excerpt.lines.iter().any(|it| it.contains(name))
        };
        (names.is_empty() || names.iter().any(is_there)).then(|| Citation {
            repository: excerpt.repository.clone(),
            path: excerpt.path.clone(),
            line,
        })
    }
}
