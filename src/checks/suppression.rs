//! The comments and annotations with which authors silence their linters.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use super::rule::Rule;
use crate::syntax::{Node, Role, Tree, is_listed};

#[derive(Clone, Copy)]
enum Reach {
    Line,
    NextLine,
    /// Its own line, or when it stands alone the statement that follows.
    Statement,
    /// Its own line, or when it stands alone everything up to this text.
    Until(&'static str),
    File,
}

/// Where one marker begins another, the longer is first.
const MARKERS: &[(&str, Reach)] = &[
    ("proofmark: ignore", Reach::Statement),
    ("flake8: noqa", Reach::File),
    ("ruff: noqa", Reach::File),
    ("noqa", Reach::Line),
    ("nosec", Reach::Statement),
    ("nosemgrep", Reach::Statement),
    ("nosonar", Reach::Line),
    ("nolintnextline", Reach::NextLine),
    ("nolint", Reach::Statement),
    ("eslint-disable-next-line", Reach::NextLine),
    ("eslint-disable-line", Reach::Line),
    ("eslint-disable", Reach::Until("eslint-enable")),
    ("biome-ignore", Reach::NextLine),
    ("shellcheck disable", Reach::Statement),
    ("pylint: disable-next", Reach::NextLine),
    ("pylint: disable", Reach::Until("pylint: enable")),
    ("rubocop:disable", Reach::Until("rubocop:enable")),
    ("phpcs:ignore", Reach::Statement),
    ("hadolint ignore", Reach::Statement),
    ("type: ignore", Reach::Line),
];

struct Directive {
    marker: &'static str,
    /// In lower case. None names every rule.
    codes: Vec<String>,
    lines: Range<u32>,
}

pub(super) struct Suppressions<'t> {
    tree: &'t Tree,
    directives: OnceCell<Vec<Directive>>,
}

/// The lines on which one rule is silenced.
pub(super) struct Silenced<'t> {
    tree: &'t Tree,
    rule: &'static Rule,
    /// Sorted, and none overlaps another.
    lines: Vec<Range<u32>>,
}

impl<'t> Suppressions<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        Self { tree, directives: OnceCell::new() }
    }

    pub fn of(&self, rule: &'static Rule) -> Silenced<'t> {
        let aliases = rule.aliases.to_ascii_lowercase();
        let names_rule = |directive: &&Directive| match (directive.marker, &directive.codes[..]) {
            ("nosec", []) => rule.is_security,
            ("type: ignore", []) => {
                is_listed("name-defined", &aliases) || is_listed("call-arg", &aliases)
            }
            (_, []) => true,
            (_, codes) => codes.iter().any(|code| {
                let short = code.rsplit('/').next().unwrap_or(code);
                code == "all"
                    || code == rule.id
                    || is_listed(short, &aliases)
                    || code == "gosec" && rule.is_security
            }),
        };
        let directives = self.directives.get_or_init(|| directives(self.tree));
        let mut lines: Vec<_> =
            directives.iter().filter(names_rule).map(|it| it.lines.clone()).collect();
        lines.sort_by_key(|lines| lines.start);
        lines.dedup_by(|next, lines| {
            let overlaps = next.start <= lines.end;
            if overlaps {
                lines.end = lines.end.max(next.end);
            }
            overlaps
        });
        Silenced { tree: self.tree, rule, lines }
    }
}

impl Silenced<'_> {
    pub fn covers(&self, line: u32) -> bool {
        let next = self.lines.partition_point(|lines| lines.end <= line);
        self.lines.get(next).is_some_and(|lines| lines.contains(&line))
    }

    /// By a comment at either end of the node or the start of its statement, or by an annotation
    /// such as `#[allow(...)]` around it.
    pub fn covers_node(&self, node: Node) -> bool {
        let names_rule = |decorator: Node| {
            let mut words = decorator.text().split(|c| !is_code_character(c));
            words.any(|word| word == self.rule.id || is_listed(word, self.rule.aliases))
        };
        let decorators = |outer: Node<'_>| {
            outer.children().take_while(|it| it.role() == Role::Decorator).any(names_rule)
        };
        let lines = [node.line(), node.lines().end - 1, node.statement().line()];
        std::ptr::eq(node.tree(), self.tree)
            && (lines.into_iter().any(|line| self.covers(line)) || node.ancestors().any(decorators))
    }
}

fn directives(tree: &Tree) -> Vec<Directive> {
    let statements = OnceCell::new();
    let mut directives = Vec::new();
    // Read backwards, so that the end of a region is known at its start.
    let mut region_ends: HashMap<&str, u32> = HashMap::new();
    let comments: Vec<_> = tree.comments().collect();
    for &(line, comment) in comments.iter().rev() {
        let text = comment.to_ascii_lowercase();
        for (_, reach) in MARKERS {
            match reach {
                Reach::Until(end) if text.contains(end) => region_ends.insert(end, line),
                _ => None,
            };
        }
        let stands_alone = comment.trim().starts_with(tree.text().line(line).trim());
        let next = || {
            (line + comment.trim().lines().count() as u32..)
                .take(20)
                .find(|&it| !is_comment_or_blank(tree.text().line(it)))
                .unwrap_or(line + 1)
        };
        let mut read = Vec::new();
        for &(marker, reach) in MARKERS {
            let Some(at) = find_marker(&text, marker)
                .filter(|_| !read.iter().any(|it: &&str| it.contains(marker)))
            else {
                continue;
            };
            read.push(marker);
            let lines = match reach {
                Reach::File => 1..u32::MAX,
                Reach::NextLine => next()..next() + 1,
                Reach::Until(end) if stands_alone => {
                    line..region_ends.get(end).copied().unwrap_or(u32::MAX)
                }
                Reach::Statement if stands_alone => {
                    let ends: &HashMap<u32, u32> = statements.get_or_init(|| statement_ends(tree));
                    let heads_file = marker == "shellcheck disable"
                        && tree.root().children().next().is_some_and(|it| it.line() > line);
                    line..if heads_file {
                        u32::MAX
                    } else {
                        ends.get(&next()).copied().unwrap_or(next() + 1)
                    }
                }
                _ => line..line + 1,
            };
            directives.push(Directive {
                marker,
                codes: codes(marker, &text[at + marker.len()..]),
                lines,
            });
        }
    }
    directives
}

/// A marker counts at the start of a comment or of a second comment inside it, not in prose.
fn find_marker(comment: &str, marker: &str) -> Option<usize> {
    let starts_comment = |&at: &usize| comment[..at].trim_end().ends_with(['#', '/', '*']);
    comment.match_indices(marker).map(|(at, _)| at).find(starts_comment)
}

fn codes(marker: &str, rest: &str) -> Vec<String> {
    let list =
        rest.split(" --").next().and_then(|it| it.split(['#', '*']).next()).unwrap_or_default();
    let words = list.split(|c| !is_code_character(c)).filter(|word| !word.is_empty());
    // After these markers a word without a digit is a remark.
    let is_code = |word: &&str| {
        !(marker.ends_with("noqa") || marker.starts_with("nos"))
            || word.contains(|c: char| c.is_ascii_digit() || c == '-')
    };
    words.filter(is_code).map(str::to_owned).collect()
}

fn is_code_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '/')
}

fn is_comment_or_blank(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with("# ") || line.starts_with("//")
}

/// By the line on which a statement starts, the first line after it.
fn statement_ends(tree: &Tree) -> HashMap<u32, u32> {
    let statements = tree.nodes().rev().filter(|node| node.is_statement());
    statements.map(|node| (node.line(), node.lines().end)).collect()
}
