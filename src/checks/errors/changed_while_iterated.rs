use crate::analysis::{is_self, within};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "changed-while-iterated",
    severity: Severity::Error,
    summary: "A loop adds to or removes from the collection that it walks",
    reason: "Elements are skipped, or the next round raises an error. Not reported when the loop \
        ends right after the change, for a list that grows as a work queue, or for a concurrent \
        collection.",
    languages: &[Language::Python, Language::JavaScript, Language::TypeScript, Language::Java, Language::Kotlin, Language::CSharp, Language::Cpp],
    in_tests: true,
    aliases: "B909 W4701 E4702 modified-iterating-list modified-iterating-dict",
    bad: &[
        Example::new("sessions.py", "for key, session in sessions.items():\n    if session.expired:\n        del sessions[key]\n").fixed("for key, session in list(sessions.items()):"),
        Example::new("a.py", "for a in self.b:\n    self.b.remove(a)\n").fixed("for a in list(self.b):"),
        Example::new("A.java", "class A { void f(List<B> l) { for (B b : l) if (b.c) l.remove(b); } }"),
        Example::new("a.js", "a.forEach((b, i) => { if (b) a.splice(i, 1); });"),
    ],
    good: &[
        Example::new("sessions.py", "for key, session in list(sessions.items()):\n    if session.expired:\n        del sessions[key]\n"),
        Example::new("a.py", "for a in b:\n    b.append(a.c)\n    if a:\n        b.remove(a)\n        break\n"),
        Example::new("A.java", "class A { Set<B> l = ConcurrentHashMap.newKeySet(); void f() { for (B b : l) l.remove(b); } }"),
    ],
    check: Check::Node(&[Kind::ForEach, Kind::Call], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, repeat: Node<'t>) -> Option<Report<'t>> {
    let (walked, body) = match repeat.kind() {
        Kind::ForEach => (repeat.value()?, repeat.body()?),
        _ => {
            (repeat.receiver().filter(|_| repeat.is_named("forEach"))?, repeat.argument(0)?.body()?)
        }
    };
    let collection = match walked.kind() {
        Kind::Call if walked.is_named("items keys values keySet entrySet entries") => {
            walked.receiver()?
        }
        Kind::Call if walked.is_named("enumerate") => walked.argument(0)?,
        _ => walked,
    };
    let changers = changers(code, collection)?;
    let change = |mention: &Node<'t>| {
        let place = mention.place();
        let deletion = place
            .parent_as(Kind::Index, Role::Object)
            .and_then(Node::parent)
            .filter(|it| it.grammar() == "delete_statement");
        let change = place.method_call().filter(|it| it.is_named(changers)).or(deletion)?;
        let keeps_length = change.is_named("splice")
            && change.argument(2).is_some()
            && change.argument(1)?.integer() == Some(1);
        let leaves = |it: Node<'t>| {
            it.is(Kind::Return)
                || it
                    .later_siblings()
                    .take(16)
                    .any(|it| code.always_exits(it) && !it.is(Kind::Continue))
        };
        let goes_on = !change.outwards().take_while(|it| *it != body).any(leaves);
        let is_in_round = change.enclosing(Kind::Function) == body.enclosing(Kind::Function);
        (code.same_place(place, collection)
            && code.is_unchanged(collection, walked, place)
            && goes_on
            && is_in_round
            && !keeps_length)
            .then_some(change)
    };
    let change = within(code.mentions(collection.name()?), body.indices())
        .iter()
        .take(32)
        .find_map(change)?;
    let copy = (repeat.language() == Language::Python)
        .then(|| (walked.span(), format!("list({})", walked.text())));
    Some(
        Report::at(change)
            .or_at(walked)
            .quote("collection", collection)
            .quote("change", change)
            .fix_if(copy),
    )
}

/// The methods that upset an iteration of this collection.
fn changers<'t>(code: &Analysis<'t>, collection: Node<'t>) -> Option<&'static str> {
    let declared =
        || code.binding_at(collection.name()?, collection)?.declaration.parent().map(Node::text);
    let typed = || {
        Some(
            [
                code.binding_at(collection.name()?, collection)?
                    .declaration
                    .parent()?
                    .child(Role::Type)
                    .map_or("", Node::text),
                declared()?,
            ]
            .concat(),
        )
    };
    let is_plain = |kinds: &[&str]| {
        typed().is_some_and(|it| {
            kinds.iter().any(|kind| it.contains(kind))
                && !it.contains("Concurrent")
                && !it.contains("CopyOnWrite")
        })
    };
    let is_concurrent_file = || {
        ["ConcurrentHashMap", "CopyOnWriteArrayList"].iter().any(|it| !code.mentions(it).is_empty())
    };
    match collection.language() {
        _ if !matches!(collection.kind(), Kind::Name | Kind::Member) || is_self(collection) => None,
        // `os.environ` walks a copy of its keys.
        Language::Python if collection.is_named("environ") => None,
        Language::Python => Some("remove pop discard popitem popleft clear add insert"),
        Language::JavaScript | Language::TypeScript => Some("splice shift unshift"),
        Language::CSharp => is_plain(&["List<"]).then_some("Remove RemoveAt Add Insert Clear"),
        Language::Cpp => is_plain(&["vector"]).then_some("erase push_back emplace_back clear"),
        _ => (is_plain(&["List", "Set", "Map"]) && !is_concurrent_file())
            .then_some("remove removeAt add clear"),
    }
}
