//! From what a rule has to say about a package to findings on changed lines, without a flood.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::change::FileChange;
use crate::checks::Rule;
use crate::finding::{Finding, Message, Severity, Side, Source};

/// More remarks of one kind in one file become a single comment.
const MOST_ALIKE: usize = 3;
pub const MOST_NAMES: usize = 10;

pub struct Remark<'a> {
    file: &'a FileChange,
    side: Side,
    line: u32,
    rule: &'static str,
    pub severity: Severity,
    /// What names it in a list of others of its kind.
    subject: String,
    message: Message,
}

impl<'a> Remark<'a> {
    /// On the first of `lines` that the change adds, or else on the changed line nearest to them.
    pub fn new(
        rule: &Rule,
        file: &'a FileChange,
        lines: &[u32],
        subject: &str,
        message: Message,
    ) -> Self {
        let added = lines.iter().find(|&&line| file.is_changed(Side::New, line));
        let near = lines.iter().copied().find(|&line| line > 0).unwrap_or(1);
        let (side, line) = added.map_or_else(|| nearest(file, near), |&line| (Side::New, line));
        let message = message.code("name", subject);
        Self {
            file,
            side,
            line,
            rule: rule.id,
            severity: rule.severity,
            subject: subject.to_owned(),
            message,
        }
    }

    pub fn on_removed_line(self, line: u32) -> Self {
        if self.file.is_changed(Side::Old, line) {
            Self { side: Side::Old, line, ..self }
        } else {
            self
        }
    }

    fn finding(self, others: &[Self]) -> Finding {
        let named = others.iter().take(MOST_NAMES).map(|other| other.subject.as_str());
        let more = others.len().saturating_sub(MOST_NAMES);
        let list = |message: Message| message.codes("names", named.clone()).number("more", more);
        Finding {
            path: self.file.path.clone(),
            line: self.line,
            side: self.side,
            source: Source::Check,
            rule: self.rule.to_owned(),
            severity: self.severity,
            message: list(self.message).message("others", list(Message::new("deps.others"))),
            quote: self.file.text(self.side).line(self.line).to_owned(),
            suggestion: None,
        }
    }
}

fn nearest(file: &FileChange, line: u32) -> (Side, u32) {
    let next = file.hunks.partition_point(|hunk| hunk.new.end <= line);
    let around = file.hunks.iter().skip(next.saturating_sub(1)).take(2);
    match around.min_by_key(|hunk| line.clamp(hunk.new.start, hunk.new.end).abs_diff(line)) {
        Some(hunk) if hunk.new.is_empty() => (Side::Old, hunk.old.start),
        Some(hunk) => (Side::New, line.clamp(hunk.new.start, hunk.new.end - 1)),
        None => (Side::New, line),
    }
}

/// Of one rule. A line takes one comment, so remarks that share a line are joined too.
pub fn findings(remarks: Vec<Remark<'_>>) -> Vec<Finding> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for remark in remarks {
        let kind = (&remark.file.path, Reverse(remark.severity), remark.message.key.clone());
        kinds.entry(kind).or_default().push(remark);
    }
    let mut findings = Vec::new();
    for mut alike in kinds.into_values() {
        alike.sort_by_key(|remark| (remark.side, remark.line));
        alike.dedup_by(|a, b| a.subject == b.subject);
        let are_few = alike.len() <= MOST_ALIKE;
        while let Some(first) = alike.first() {
            let is_joined = |other: &Remark<'_>| {
                !are_few || (other.side, other.line) == (first.side, first.line)
            };
            let rest = alike.split_off(alike.partition_point(is_joined));
            let first = alike.remove(0);
            findings.push(first.finding(&alike));
            alike = rest;
        }
    }
    findings
}
