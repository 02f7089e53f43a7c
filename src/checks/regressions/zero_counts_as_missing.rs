use super::edited::Edited;
use super::replaced::judge_replacements;
use crate::analysis::{Guard, within};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "zero-counts-as-missing",
    summary: "A test for null becomes a test for truth, on a number or a flag",
    reason: "`0` and `false` are now treated as if no value had been given. Reported when the function \
        compares or calculates with the value, or when its default is a number or `true`.",
    languages: &[Language::Python, Language::JavaScript, Language::TypeScript, Language::Php],
    bad: &[
        Example::new("cache.py", "def is_full(items, limit):\n    if limit:\n        return len(items) >= limit\n").was("def is_full(items, limit):\n    if limit is not None:\n        return len(items) >= limit\n"),
        Example::new("a.js", "function f(a) {\n  g(a.retries || 3);\n}").was("function f(a) {\n  g(a.retries ?? 3);\n}"),
        Example::new("a.js", "function f(a) {\n  if (!a) return;\n  g(a * 2);\n}").was("function f(a) {\n  if (a === undefined) return;\n  g(a * 2);\n}"),
    ],
    good: &[
        Example::new("cache.py", "def clear(store):\n    if store:\n        store.clear()\n").was("def clear(store):\n    if store is not None:\n        store.clear()\n"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const TOPICS: &str = "0 zero falsy falsey truthy empty";
const MOST_MENTIONS: usize = 64;

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let judge = |edited: &Edited<'t>, old: Node<'t>, new: Node<'t>| {
        let value = match (old.op(), new.op()) {
            (Op::Coalesce, Op::Or) => {
                let ((value, default), (same, _)) = (old.operands()?, new.operands()?);
                let matters =
                    default.integer().is_some_and(|it| it != 0) || default.boolean() == Some(true);
                Some(same).filter(|it| matters && it.same_as(value))?
            }
            _ => {
                let (value, is_null) = Guard { test: old, holds: true }.null_test()?;
                let tested =
                    if is_null { new.value().filter(|_| new.op() == Op::Not)? } else { new };
                let mentions = within(change.new.mentions(tested.name()?), edited.new.indices());
                let mut uses = mentions.iter().take(MOST_MENTIONS).map(|it| it.place());
                (tested.same_as(value) && uses.any(|it| it.same_as(value) && is_number(it)))
                    .then_some(tested)?
            }
        };
        Some((value, Report::at(new).quote("value", value).quote("old", old)))
    };
    judge_replacements(change, TOPICS, judge)
}

fn is_number(operand: Node) -> bool {
    operand.parent().is_some_and(|it| {
        matches!(
            it.op(),
            Op::Less
                | Op::LessOrEqual
                | Op::Greater
                | Op::GreaterOrEqual
                | Op::Subtract
                | Op::Multiply
        )
    })
}
