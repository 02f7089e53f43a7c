use super::edited::Edited;
use super::replaced::judge_replacements;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "removed-await",
    summary: "A call is no longer awaited, though what it calls is unchanged",
    reason: "The code after it now runs before the call has finished, and its failure is lost. Not \
        reported when the result is returned or kept, when the change edits the called function, or \
        when a commit's message speaks of waiting.",
    languages: &[Language::Python, Language::JavaScript, Language::TypeScript, Language::CSharp],
    yields_to: "missing-await",
    bad: &[Example::new(
        "orders.js",
        "async function place(order) {\n  store.save(order);\n  notify(order);\n}\n",
    )
    .was("async function place(order) {\n  await store.save(order);\n  notify(order);\n}\n")],
    good: &[Example::new(
        "orders.js",
        "async function place(order) {\n  return store.save(order);\n}\n",
    )
    .was("async function place(order) {\n  return await store.save(order);\n}\n")],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const TOPICS: &str =
    "await awaits awaiting wait waiting async sync synchronous background block blocking parallel";

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let judge = |edited: &Edited<'t>, old: Node<'t>, new: Node<'t>| {
        let is_dropped =
            old.of(Kind::Await)?.value()?.same_as(new) && new.is(Kind::Call) && new.is_discarded();
        (is_dropped && edited.gains_nothing_but(new))
            .then(|| (new, Report::at(new).or_at(old).quote("call", new)))
    };
    judge_replacements(change, TOPICS, judge)
}
