//! The places that best answer a question in words.
//!
//! Files are ranked by BM25 over the words of their text and of the names that they define, by the
//! words of their paths, and by defining or having an identifier that the question spells out. In
//! each of the best files, the passage is the stretch that has most of the rarer words.

use std::collections::HashMap;

use anyhow::Result;
use serde::Serialize;

use crate::change::{Text, is_documentation};
use crate::checks::is_test_path;
use crate::graph::Index;
use crate::graph::blob::may_be_quoted;
use crate::graph::extract::identifiers;
use crate::graph::store::Depth;
use crate::graph::view::{Naming, Unit, View};
use crate::paths;
use crate::report::clipped;
use crate::syntax::is_listed;
use crate::words::{mentions, words};

const MOST_TERMS: usize = 32;
/// The best files by words, whose text is then searched for whole identifiers.
const MOST_SEARCHED: usize = 48;
const PASSAGE_LINES: u32 = 24;
const LONGEST_LINE: usize = 200;
/// Each relative to a word in the text.
const IN_A_NAME: f64 = 4.0;
const IN_FILE_NAME: f64 = 1.5;
const IN_FOLDER_NAME: f64 = 0.5;
const DEFINED_HERE: f64 = 1.0;
const SPELLED_HERE: f64 = 1.5;
/// Tests and prose repeat the words of the code that they are about.
const IN_TEST: f64 = 0.75;
const IN_PROSE: f64 = 0.6;
/// Of two passages with the same words, one that begins with a definition is the better.
const AT_DEFINITION: f64 = 0.05;
const FILLERS: &str = "a an and are as at be by can do does for from how i if in into is it its of on \
    or our should that the there this to we what when where which who why with";

#[derive(Debug, Clone, Serialize)]
pub struct Passage {
    pub path: String,
    pub first_line: u32,
    /// Masked, and cut where they are very long.
    pub lines: Vec<String>,
    /// The line that has most to do with the question.
    pub best_line: u32,
    /// The definition around that line.
    pub within: Option<String>,
    pub score: f64,
}

struct Term {
    /// Of a word; an identifier of several words is kept as it is spelled.
    stem: String,
    is_identifier: bool,
    weight: f64,
}

/// Rough, but the same for a question and a line.
fn stem(word: &str) -> String {
    let word = word.to_lowercase();
    let bare = ["ation", "ing", "ies", "ied", "ed", "es", "er", "s", "e", "y"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending).filter(|it| it.len() > 2));
    bare.unwrap_or(&word).to_owned()
}

fn weight_in(text: &str, terms: &[Term]) -> f64 {
    let stems: Vec<_> = words(text).map(stem).collect();
    terms.iter().filter(|term| stems.contains(&term.stem)).map(|term| term.weight).sum()
}

impl Index {
    /// One a file, the best first.
    pub fn passages(&self, question: &str, limit: usize) -> Result<Vec<Passage>> {
        self.look_at(Depth::WithoutUses, |view| {
            let (terms, scores) = self.rank(question, view)?;
            let passage = |(path, score): (&str, f64)| {
                Some(passage(&*view.unit(path)?, &*view.text(path)?, &terms, score))
            };
            Ok(best_first(&scores)
                .into_iter()
                .filter(|(path, _)| may_be_quoted(path))
                .filter_map(passage)
                .take(limit)
                .collect())
        })
    }

