use super::edited::Edited;
use super::replaced::{judge_replacements, only_removal};
use crate::analysis::{Guard, Origin, is_self, within, writer};
use crate::checks::names_on;
use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "removed-step",
    summary: "A step that the code around it relies on is left out",
    reason: "A case loses its `break` and runs into the next; a constructor or clean-up method no longer \
        calls its base class's; a field or variable that is still read loses its first value; a freed \
        pointer in a structure is no longer cleared; a way out no longer calls the callback; a listener \
        is no longer taken off; a wait group is no longer told; a value that is still used no longer gets \
        its default or its bound. Not reported when the function gains anything else, \
        or when the change also works on that name elsewhere.",
    yields_to: "used-before-assignment undefined-name",
    bad: &[
        Example::new("keys.c", "void press(int key) {\n    switch (key) {\n    case UP:\n        move(-1);\n    case DOWN:\n        move(1);\n    }\n}\n")
            .was("void press(int key) {\n    switch (key) {\n    case UP:\n        move(-1);\n        break;\n    case DOWN:\n        move(1);\n    }\n}\n"),
        Example::new("A.java", "class A extends B { void close() {\n  g();\n} }").was("class A extends B { void close() {\n  g();\n  super.close();\n} }"),
        Example::new("a.py", "class A:\n    def __init__(self):\n        self.a = 1\n    def f(self):\n        return self.b\n").was("class A:\n    def __init__(self):\n        self.a = 1\n        self.b = None\n    def f(self):\n        return self.b\n"),
        Example::new("a.c", "void f(T *t) {\n  free(t->s);\n}").was("void f(T *t) {\n  free(t->s);\n  t->s = NULL;\n}"),
        Example::new("a.c", "int f(void) {\n  int n;\n  if (g()) n = 1;\n  return n;\n}").was("int f(void) {\n  int n = 0;\n  if (g()) n = 1;\n  return n;\n}"),
        Example::new("A.java", "class A {\n  List<B> all;\n  int f() { return all.size(); }\n}").was("class A {\n  List<B> all = List.of();\n  int f() { return all.size(); }\n}"),
        Example::new("A.cs", "class A : B { void Dispose() {\n  G();\n} }").was("class A : B { void Dispose() {\n  G();\n  base.Dispose();\n} }"),
        Example::new("a.js", "function f(a, done) {\n  if (!a) {\n    return;\n  }\n  g(a, done);\n}").was("function f(a, done) {\n  if (!a) {\n    done();\n    return;\n  }\n  g(a, done);\n}"),
        Example::new("a.js", "function start() { a.on('b', g); }\nfunction stop() {\n  h();\n}").was("function start() { a.on('b', g); }\nfunction stop() {\n  a.off('b', g);\n  h();\n}"),
        Example::new("a.py", "def f(a=None):\n    g(a)\n").was("def f(a=None):\n    if a is None:\n        a = []\n    g(a)\n"),
        Example::new("a.rb", "def f(a)\n  g(a)\nend\n").was("def f(a)\n  a ||= {}\n  g(a)\nend\n"),
        Example::new("a.c", "void f(int n) {\n  g(n);\n}").was("void f(int n) {\n  if (n < 0) n = 0;\n  g(n);\n}"),
        Example::new("a.go", "package a\nfunc f() {\n\twg.Add(1)\n\tgo func() {\n\t\tg()\n\t}()\n}").was("package a\nfunc f() {\n\twg.Add(1)\n\tgo func() {\n\t\tdefer wg.Done()\n\t\tg()\n\t}()\n}"),
    ],
    good: &[
        Example::new("keys.c", "void press(int key) {\n    switch (key) {\n    case UP:\n        move(-1);\n    }\n}\n")
            .was("void press(int key) {\n    switch (key) {\n    case UP:\n        move(-1);\n        break;\n    }\n}\n"),
        Example::new("a.c", "int f(void) {\n  int n;\n  n = g();\n  return n;\n}").was("int f(void) {\n  int n = 0;\n  n = g();\n  return n;\n}"),
        Example::new("a.c", "void f(T *t) {\n  free(t->s);\n  free(t);\n}").was("void f(T *t) {\n  free(t->s);\n  t->s = NULL;\n  free(t);\n}"),
        Example::new("a.py", "def f(a=None):\n    g()\n").was("def f(a=None):\n    if a is None:\n        a = []\n    g()\n"),
        Example::new("a.go", "package a\nfunc f() {\n\tgo func() {\n\t\tg()\n\t}()\n}").was("package a\nfunc f() {\n\twg.Add(1)\n\tgo func() {\n\t\tdefer wg.Done()\n\t\tg()\n\t}()\n}"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const TOPICS: &str = "fall fallthrough super base init initialize initialise initialization initializer cleanup simplify callback listener listeners default defaults fallback clamp limit";
const LIFECYCLE: &str = "init initialize construct dispose close destroy teardown";
const MOST_MENTIONS: usize = 64;

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let judge = |edited: &Edited<'t>, old: Node<'t>, new: Node<'t>| {
        let found = match old.kind() {
            Kind::Declare => uninitialized(change.new, old, new),
            Kind::Block => {
                let step = only_removal(old, new)?;
                if let Some((variant, value)) = correction(step) {
                    let is_used = step.later_siblings().take(MOST_MENTIONS).any(|later| {
                        later.descendants().any(|it| it.same_as(value) && writer(it).is_none())
                    });
                    let report = Report::at(step).variant(variant).quote("name", value);
                    return (is_used && edited.gains_nothing()).then_some((value, report));
                }
                let variant = match step.kind() {
                    Kind::Call | Kind::Defer if leaves_waiting(change, step) => Some("waiting"),
                    Kind::Break => falls_through(change.new, step, new).then_some("break"),
                    Kind::Call if is_completion(change.old, step) => Some("callback"),
                    Kind::Call if leaves_listener(change.new, step) => Some("listener"),
                    Kind::Call => is_base_call(step).then_some("base"),
                    Kind::Assign if leaves_dangling(step) => Some("dangling"),
                    Kind::Assign => is_still_read(change, step).then_some("unset"),
                    _ => None,
                };
                let subject = step.target().unwrap_or(step);
                Some((subject, Report::at(step).variant(variant?).quote("name", subject)))
            }
            _ => None,
        };
        found.filter(|_| edited.gains_nothing())
    };
    judge_replacements(change, TOPICS, judge)
}

