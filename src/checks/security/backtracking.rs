//! Finds text on which a backtracking engine takes exponential time.
//!
//! The pattern becomes an automaton with one state for each character that it names. If some word
//! leads from a state back to itself along two different paths, each repeat of that word doubles the
//! work, provided that the match fails in the end.

use std::collections::{BTreeSet, HashSet, VecDeque};

use regex_syntax::ast::parse::ParserBuilder;
use regex_syntax::ast::{AssertionKind, Ast, Repetition, RepetitionKind, RepetitionRange};
use regex_syntax::hir::translate::TranslatorBuilder;
use regex_syntax::hir::{Class, HirKind};

const LONGEST_PATTERN: usize = 2_000;
const MOST_STATES: usize = 300;
const MOST_EDGES: usize = 10_000;
const MOST_STEPS: usize = 200_000;
/// A count that may vary by more than this is as good as unbounded.
const WIDEST_COUNT: u32 = 16;

/// A set of ASCII characters, by bit. The bit of DEL stands for the end of the text.
type Characters = u128;
const END: Characters = 1 << 127;
const LINE_BREAKS: Characters = 1 << b'\n' | 1 << b'\r';

/// A word that makes the match take twice as long each time it is repeated. `flags` has the
/// letters that follow a JavaScript pattern; with `is_whole` the pattern must match all the text.
pub(super) fn slow_word(pattern: &str, flags: &str, is_whole: bool) -> Option<String> {
    if pattern.len() > LONGEST_PATTERN {
        return None;
    }
    let pattern = in_rust_dialect(pattern);
    let pattern = if is_whole { format!("(?:{pattern})$") } else { pattern };
    let mut parser = ParserBuilder::new().ignore_whitespace(flags.contains('x')).build();
    let ast = parser.parse(&pattern).ok()?;
    let states = vec![State::default()];
    let mut automaton = Automaton { pattern: &pattern, flags, states, edges: 0, loops: 0 };
    let whole = automaton.add(&ast)?;
    let whole = automaton.then(Part::at(START), whole)?;
    let mut steps = MOST_STEPS;
    (0..automaton.states.len()).filter(|&state| automaton.states[state].is_in_loop).find_map(
        |state| {
            let word = automaton.two_ways_round(state, &mut steps)?;
            let is_slow = automaton.can_fail(&automaton.way_to(state)?, &word, &whole.last);
            is_slow.then(|| word.into_iter().map(sample).flat_map(shown).collect())
        },
    )
}

/// Escapes what is plain text in other engines and syntax in Rust's.
fn in_rust_dialect(pattern: &str) -> String {
    let (mut result, mut in_class) = (String::new(), false);
    let mut rest = pattern.chars().peekable();
    while let Some(c) = rest.next() {
        match c {
            '\\' => match rest.next().unwrap_or_default() {
                'Z' => result += r"\z",
                literal @ ('<' | '>') => result.push(literal),
                class @ ('w' | 'd' | 's') if in_class && rest.next_if_eq(&'-').is_some() => {
                    result.extend(['\\', class, '\\', '-']);
                }
                other => result.extend(['\\', other]),
            },
            '[' | '&' | '~' if in_class => result.extend(['\\', c]),
            '{' if !rest.peek().is_some_and(char::is_ascii_digit) => result += r"\{",
            _ => {
                in_class = c == '[' || in_class && c != ']';
                result.push(c);
            }
        }
    }
    result
}

const START: usize = 0;

#[derive(Default)]
struct State {
    /// What is read on entering it.
    reads: Characters,
    /// A state is listed once for each way to get there.
    next: Vec<usize>,
    is_in_loop: bool,
}

/// The states with which a part of the pattern can begin and end.
#[derive(Default)]
struct Part {
    first: Vec<usize>,
    last: Vec<usize>,
    may_be_empty: bool,
}

impl Part {
    fn empty() -> Self {
        Self { may_be_empty: true, ..Self::default() }
    }

    fn at(state: usize) -> Self {
        Self { first: vec![state], last: vec![state], may_be_empty: false }
    }
}

struct Automaton<'p> {
    pattern: &'p str,
    flags: &'p str,
    states: Vec<State>,
    edges: usize,
    /// How many loops are around the part that is being added.
    loops: usize,
}

