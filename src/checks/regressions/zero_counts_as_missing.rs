use super::edited::Edited;
use super::replaced::judge_replacements;
use crate::analysis::{Guard, within};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "zero-counts-as-missing",
    summary: "A test for null becomes a test for truth, on a number or a flag",
    reason: "`0` and `false` are now treated as if no value had been given. Reported when the function \
        compares or calculates with the value or only passes it on, or when its default is a number or `true`.",
    languages: &[Language::Python, Language::JavaScript, Language::TypeScript, Language::Php],
    bad: &[
        Example::new("cache.py", "def is_full(items, limit):\n    if limit:\n        return len(items) >= limit\n").was("def is_full(items, limit):\n    if limit is not None:\n        return len(items) >= limit\n"),
        Example::new("a.js", "function f(a) {\n  g(a.retries || 3);\n}").was("function f(a) {\n  g(a.retries ?? 3);\n}"),
        Example::new("a.js", "function f(a) {\n  if (!a) return;\n  g(a * 2);\n}").was("function f(a) {\n  if (a === undefined) return;\n  g(a * 2);\n}"),
        Example::new("a.js", "function f(a) {\n  if (a.body) send(a.body);\n}").was("function f(a) {\n  if (a.body !== undefined) send(a.body);\n}"),
        Example::new("a.py", "def f(a):\n    g(a or LIMIT)\n").was("def f(a):\n    g(LIMIT if a is None else a)\n"),
    ],
    good: &[
        Example::new("cache.py", "def clear(store):\n    if store:\n        store.clear()\n").was("def clear(store):\n    if store is not None:\n        store.clear()\n"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const TOPICS: &str = "0 zero falsy falsey truthy empty simplify size bytes golf";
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
            (_, Op::Or) if old.is(Kind::Ternary) => {
                let (value, _) = Guard { test: old.condition()?, holds: true }.null_test()?;
                let is_chosen = old.children().any(|it| it.same_as(value));
                new.child(Role::Left).filter(|it| {
                    is_chosen
                        && it.same_as(value)
                        && edited.gains_nothing()
                        && !has_empty_default(new)
                })?
            }
            _ => {
                let (value, is_null) = Guard { test: old, holds: true }.null_test()?;
                let tested =
                    if is_null { new.value().filter(|_| new.op() == Op::Not)? } else { new };
                let mentions = within(change.new.mentions(tested.name()?), edited.new.indices());
                let uses = mentions.iter().take(MOST_MENTIONS).map(|it| it.place());
                let uses: Vec<_> = uses.filter(|it| it.same_as(value)).collect();
                let is_data =
                    uses.iter().all(|it| !matches!(it.role(), Role::Object | Role::Callee))
                        && uses.iter().any(|it| it.passed_to().is_some())
                        && edited.gains_nothing();
                (tested.same_as(value) && (is_data || uses.iter().any(|it| is_number(*it))))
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

/// Then an empty value comes out much the same.
fn has_empty_default(choice: Node) -> bool {
    choice.child(Role::Right).is_some_and(|it| {
        it.is_leaf()
            && !it.is(Kind::Name)
            && it.integer().is_none_or(|it| it == 0)
            && it.boolean() != Some(true)
    })
}