    fn rank<'a>(
        &'a self,
        question: &str,
        view: &View<'a>,
    ) -> Result<(Vec<Term>, HashMap<&'a str, f64>)> {
        let stored = self.files.stored(&self.store)?;
        let rarity = |count: usize| ((stored.paths.len() as f64 + 1.0) / (count as f64 + 0.5)).ln();
        let (mut terms, mut scores) = (Vec::<Term>::new(), HashMap::new());
        for word in words(question).filter(|word| !is_listed(&word.to_lowercase(), FILLERS)) {
            if terms.len() == MOST_TERMS || terms.iter().any(|term| term.stem == stem(word)) {
                continue;
            }
            let found = self.store.with_word(word, IN_A_NAME)?;
            let found: Vec<_> = found
                .iter()
                .filter_map(|(id, score)| Some((stored.paths.get(id)?, score)))
                .collect();
            let weight = rarity(found.len());
            terms.push(Term { stem: stem(word), is_identifier: false, weight });
            for (path, score) in found
                .into_iter()
                .flat_map(|(paths, score)| paths.iter().map(move |path| (path, score)))
            {
                *scores.entry(path.as_str()).or_default() += score * weight;
            }
        }
        let spelled = identifiers(question).filter(|it| words(it).count() > 1).take(MOST_TERMS);
        let candidates = best_first(&scores);
        for name in spelled {
            let having: Vec<_> = (candidates.iter().take(MOST_SEARCHED))
                .filter(|(path, _)| view.text(path).is_some_and(|it| mentions(it.as_str(), name)))
                .collect();
            let weight = rarity(having.len());
            terms.push(Term { stem: name.to_owned(), is_identifier: true, weight });
            for (path, _) in having {
                *scores.entry(*path).or_default() += SPELLED_HERE * weight;
            }
            let defining = view.naming(name, Naming::Defining, |_, _| true);
            defining.iter().for_each(|path| {
                *scores.entry(*path).or_default() += DEFINED_HERE * rarity(defining.len())
            });
        }
        let asks_for = |word: &str| terms.iter().any(|term| term.stem.starts_with(word));
        for (path, score) in &mut scores {
            *score += IN_FILE_NAME * weight_in(paths::file_name(path), &terms)
                + IN_FOLDER_NAME * weight_in(paths::folder(path), &terms);
            if is_test_path(path) && !asks_for("test") {
                *score *= IN_TEST;
            } else if (is_documentation(path) || paths::stem(path).eq_ignore_ascii_case("changes"))
                && !asks_for("doc")
            {
                *score *= IN_PROSE;
            }
        }
        Ok((terms, scores))
    }
}

fn best_first<'a>(scores: &HashMap<&'a str, f64>) -> Vec<(&'a str, f64)> {
    let mut ranked: Vec<_> = scores.iter().map(|(path, score)| (*path, *score)).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
    ranked
}

fn passage(unit: &Unit, text: &Text, terms: &[Term], score: f64) -> Passage {
    let definitions = &unit.facts.definitions;
    let terms_of = |line| {
        let stems: Vec<_> = words(text.line(line)).take(LONGEST_LINE).map(stem).collect();
        terms
            .iter()
            .enumerate()
            .filter(|(_, term)| match term.is_identifier {
                true => mentions(text.line(line), &term.stem),
                false => stems.contains(&term.stem),
            })
            .fold(0_u64, |set, (at, _)| set | 1 << at)
    };
    let by_line: Vec<_> = (0..=text.line_count()).map(terms_of).collect();
    let weight = |set: u64| {
        terms
            .iter()
            .enumerate()
            .filter(|(at, _)| set & 1 << at != 0)
            .map(|(_, term)| term.weight)
            .sum::<f64>()
    };
    let stretch =
        |first: u32, last: u32| first..=last.min(first + PASSAGE_LINES - 1).min(text.line_count());
    let worth = |lines: std::ops::RangeInclusive<u32>| {
        weight(lines.fold(0, |set, line| set | by_line[line as usize]))
    };
    let named = definitions.iter().filter(|it| it.is_listed()).map(|it| {
        let lines = stretch(it.line, it.last_line.max(it.line + 2));
        (worth(lines.clone()) + weight_in(&it.name, terms) + AT_DEFINITION, lines)
    });
    let plain = (1..=text.line_count()).filter(|line| by_line[*line as usize] != 0).map(|line| {
        let lines = stretch(line.saturating_sub(2).max(1), line + PASSAGE_LINES / 2);
        (worth(lines.clone()), lines)
    });
    let lines = plain
        .chain(named)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map_or(stretch(1, u32::MAX), |(_, lines)| lines);
    let best_line = lines
        .clone()
        .min_by(|a, b| weight(by_line[*b as usize]).total_cmp(&weight(by_line[*a as usize])))
        .unwrap_or(1);
    Passage {
        path: unit.path.clone(),
        first_line: *lines.start(),
        within: definitions
            .iter()
            .rfind(|it| it.is_listed() && it.lines().contains(&best_line))
            .map(|it| it.title()),
        lines: lines.map(|line| clipped(text.line(line), LONGEST_LINE)).collect(),
        best_line,
        score,
    }
}
