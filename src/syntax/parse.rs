//! From text to a grammar's own tree.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{InputEdit, ParseOptions, Parser, Point};

use super::language::Spec;
use super::{MAX_BYTES, Unparsed, safe_to_scan};
use crate::change::{FileChange, Text};

/// Real code takes a twentieth of this; some broken input makes a grammar quadratic.
const BASE_TIME: Duration = Duration::from_secs(3);
const TIME_PER_BYTE: Duration = Duration::from_micros(8);

pub(super) struct Concrete<'t> {
    pub spec: &'static Spec,
    pub text: &'t Text,
    pub tree: tree_sitter::Tree,
    /// What the parser saw of the text.
    shown: Cow<'t, str>,
}

impl<'t> Concrete<'t> {
    pub fn parse(spec: &'static Spec, text: &'t Text) -> Result<Self, Unparsed> {
        let shown = shown(spec, text)?;
        Ok(Self { tree: parse(spec, &shown, None)?, spec, text, shown })
    }

    /// The old version of a file whose new version this is. The parser takes over what the change
    /// left alone. An error that only then appears may come from that, and is worth a second try.
    pub fn before(&self, file: &'t FileChange) -> Result<Self, Unparsed> {
        let (spec, text, shown) = (self.spec, &file.old, shown(self.spec, &file.old)?);
        let reused = self.taken_back(file, &shown).map(|edited| parse(spec, &shown, Some(&edited)));
        let tree = match reused.transpose()? {
            Some(tree) if !tree.root_node().has_error() || self.tree.root_node().has_error() => {
                tree
            }
            _ => parse(spec, &shown, None)?,
        };
        Ok(Self { spec, text, tree, shown })
    }

    fn taken_back(&self, file: &FileChange, old: &str) -> Option<tree_sitter::Tree> {
        let (mut tree, mut ends) = (self.tree.clone(), (self.shown.len(), old.len()));
        // From the end, so that the places of the hunks still to come stay as they are.
        for hunk in file.hunks.iter().rev() {
            let [start, end] = [hunk.new.start, hunk.new.end].map(|at| start_of(&file.new, at));
            let [from, to] = [hunk.old.start, hunk.old.end].map(|at| start_of(&file.old, at));
            if self.shown.get(end.0..ends.0)? != old.get(to.0..ends.1)? {
                return None;
            }
            tree.edit(&InputEdit {
                start_byte: start.0,
                old_end_byte: end.0,
                new_end_byte: start.0 + (to.0 - from.0),
                start_position: start.1,
                old_end_position: end.1,
                new_end_position: Point::new(start.1.row + (to.1.row - from.1.row), to.1.column),
            });
            ends = (start.0, from.0);
        }
        (self.shown.get(..ends.0)? == old.get(..ends.1)?).then_some(tree)
    }
}

fn shown<'t>(spec: &Spec, text: &'t Text) -> Result<Cow<'t, str>, Unparsed> {
    if text.as_str().len() > MAX_BYTES {
        return Err(Unparsed::TooLarge);
    }
    match (spec.prepare)(text.as_str()) {
        Cow::Borrowed(source) => safe_to_scan(spec.language, source),
        Cow::Owned(source) => Ok(safe_to_scan(spec.language, &source)?.into_owned().into()),
    }
}

/// The byte and the point at which a line starts; past the last line, those of the text's end.
fn start_of(text: &Text, line: u32) -> (usize, Point) {
    let (source, last) = (text.as_str(), text.line_count());
    match line <= last {
        true => (text.line_range(line).start, Point::new(line as usize - 1, 0)),
        false if source.is_empty() || source.ends_with('\n') => {
            (source.len(), Point::new(last as usize, 0))
        }
        false => (source.len(), Point::new(last as usize - 1, text.line(last).len())),
    }
}

fn parse(
    spec: &Spec,
    source: &str,
    similar: Option<&tree_sitter::Tree>,
) -> Result<tree_sitter::Tree, Unparsed> {
    let mut parser = Parser::new();
    parser.set_language(&spec.table().grammar).map_err(|_| Unparsed::UnknownLanguage)?;
    let deadline = Instant::now() + BASE_TIME + TIME_PER_BYTE * source.len() as u32;
    let mut in_time = |_: &_| match Instant::now() < deadline {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    let mut read = |offset: usize, _| source.as_bytes().get(offset..).unwrap_or_default();
    parser.parse_with_options(&mut read, similar, Some(options)).ok_or(Unparsed::TooSlow)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Side;
    use crate::syntax::{Parsed, Tree};

    const SAMPLES: &[(&str, &str)] = &[
        ("a.rs", include_str!("scanners.rs")),
        ("a.py", include_str!("../../bench/corpus.py")),
        ("a.sh", include_str!("../../packaging/lib/new-forge")),
        ("a.yaml", include_str!("../../packaging/compose/proofmark.yaml")),
    ];

    #[test]
    fn the_old_side_is_the_same_as_when_parsed_alone() {
        let (mut random, mut compared) = (fastrand::Rng::with_seed(1), 0);
        for (path, source) in SAMPLES.iter().cycle().take(160) {
            let mut lines: Vec<_> = source.lines().collect();
            for _ in 0..random.usize(1..4) {
                let line = lines.remove(random.usize(..lines.len()));
                lines.insert(random.usize(..=lines.len()), line);
            }
            let mut texts = [Text::new(source), Text::new(&lines.join("\n"))];
            random.shuffle(&mut texts);
            let [old, new] = texts;
            let alone = Tree::of_file(path, old.clone()).unwrap();
            let parsed = Parsed::new(&FileChange::new(*path, Some(old), Some(new))).unwrap();
            let outline = |tree: &Tree| -> Vec<_> {
                tree.nodes().map(|node| (node.kind(), node.role(), node.span())).collect()
            };
            if !alone.has_errors() {
                assert_eq!(outline(parsed.tree(Side::Old)), outline(&alone), "{path}");
                compared += 1;
            }
        }
        assert!(compared > 80);
    }
}