impl Automaton<'_> {
    /// Nothing for a pattern that is too large, or that limits backtracking in ways of its own.
    fn add(&mut self, ast: &Ast) -> Option<Part> {
        match ast {
            Ast::Empty(_) | Ast::Flags(_) => Some(Part::empty()),
            Ast::Assertion(assertion) => match assertion.kind {
                AssertionKind::EndLine | AssertionKind::EndText => self.add_state(END),
                _ => (self.loops == 0).then(Part::empty),
            },
            Ast::Group(group) => self.add(&group.ast),
            Ast::Concat(parts) => parts.asts.iter().try_fold(Part::empty(), |before, ast| {
                let part = self.add(ast)?;
                self.then(before, part)
            }),
            Ast::Alternation(choice) => {
                choice.asts.iter().try_fold(Part::default(), |mut all, ast| {
                    let part = self.add(ast)?;
                    all.first.extend(part.first);
                    all.last.extend(part.last);
                    all.may_be_empty |= part.may_be_empty;
                    Some(all)
                })
            }
            Ast::Repetition(repetition) => self.add_repetition(repetition),
            Ast::Dot(_) if self.flags.contains('s') => self.add_state(!END),
            Ast::Dot(_) => self.add_state(!END & !LINE_BREAKS),
            _ => self.add_state(self.characters(ast)?),
        }
    }

    fn add_repetition(&mut self, repetition: &Repetition) -> Option<Part> {
        let is_possessive = matches!(*repetition.ast, Ast::Repetition(_));
        let (least, most) = match repetition.op.kind {
            RepetitionKind::ZeroOrOne => (0, 1),
            RepetitionKind::ZeroOrMore => (0, u32::MAX),
            RepetitionKind::OneOrMore => (1, u32::MAX),
            RepetitionKind::Range(RepetitionRange::Exactly(count)) => (count, count),
            RepetitionKind::Range(RepetitionRange::AtLeast(least)) => (least, u32::MAX),
            RepetitionKind::Range(RepetitionRange::Bounded(least, most)) => (least, most),
        };
        if is_possessive || least as usize > MOST_STATES {
            return None;
        }
        let is_loop = most - least > WIDEST_COUNT;
        let (mut tail, copies) = (Part::empty(), if is_loop { least.max(1) } else { most });
        for copy in (0..copies).rev() {
            let loops = usize::from(is_loop && copy + 1 == copies);
            self.loops += loops;
            let part = self.add(&repetition.ast)?;
            self.loops -= loops;
            if loops > 0 {
                self.link(&part.last, &part.first)?;
            }
            tail = self.then(part, tail)?;
            tail.may_be_empty |= copy >= least;
        }
        Some(tail)
    }

    fn characters(&self, ast: &Ast) -> Option<Characters> {
        let mut translator = TranslatorBuilder::new().build();
        let bits = |low: u32, high: u32| (low..=high.min(126)).fold(0, |set, c| set | 1 << c);
        let set: Characters = match translator.translate(self.pattern, ast).ok()?.into_kind() {
            HirKind::Literal(bytes) => bits((*bytes.0.first()?).into(), (*bytes.0.first()?).into()),
            HirKind::Class(Class::Unicode(class)) => {
                class.iter().fold(0, |set, it| set | bits(it.start().into(), it.end().into()))
            }
            _ => return None,
        };
        Some(set)
    }

    fn add_state(&mut self, reads: Characters) -> Option<Part> {
        self.states.push(State { reads, next: Vec::new(), is_in_loop: self.loops > 0 });
        (self.states.len() <= MOST_STATES).then(|| Part::at(self.states.len() - 1))
    }

    fn link(&mut self, from: &[usize], to: &[usize]) -> Option<()> {
        self.edges += 1 + from.len() * to.len();
        (self.edges <= MOST_EDGES)
            .then(|| from.iter().for_each(|&it| self.states[it].next.extend(to)))
    }

    fn then(&mut self, mut before: Part, mut after: Part) -> Option<Part> {
        self.link(&before.last, &after.first)?;
        if before.may_be_empty {
            before.first.append(&mut after.first);
        }
        if after.may_be_empty {
            after.last.append(&mut before.last);
        }
        let may_be_empty = before.may_be_empty && after.may_be_empty;
        Some(Part { first: before.first, last: after.last, may_be_empty })
    }

    /// Walks two paths at once, which must part and meet again at `state`.
    fn two_ways_round(&self, state: usize, steps: &mut usize) -> Option<Vec<Characters>> {
        let mut seen = HashSet::new();
        let mut queue = VecDeque::from([((state, state, false), Vec::new())]);
        while let Some(((one, other, have_parted), word)) = queue.pop_front() {
            if (one, other, have_parted) == (state, state, true) {
                return Some(word);
            }
            for (edge, &one) in self.states[one].next.iter().enumerate() {
                for (other_edge, &other) in self.states[other].next.iter().enumerate() {
                    *steps = steps.checked_sub(1)?;
                    let common = self.states[one].reads & self.states[other].reads & !END;
                    let next = (one, other, have_parted || edge != other_edge);
                    if common != 0 && seen.insert(next) {
                        queue.push_back((next, [&word[..], &[common]].concat()));
                    }
                }
            }
        }
        None
    }

    fn way_to(&self, state: usize) -> Option<Vec<Characters>> {
        let (mut seen, mut queue) = (HashSet::new(), VecDeque::from([(START, Vec::new())]));
        while let Some((at, word)) = queue.pop_front() {
            if at == state {
                return Some(word);
            }
            for &next in &self.states[at].next {
                let reads = self.states[next].reads & !END;
                if reads != 0 && seen.insert(next) {
                    queue.push_back((next, [&word[..], &[reads]].concat()));
                }
            }
        }
        None
    }

    /// Whether some ending makes every path fail. A match on the way would stop the engine early.
    fn can_fail(&self, start: &[Characters], word: &[Characters], accepting: &[usize]) -> bool {
        let step = |states: BTreeSet<usize>, read: Characters| {
            let next = states.iter().flat_map(|&it| &self.states[it].next).copied();
            let next: BTreeSet<_> = next.filter(|&it| self.states[it].reads & read != 0).collect();
            (!accepting.iter().any(|it| next.contains(it))).then_some(next)
        };
        let text = start.iter().chain(word.iter().cycle().take(word.len() * WIDEST_COUNT as usize));
        let Some(states) = text.map(|&it| 1 << sample(it)).try_fold(BTreeSet::from([START]), step)
        else {
            return false;
        };
        let fails_after =
            |c: u8| [1 << c, 1 << b'!', END].into_iter().try_fold(states.clone(), step);
        (b' '..=b'~').chain(*b"\n").any(|c| fails_after(c).is_some())
    }
}