/// The value that a step such as `if x < 0 { x = 0 }` or `x ||= []` puts right, and how.
fn correction(step: Node<'_>) -> Option<(&'static str, Node<'_>)> {
    let is_fallback = |it: Node| matches!(it.op(), Op::Or | Op::Coalesce);
    if step.is(Kind::Assign) {
        let (place, value) = (step.target()?, step.value()?);
        let keeps = |it: Node| it.child(Role::Left).is_some_and(|it| it.same_as(place));
        let fills = is_fallback(step) || is_fallback(value) && keeps(value);
        return fills.then_some(("default", place));
    }
    let branch =
        step.of(Kind::If).filter(|it| it.child(Role::Else).is_none())?.child(Role::Then)?;
    let store = branch.last_child().filter(|it| it.previous_sibling().is_none())?;
    let store = store.of(Kind::Assign).filter(|it| it.op() == Op::None)?;
    let (place, value) = (store.target()?, store.value()?);
    let [guard] = Guard::split(step.condition()?, true)[..] else { return None };
    if guard.presence_test().is_some_and(|(it, is_null)| is_null && it.same_as(place)) {
        return Some(("default", place));
    }
    let (_, op, limit) = guard.comparison().filter(|it| it.0.same_as(place))?;
    match op {
        Op::Equal if limit.plain_text() == Some("") => Some(("default", place)),
        Op::Less | Op::LessOrEqual | Op::Greater | Op::GreaterOrEqual
            if limit.same_as(value) && limit.is_literal() =>
        {
            Some(("bound", place))
        }
        _ => None,
    }
}

/// Whether it counts down a wait group or latch that is counted up and awaited as before.
fn leaves_waiting(change: &Comparison, step: Node) -> bool {
    let call = step.of(Kind::Defer).and_then(Node::value).unwrap_or(step);
    let group = call.receiver().filter(|_| call.is_named("Done countDown")).and_then(Node::name);
    let others = |code: &Analysis, group| {
        let calls = code.mentions(group).iter().filter_map(|it| it.place().method_call());
        calls.filter(|it| it.name() != call.name()).count()
    };
    group.is_some_and(|group| {
        others(change.new, group) == others(change.old, group) && others(change.new, group) > 0
    })
}

fn falls_through<'t>(code: &Analysis<'t>, jump: Node<'t>, body: Node<'t>) -> bool {
    let next = body
        .parent_as(Kind::Case, Role::Body)
        .and_then(|it| it.next_sibling()?.body()?.children().next());
    let is_noted = |next: Node| code.tree.has_comment_in(body.span().end..next.span().start);
    code.tree.traits().cases_fall_through
        && jump.next_sibling().is_none()
        && !body.is_leaf()
        && !code.always_exits(body)
        && next.is_some_and(|it| !it.is(Kind::Break) && !is_noted(it))
}

fn is_base_call(call: Node) -> bool {
    let own = call.enclosing(Kind::Function).and_then(Node::name);
    own == call.name()
        && own.is_some_and(|it| has_word(it, LIFECYCLE))
        && names_on(call.text()).next().is_some_and(|it| is_listed(it, "super parent base"))
}

