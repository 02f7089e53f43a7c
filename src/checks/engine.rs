//! Runs the rules over one changed file and turns what they report into findings.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::novelty::{comes_from_another_file, only_new};
use super::report::{Place, Report};
use super::rule::{Check, Comparison, Rule};
use super::suggestion::{self, Edit};
use super::suppression::Suppressions;
use super::test_code::{is_fixture_path, is_published, is_test_code, is_test_path};
use super::{History, NoHistory, catalog};
use crate::analysis::Analysis;
use crate::change::FileChange;
use crate::finding::{Finding, Message, Side, Source};
use crate::syntax::{Kind, Language, Node, Parsed, Tree};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    All,
    SecurityOnly,
}

/// What the change brought into this file.
pub fn run(
    file: &FileChange,
    parsed: &Parsed,
    scope: Scope,
    history: &dyn History,
) -> Vec<Finding> {
    let [old, new] = [Side::Old, Side::New].map(|side| Analysis::new(parsed.tree(side)));
    let comparison = Comparison { file, old: &old, new: &new, history, edited: Default::default() };
    let rules = rules_for(file, Some(new.tree.language()), scope);
    let now = walk(&new, &rules);
    let speaking: Vec<_> = rules.iter().copied().filter(|rule| now.contains_key(rule.id)).collect();
    let (mut now, mut before) = (now, walk(&old, &speaking));
    let suppressions = Suppressions::new(new.tree);
    let mut comments = Comments::new(file, Some(new.tree));
    for rule in rules {
        let reports = match rule.check {
            Check::Change(check) => check(&comparison),
            Check::Text(check) => check(file, history),
            _ => {
                let [now, before] =
                    [&mut now, &mut before].map(|it| it.remove(rule.id).unwrap_or_default());
                let mut reports = only_new(file, rule, now, &before);
                reports.retain(|report| report.node().is_none_or(Node::is_trusted));
                reports
                    .retain(|it| rule.on_moved_code || !comes_from_another_file(file, history, it));
                reports
            }
        };
        if reports.is_empty() || (rule.is_habit)(&comparison) {
            continue;
        }
        let silenced = suppressions.of(rule);
        for report in reports {
            let is_exempt =
                |node: Node| !rule.in_tests && is_test_code(node) || silenced.covers_node(node);
            if !report.node().is_some_and(is_exempt) {
                comments.add(rule, report, |line| silenced.covers(line));
            }
        }
    }
    comments.finish()
}

/// Like [`run`], for a file that has no tree.
pub fn run_on_text(file: &FileChange, scope: Scope, history: &dyn History) -> Vec<Finding> {
    let mut comments = Comments::new(file, None);
    for rule in rules_for(file, None, scope) {
        if let Check::Text(check) = rule.check {
            check(file, history)
                .into_iter()
                .for_each(|report| comments.add(rule, report, |_| false));
        }
    }
    comments.finish()
}

/// Whether the new version, with this line in place of that one, parses and trips no further check.
pub fn accepts_fix(file: &FileChange, parsed: &Parsed, line: u32, fixed: &str) -> bool {
    let edited =
        FileChange::new(&file.path, Some(file.new.clone()), Some(file.new.with_line(line, fixed)));
    Parsed::new(&edited).is_ok_and(|after| {
        suggestion::parses_as_well(after.tree(Side::New), parsed.tree(Side::New), line)
            && run(&edited, &after, Scope::All, &NoHistory).is_empty()
    })
}

fn rules_for(file: &FileChange, language: Option<Language>, scope: Scope) -> Vec<&'static Rule> {
    let (is_test, is_fixture) =
        (is_test_path(&file.path) || is_published(&file.path), is_fixture_path(&file.path));
    let applies = |rule: &&Rule| {
        (rule.languages.is_empty() || language.is_some_and(|it| rule.languages.contains(&it)))
            && (scope == Scope::All || rule.is_security)
            && (rule.in_tests || !is_test)
    };
    catalog().filter(|_| !is_fixture).filter(applies).collect()
}

/// One pass over the tree serves all rules that ask about nodes.
fn walk<'t>(
    code: &Analysis<'t>,
    rules: &[&'static Rule],
) -> HashMap<&'static str, Vec<Report<'t>>> {
    let mut by_kind: Vec<Vec<&Rule>> = vec![Vec::new(); Kind::Other as usize + 1];
    for rule in rules {
        if let Check::Node(kinds, _) | Check::Nodes(kinds, _) = rule.check {
            kinds.iter().for_each(|&kind| by_kind[kind as usize].push(rule));
        }
    }
    let mut reports: HashMap<_, Vec<_>> = HashMap::new();
    for node in code.tree.nodes() {
        for rule in &by_kind[node.kind() as usize] {
            let found = match rule.check {
                Check::Node(_, check) => Vec::from_iter(check(code, node)),
                Check::Nodes(_, check) => check(code, node),
                _ => Vec::new(),
            };
            if !found.is_empty() {
                reports.entry(rule.id).or_default().extend(found);
            }
        }
    }
    reports
}

