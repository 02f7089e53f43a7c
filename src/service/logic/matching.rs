//! Finds again, in the change as it is now, the line of everything that has been said.

use std::collections::{HashMap, VecDeque};

use super::memory::{Said, State};
use super::pass::Sighting;
use super::{Pass, Print};

/// How alike an edited line must be, from 0 to 1, for its finding to be the same one.
const SAME_LINE: f64 = 0.7;
/// Edited lines are compared pair by pair; past this many pairs the rest count as new.
const MOST_COMPARISONS: usize = 10_000;

/// For each of `said`, the index of its sighting. No two share one, and what is fixed has none.
pub(super) fn locate(said: &[Said], pass: &Pass) -> Vec<Option<usize>> {
    let mut matching = Matching {
        said,
        sightings: &pass.sightings,
        places: vec![None; said.len()],
        is_taken: vec![false; pass.sightings.len()],
    };
    // From the surest to the least sure. The last two follow code into another or a renamed file.
    for (by_path, by_context) in [(true, true), (true, false), (false, true), (false, false)] {
        matching.pair_equal_lines(by_path, by_context);
    }
    matching.pair_edited_lines(pass);
    matching.places
}

struct Matching<'a> {
    said: &'a [Said],
    sightings: &'a [Sighting],
    places: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a> Matching<'a> {
    fn lost(&self) -> Vec<(usize, &'a Said)> {
        let all = self.said.iter().enumerate();
        all.filter(|(at, said)| said.state != State::Fixed && self.places[*at].is_none()).collect()
    }

    fn free(&self) -> impl Iterator<Item = (usize, &'a Sighting)> {
        self.sightings.iter().enumerate().filter(|(at, _)| !self.is_taken[*at])
    }

    fn pair(&mut self, said: usize, sighting: usize) {
        self.places[said] = Some(sighting);
        self.is_taken[sighting] = true;
    }

    fn pair_equal_lines(&mut self, by_path: bool, by_context: bool) {
        let key = |print: &'a Print, path: &'a str, context: &'a Print| {
            (print, by_path.then_some(path), by_context.then_some(context))
        };
        let mut free: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (at, seen) in self.free() {
            free.entry(key(&seen.print, &seen.path, &seen.context)).or_default().push_back(at);
        }
        for (at, said) in self.lost() {
            let key = key(&said.identity.print, &said.path, &said.identity.context);
            if let Some(sighting) = free.get_mut(&key).and_then(VecDeque::pop_front) {
                self.pair(at, sighting);
            }
        }
    }

    /// A line that was edited and still has the same fault is neither fixed nor news.
    fn pair_edited_lines(&mut self, pass: &Pass) {
        let mut free: HashMap<_, Vec<_>> = HashMap::new();
        for (at, seen) in self.free() {
            if let Some(finding) = seen.finding.and_then(|at| pass.review.findings.get(at)) {
                free.entry((&seen.path, &finding.rule)).or_default().push((at, &finding.quote));
            }
        }
        let mut comparisons = 0..MOST_COMPARISONS;
        for (at, said) in self.lost() {
            let candidates = free.get(&(&said.path, &said.identity.rule)).into_iter().flatten();
            let likest = candidates
                .zip(&mut comparisons)
                .filter(|((sighting, _), _)| !self.is_taken[*sighting])
                .map(|(&(sighting, quote), _)| (sighting, self.likeness(said, sighting, quote)))
                .filter(|&(_, likeness)| likeness >= SAME_LINE)
                .max_by(|a, b| a.1.total_cmp(&b.1));
            if let Some((sighting, _)) = likest {
                self.pair(at, sighting);
            }
        }
    }

    fn likeness(&self, said: &Said, sighting: usize, quote: &str) -> f64 {
        if self.sightings[sighting].context == said.identity.context {
            return 1.0;
        }
        said.quote.as_ref().map_or(0.0, |old| strsim::sorensen_dice(old, &excerpt(quote)))
    }
}

/// Enough of a line to know it again.
pub(super) fn excerpt(quote: &str) -> String {
    quote.trim().chars().take(200).collect()
}