/// Whether it is the last call of the function's callback on its way.
fn is_completion<'t>(code: &Analysis<'t>, call: Node<'t>) -> bool {
    let callback = call.callee().filter(|it| it.is_named("callback cb done next resolve reject"));
    let calls_back =
        |it: Node| it.descendants().any(|it| callback.is_some_and(|own| own.same_as(it)));
    callback.and_then(|it| code.binding(it)).is_some_and(|it| it.origin == Origin::Parameter)
        && call.next_sibling().is_some_and(|it| it.is(Kind::Return) && it.is_leaf())
        && !call.earlier_siblings().any(calls_back)
}

/// Whether it takes off a listener that the new version still adds, and takes off nowhere.
fn leaves_listener<'t>(code: &Analysis<'t>, call: Node<'t>) -> bool {
    let listener =
        call.argument(1).filter(|_| call.is_named("removeEventListener removeListener off"));
    let mentions = code.mentions(listener.and_then(Node::name).unwrap_or_default());
    let mut calls = mentions.iter().take(MOST_MENTIONS).filter_map(|it| it.place().passed_to());
    calls
        .clone()
        .any(|it| it.is_named("addEventListener addListener on") && it.argument(2).is_none())
        && !calls.any(|it| it.name() == call.name())
}

/// Whether it clears a field that was just freed, in a structure that lives on.
fn leaves_dangling(step: Node) -> bool {
    let frees = |statement: Node, place: Node| {
        let is_free = statement.name().is_some_and(|it| has_word(it, "free fclose"));
        let freed = if is_free {
            statement.argument(0)
        } else {
            statement.value().filter(|_| statement.grammar() == "delete_expression")
        };
        freed.is_some_and(|it| it.same_as(place))
    };
    let is_last_use = step
        .enclosing(Kind::Function)
        .and_then(Node::name)
        .is_some_and(|it| it.starts_with('~') || has_word(it, "free destroy delete"));
    let field = step
        .target()
        .filter(|it| it.is(Kind::Member) && step.value().is_some_and(|it| it.is(Kind::Null)));
    let is_replaced = |it: Node, field: Node| {
        frees(it, field.base()) || it.target().is_some_and(|it| it.same_as(field))
    };
    !is_last_use
        && field.is_some_and(|field| {
            step.previous_sibling().is_some_and(|it| frees(it, field))
                && !step.later_siblings().any(|it| is_replaced(it, field))
        })
}

/// Whether it is a Python constructor's only assignment to a field that the class still reads.
fn is_still_read(change: &Comparison, step: Node) -> bool {
    let constructor = step.enclosing(Kind::Function).filter(|it| it.is_named("__init__"));
    let is_plain = constructor
        .and_then(|it| it.enclosing(Kind::Class))
        .is_some_and(|it| it.child(Role::Base).is_none());
    let Some(field) = step.target().filter(|it| is_plain && it.object().is_some_and(is_self))
    else {
        return false;
    };
    let mentions = change.new.mentions(field.name().unwrap_or_default());
    let is_set = |it: &Node| {
        writer(it.place()).is_some()
            && (it.is(Kind::Name)
                || it.enclosing(Kind::Function).is_some_and(|it| it.is_named("__init__")))
    };
    mentions.len() <= MOST_MENTIONS
        && !mentions.iter().any(is_set)
        && mentions.iter().any(|it| it.place().same_as(field) && writer(it.place()).is_none())
}

fn uninitialized<'t>(
    code: &Analysis<'t>,
    old: Node<'t>,
    new: Node<'t>,
) -> Option<(Node<'t>, Report<'t>)> {
    let first = old
        .value()
        .filter(|_| new.is(Kind::Declare) && new.value().is_none() && old.name() == new.name())?;
    let name = new.target()?;
    let binding = code.binding(name).filter(|it| !it.reads.is_empty())?;
    let is_exposed = match new.language() {
        Language::C | Language::Cpp => {
            let is_assigned = |read: &Node<'t>| {
                let earlier = within(&binding.writes, 0..read.index()).iter().take(MOST_MENTIONS);
                earlier.filter_map(|it| writer(*it)).any(|it| code.dominates(it, *read))
            };
            let is_lent = binding
                .reads
                .iter()
                .any(|it| it.parent().is_some_and(|it| it.op() == Op::AddressOf));
            let is_scalar = name.has(Flag::Pointer)
                || new.child(Role::Type).is_some_and(|it| !it.text().contains(['<', ':']));
            first.is_literal()
                && is_scalar
                && !name.has(Flag::Array)
                && binding.is_local()
                && !new.has(Flag::Static)
                && !is_lent
                && !binding.reads.iter().take(MOST_MENTIONS).all(is_assigned)
        }
        Language::Java | Language::CSharp => {
            first.is(Kind::Call) && !binding.is_local() && !new.has(Flag::Constant)
        }
        _ => false,
    };
    is_exposed.then(|| (name, Report::at(new).variant("unset").quote("name", name)))
}
