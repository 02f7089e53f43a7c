use super::edited::Edited;
use super::replaced::judge_replacements;
use crate::analysis::{Origin, is_self, within, writer};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "removed-copy",
    summary: "Code that worked on a copy now works on the original",
    reason: "A loop now walks a collection that its body can change, or a function now changes what \
        its caller or its object holds. Not reported when the function gains anything else, or when a \
        commit's message speaks of copies or allocations.",
    yields_to: "changed-while-iterated",
    bad: &[
        Example::new("client.py", "def send(url, headers):\n    sent = headers\n    sent[\"Host\"] = host(url)\n    return get(url, sent)\n")
            .was("def send(url, headers):\n    sent = headers.copy()\n    sent[\"Host\"] = host(url)\n    return get(url, sent)\n"),
        Example::new("a.py", "def f(self):\n    for a in self.open:\n        self.close(a)\n").was("def f(self):\n    for a in list(self.open):\n        self.close(a)\n"),
        Example::new("a.js", "function f(a) {\n  return a.sort();\n}").was("function f(a) {\n  return [...a].sort();\n}"),
        Example::new("a.rb", "def f(a)\n  a.delete(:b)\nend\n").was("def f(a)\n  a = a.dup\n  a.delete(:b)\nend\n"),
    ],
    good: &[
        Example::new("client.py", "def send(url, headers):\n    sent = headers\n    return get(url, sent)\n")
            .was("def send(url, headers):\n    sent = headers.copy()\n    return get(url, sent)\n"),
        Example::new("a.py", "def f(a):\n    for b in a:\n        print(b)\n").was("def f(a):\n    for b in list(a):\n        print(b)\n"),
        Example::new("a.py", "def f(**a):\n    a.pop('b')\n").was("def f(**a):\n    a = a.copy()\n    a.pop('b')\n"),
    ],
    check: Check::Change(check),
    languages: &[Language::Python, Language::JavaScript, Language::TypeScript, Language::Ruby, Language::Java, Language::Kotlin, Language::CSharp],
    ..Rule::DEFAULT
};

const TOPICS: &str = "copy copies copying clone cloning dup allocation allocations allocate perf performance faster \
    mutate mutating simplify";
const COPYING_METHODS: &str = "copy dup clone slice ToList ToArray toList toMutableList";
const COPYING_FUNCTIONS: &str =
    "list dict set tuple copy deepcopy from structuredClone ArrayList HashMap HashSet";
const CHANGING: &str = "append extend insert pop popitem remove clear update setdefault sort reverse push shift \
    unshift splice delete merge! add put putAll addAll Add Remove Clear discard";
const MOST_MENTIONS: usize = 64;

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let judge = |edited: &Edited<'t>, old: Node<'t>, new: Node<'t>| {
        let code = change.new;
        let (copy, original) = match old.kind() {
            Kind::Block => copy_in_place(code, old, new)?,
            _ => (old, Some(new).filter(|it| copied(old).is_some_and(|own| own.same_as(*it)))?),
        };
        let report =
            Report::at(original).or_at(copy).quote("copy", copy).quote("original", original);
        let report = match original.parent_as(Kind::ForEach, Role::Value) {
            Some(walk) => report.variant("loop").quote("change", reentry(walk.body()?)?),
            None => report.variant("shared").quote("change", first_change(code, original)?),
        };
        (is_shared(code, original) && edited.gains_nothing()).then_some((original, report))
    };
    judge_replacements(change, TOPICS, judge)
}

/// The `a` of `a.copy()`, `list(a)`, `a[:]`, `[...a]` and `{**a}`.
fn copied(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        Kind::Call if node.arguments().next().is_none() => {
            node.receiver().filter(|_| node.is_named(COPYING_METHODS))
        }
        Kind::Call => node
            .argument(0)
            .filter(|_| node.is_named(COPYING_FUNCTIONS) && node.arguments().count() == 1),
        Kind::Index => node.object().filter(|_| node.text().ends_with("[:]")),
        Kind::List | Kind::Map => node
            .last_child()
            .filter(|it| it.previous_sibling().is_none())?
            .of(Kind::Spread)?
            .value(),
        _ => None,
    }
}

/// A removed `a = a.copy()`, and the next mention of `a` that changes it.
fn copy_in_place<'t>(
    code: &Analysis<'t>,
    old: Node<'t>,
    new: Node<'t>,
) -> Option<(Node<'t>, Node<'t>)> {
    let step = super::replaced::only_removal(old, new)?;
    let name = step
        .target()
        .filter(|it| step.value().and_then(copied).is_some_and(|own| own.same_as(*it)))?;
    let mentions = within(code.mentions(name.name()?), new.indices());
    Some((
        step.value()?,
        *mentions.iter().take(MOST_MENTIONS).find(|it| change_through(**it).is_some())?,
    ))
}

/// Whether it belongs to the caller, the object or the module.
fn is_shared<'t>(code: &Analysis<'t>, value: Node<'t>) -> bool {
    let is_passed = |it: Node| writer(it).is_some_and(|it| !it.has(Flag::Variadic));
    code.binding(value.base()).is_none_or(|it| {
        !it.is_local() || it.origin == Origin::Parameter && is_passed(it.declaration)
    }) && !value
        .base()
        .parent()
        .is_some_and(|it| it.is(Kind::Call) && value.base().role() == Role::Callee)
}

/// A call by which a loop's body can reach the collection that it walks.
fn reentry(body: Node<'_>) -> Option<Node<'_>> {
    let reaches = |call: &Node| {
        call.receiver()
            .is_some_and(|it| is_self(it) || is_self(it.base()) && call.is_named(CHANGING))
    };
    body.local_descendants().filter(|it| it.is(Kind::Call)).find(reaches)
}

/// Where the value is changed, at once or through the variable that gets it.
fn first_change<'t>(code: &Analysis<'t>, value: Node<'t>) -> Option<Node<'t>> {
    change_through(value).or_else(|| {
        let variable = value.parent().filter(|_| value.role() == Role::Value)?.target()?;
        let reads = &code.binding(variable).filter(|it| it.is_local())?.reads;
        reads
            .iter()
            .filter(|it| it.index() > value.index())
            .take(MOST_MENTIONS)
            .find_map(|it| change_through(*it))
    })
}

fn change_through(value: Node<'_>) -> Option<Node<'_>> {
    let part = value.parent().filter(|_| value.role() == Role::Object);
    let deletion = part.and_then(Node::parent).filter(|it| it.text().starts_with("del"));
    value.method_call().filter(|it| it.is_named(CHANGING)).or(part.and_then(writer)).or(deletion)
}