/// At most one finding for a rule and line, with the edits of all reports there.
struct Comments<'a> {
    file: &'a FileChange,
    tree: Option<&'a Tree>,
    found: Vec<(Finding, Vec<Edit>)>,
    /// Each rule with the hunks in which it speaks, by their first new line.
    speaking: HashSet<(&'static str, u32)>,
    taken: HashMap<(&'static str, Side, u32), usize>,
}

impl<'a> Comments<'a> {
    fn new(file: &'a FileChange, tree: Option<&'a Tree>) -> Self {
        Self { file, tree, found: Vec::new(), speaking: HashSet::new(), taken: HashMap::new() }
    }

    fn add(&mut self, rule: &'static Rule, mut report: Report, is_silenced: impl Fn(u32) -> bool) {
        let fixed_line = suggestion::line_of(&self.file.new, &report.edits);
        let fixed_line = fixed_line.filter(|&line| self.file.is_changed(Side::New, line));
        let Some((side, line)) =
            fixed_line.map(|line| (Side::New, line)).or_else(|| self.anchor(&report))
        else {
            return;
        };
        if side == Side::New && is_silenced(line) {
            return;
        }
        if let Some(hunk) = self.file.hunk_at(side, line).map(|it| it.new.start) {
            if rule.yields_to.split(' ').any(|other| self.speaking.contains(&(other, hunk))) {
                return;
            }
            self.speaking.insert((rule.id, hunk));
        }
        let edits =
            if fixed_line.is_some() { std::mem::take(&mut report.edits) } else { Vec::new() };
        if let Some(&index) = self.taken.get(&(rule.id, side, line)) {
            // A line with two faults is fixed whole or not at all.
            let earlier = &mut self.found[index].1;
            if earlier.is_empty() || edits.is_empty() {
                earlier.clear()
            } else {
                earlier.extend(edits)
            }
            return;
        }
        self.taken.insert((rule.id, side, line), self.found.len());
        let finding = Finding {
            path: self.file.path.clone(),
            line,
            side,
            source: Source::Check,
            rule: rule.id.to_owned(),
            severity: rule.severity,
            message: self.message(rule, report, (side, line)),
            quote: self.file.text(side).line(line).to_owned(),
            suggestion: None,
        };
        self.found.push((finding, edits));
    }

    fn lines_of(&self, place: Place) -> (Side, Range<u32>) {
        match place {
            Place::Line(side, line) => (side, line..line + 1),
            Place::Node(node) if self.tree.is_some_and(|it| std::ptr::eq(it, node.tree())) => {
                (Side::New, node.lines())
            }
            Place::Node(node) => (Side::Old, node.lines()),
        }
    }

    /// A changed line of the fault; failing that, the nearest change in its function, which must
    /// be what caused it.
    fn anchor(&self, report: &Report) -> Option<(Side, u32)> {
        let places =
            || std::iter::once(&report.at).chain(&report.others).map(|it| self.lines_of(*it));
        let first_changed = |(side, lines): (Side, Range<u32>)| {
            let next = self.file.hunks.partition_point(|hunk| hunk.lines(side).end <= lines.start);
            let mut hunks = self.file.hunks[next..]
                .iter()
                .map(|hunk| hunk.lines(side))
                .take_while(|it| it.start < lines.end);
            hunks.find(|it| !it.is_empty()).map(|it| (side, it.start.max(lines.start)))
        };
        let starts = places().map(|(side, lines)| (side, lines.start..lines.start + 1));
        starts
            .chain(places())
            .find_map(first_changed)
            .or_else(|| self.nearest_change(report.node()?))
    }

    fn nearest_change(&self, node: Node) -> Option<(Side, u32)> {
        let (Side::New, own) = self.lines_of(Place::Node(node)) else { return None };
        let around = node
            .ancestors()
            .filter(|it| it.is(Kind::Function))
            .last()
            .unwrap_or(node.tree().root())
            .lines();
        let next = self.file.hunks.partition_point(|hunk| hunk.new.end <= own.start);
        let (earlier, later) = self.file.hunks.split_at(next);
        let mut near = earlier.last().into_iter().chain(later.first());
        let hunk = near.find(|hunk| hunk.new.end > around.start && hunk.new.start < around.end)?;
        let side = if hunk.new.is_empty() { Side::Old } else { Side::New };
        let is_code = |&line: &u32| super::LineId::of(self.file.text(side).line(line)).is_some();
        Some((side, hunk.lines(side).clone().find(is_code).unwrap_or(hunk.lines(side).start)))
    }

    /// A comment that stands away from the fault says where that is.
    fn message(&self, rule: &Rule, report: Report, (side, line): (Side, u32)) -> Message {
        let (fault_side, fault_lines) = self.lines_of(report.at);
        let Message { key: variant, args } = report.message;
        let key = ["checks", rule.id, &variant].join(".").trim_end_matches('.').to_owned();
        let names_lines = args.contains_key("line");
        if fault_side == Side::Old
            || side == Side::New && fault_lines.contains(&line)
            || names_lines
        {
            return Message { key, args };
        }
        Message { key, args }.within("checks.elsewhere").number("line", fault_lines.start as usize)
    }

    fn finish(self) -> Vec<Finding> {
        let mut findings: Vec<_> = self
            .found
            .into_iter()
            .map(|(finding, edits)| Finding {
                suggestion: suggestion::apply(&self.file.new, finding.line, edits),
                ..finding
            })
            .collect();
        if let Some(tree) = self.tree {
            suggestion::withhold_broken(tree, &mut findings);
        }
        findings.sort_by_key(|finding| (finding.side, finding.line));
        super::repeats::fold(&mut findings);
        findings
    }
}
