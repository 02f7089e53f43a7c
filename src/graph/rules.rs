//! The two rules, as `proofmark rules` explains them.

use crate::checks::{Example, Family, Rule};
use crate::finding::Severity;

pub const FAMILY: Family =
    Family { title: "Beyond the diff", rules: &[&BROKEN_CALLER, &CROSS_REPO_DRIFT] };

pub const BROKEN_CALLER: Rule = Rule {
    id: "broken-caller",
    severity: Severity::Error,
    summary: "Code outside the diff still uses what the change removes, renames or reshapes",
    reason: "The diff does not show the callers that were forgotten. The rule resolves each use \
        before and after the change, through imports, aliases and declared types, and names those \
        that fitted and no longer do. It also reports a new call or import that does not fit its \
        definition, and an implementer that its interface leaves behind. It compares names, counts, \
        keywords and order, not the types of arguments, and is silent where a name is ambiguous.",
    languages: &[],
    in_tests: true,
    bad: &[Example::new(
        "orders.py",
        "def total(items, tax):\n    return sum(items) * tax\n\n\ntotal([1, 2])\n",
    )
    .was("def total(items):\n    return sum(items)\n\n\ntotal([1, 2])\n")],
    good: &[Example::new(
        "orders.py",
        "def total(items, tax=1):\n    return sum(items) * tax\n\n\ntotal([1, 2])\n",
    )
    .was("def total(items):\n    return sum(items)\n\n\ntotal([1, 2])\n")],
    ..Rule::DEFAULT
};

pub const CROSS_REPO_DRIFT: Rule = Rule {
    id: "cross-repo-drift",
    summary: "A topic, route, environment variable or shared constant stays behind in a sibling",
    reason: "No compiler sees both sides of a string that two services share. When a change gives \
        one up, the rule looks for it on the default branch of each sibling that every reader of the \
        review may see. It is silent about tests and documentation, about names that every program \
        has, such as `PORT` and `/health`, and while this repository still offers the old form.",
    languages: &[],
    bad: &[Example::new("events.py", "bus.publish(\"orders.placed\", order)\n")
        .was("bus.publish(\"orders.created\", order)\n")],
    good: &[Example::new(
        "events.py",
        "bus.publish(\"orders.created\", order)\nbus.publish(\"orders.placed\", order)\n",
    )
    .was("bus.publish(\"orders.created\", order)\n")],
    ..Rule::DEFAULT
};
