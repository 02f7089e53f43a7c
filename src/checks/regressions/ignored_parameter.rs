use super::edited::{Edited, unless_announced};
use super::suppliers::Suppliers;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "ignored-parameter",
    summary: "A parameter is no longer passed on, and nothing else reads it",
    reason: "Callers still give a value, and it silently has no effect. Reported only when the statement \
        that used it stays, the function gains nothing else and the change leaves its callers alone. Not \
        reported when a commit's message names the parameter or speaks of removing or deprecating.",
    bad: &[
        Example::new("client.py", "def fetch(url, timeout):\n    return session.get(url)\n")
            .was("def fetch(url, timeout):\n    return session.get(url, timeout=timeout)\n"),
        Example::new("A.java", "class A { A(int a, int size) {\n  this(a);\n} }")
            .was("class A { A(int a, int size) {\n  this(a, size);\n} }"),
        Example::new("A.cs", "class A {\n  A(int a, int size) : this(a) { }\n}")
            .was("class A {\n  A(int a, int size) : this(a, size) { }\n}"),
    ],
    good: &[
        Example::new("client.py", "def fetch(url):\n    return session.get(url)\n")
            .was("def fetch(url, timeout):\n    return session.get(url, timeout=timeout)\n"),
        Example::new("a.py", "def f(a, size):\n    g(a)\n")
            .was("def f(a, size):\n    log(size)\n    g(a)\n"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const TOPICS: &str =
    "remove removes removed drop deprecate deprecated deprecation ignore ignored stop pass passing";
/// A function often gets these without having asked for them.
const AMBIENT: &str =
    "self cls ctx context req request res response err error event args kwargs options opts";

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let edited = Edited::all(change);
    let lost: Vec<_> = edited
        .iter()
        .filter(|it| it.keeps_parameters())
        .filter_map(|it| ignored(change, it))
        .collect();
    if lost.is_empty() {
        return Vec::new();
    }
    let suppliers = Suppliers::new(change, lost.iter().flat_map(|it| [it.0, it.1]));
    let report = |(read, parameter): (Node<'t>, Node<'t>)| {
        let statement = read.statement();
        let is_planned =
            suppliers.are_callers_edited(parameter.parent()?) || suppliers.are_edited(statement);
        let topics = format!("{TOPICS} {}", read.text().trim_start_matches('$').to_lowercase());
        unless_announced(
            change,
            &topics,
            Vec::from_iter((!is_planned).then(|| Report::at(read).quote("name", read))),
        )
        .pop()
    };
    lost.into_iter().filter_map(report).collect()
}

/// The old version's only read of a parameter, as an argument, and that parameter in the new one.
fn ignored<'t>(change: &Comparison<'_, 't>, edited: &Edited<'t>) -> Option<(Node<'t>, Node<'t>)> {
    let statements =
        |nodes: &mut dyn Iterator<Item = Node<'t>>| nodes.filter(|it| it.is_statement()).count();
    let lost = edited.old.parameters().zip(edited.new.parameters()).find_map(|(old, new)| {
        let name = new.target().filter(|it| {
            it.name().is_some_and(|it| !is_listed(it.trim_start_matches('$'), AMBIENT))
        })?;
        let [read] = change.old.binding(old.target()?)?.reads[..] else { return None };
        // C#'s `: this(a)` is no call in the common form.
        let is_passed = read.passed_to().or(read.parent().filter(|it| it.role() == Role::Init));
        (change.new.binding(name)?.reads.is_empty() && is_passed.is_some()).then_some((read, new))
    })?;
    (edited.gains_nothing() && statements(&mut edited.before()) == statements(&mut edited.after()))
        .then_some(lost)
}