/// The member that is easiest to read.
fn sample(set: Characters) -> u8 {
    let mut candidates =
        (b'a'..=b'z').chain(b'0'..=b'9').chain(b'!'..=b'~').chain((0..=b' ').rev());
    candidates.find(|c| set & 1 << c != 0).unwrap_or_default()
}

fn shown(byte: u8) -> Vec<char> {
    if byte.is_ascii_control() {
        char::from(byte).escape_default().collect()
    } else {
        vec![byte.into()]
    }
}

#[cfg(test)]
mod tests {
    use super::slow_word;

    #[test]
    fn names_the_word_that_doubles_the_work() {
        for (pattern, word) in [
            (r"^(a+)+$", "a"),
            (r"^(\w|\d)*!", "0"),
            (r"^(\w+\s?)*$", "a"),
            (r"^(a|aa)+$", "aa"),
            (r"^([\w-.]+)*@x\Z", "a"),
            (r#""(\\.|[^"])*""#, r"\a"),
            (r"^(\s*,\s*)+x", " ,"),
        ] {
            let sorted = |word: &str| word.bytes().collect::<std::collections::BTreeSet<_>>();
            let found = slow_word(pattern, "", false).unwrap_or_default();
            assert!(sorted(word).is_subset(&sorted(&found)), "{pattern}: {found:?}");
        }
    }

    #[test]
    fn accepts_what_is_unambiguous_or_cannot_fail() {
        for pattern in [
            r"(a+)+",
            r"^(\w+\.)+\w+$",
            r"^(ab|ac)*$",
            r"^([0-9a-f]{2})+$",
            r"^(a++)+$",
            r"^(?>a+)+$",
            r"^(\b\w+\s?)*$",
            r#""(\\.|[^"\\])*""#,
            r"^(.|\n)*x",
            r"^(\d{1,3}\.){3}\d{1,3}$",
            r"(((((){250}){250}){250}){250}){250}",
        ] {
            assert_eq!(slow_word(pattern, "", false), None, "{pattern}");
        }
    }

    #[test]
    fn heeds_flags_and_whole_matches() {
        assert!(slow_word(r"(a+)+", "", true).is_some());
        assert!(slow_word(r"^(.|\n)*x", "s", false).is_some());
    }
}
