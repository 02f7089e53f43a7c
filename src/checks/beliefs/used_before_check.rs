use super::uses::{dereference, earlier, may_change, needs_object};
use crate::analysis::{Guard, writer};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "used-before-check",
    summary: "A value is used first and only then tested for null, emptiness or an error",
    reason: "If the test can ever succeed, the use has already failed. Reported when the test turns \
        the bad case away, at most three statements after the use, or later in the same condition.",
    aliases: "SA5011 SA5001",
    bad: &[
        Example::new(
            "profile.js",
            "function title(user) {\n  const name = user.name;\n  if (!user) return \"Guest\";\n  return name;\n}\n",
        ),
        Example::new(
            "A.java",
            "class A { boolean f(String s) { return s.length() > 0 && s != null; } }",
        ),
        Example::new(
            "a.py",
            "def f(a):\n    b = a[0]\n    if not a:\n        return None\n    return b\n",
        ),
        Example::new(
            "a.go",
            "package p\nfunc f(a []int) int {\nb := a[0]\nif len(a) == 0 { return 0 }\nreturn b }",
        ),
        Example::new(
            "a.go",
            "package p\nfunc f() error {\nr, err := get()\ndefer r.Body.Close()\nif err != nil { return err }\nreturn nil }",
        ),
        Example::new(
            "a.c",
            "int f(struct a *p) { int n = p->n; if (p == NULL) return 0; return n; }",
        ),
    ],
    good: &[
        Example::new(
            "profile.js",
            "function title(user) {\n  if (!user) return \"Guest\";\n  return user.name;\n}\n",
        ),
        Example::new(
            "a.js",
            "function f(a, s) { a = a.next; if (!a) return; const n = s.length; if (!s) return; }",
        ),
        Example::new(
            "a.py",
            "def f(a):\n    b = a[0]\n    a.pop()\n    if not a:\n        return\ndef g(a):\n    c = a and a.d\n    if a is None:\n        return\n",
        ),
        Example::new("a.c", "void f(struct a *p) { g(p->n); if (p) free(p); }"),
        Example::new(
            "A.java",
            "class A { void f(B b) { if (!b.isGood() && !b.isNull()) return; g(); } }",
        ),
    ],
    check: Check::Node(&[Kind::If, Kind::Binary], check),
    ..Rule::DEFAULT
};

const FARTHEST: usize = 3;

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Report<'t>> {
    // The outcomes in which the code gives up, and the start of the code that comes too early.
    let (outcomes, start) = match node.kind() {
        Kind::If if node.is_statement() && code.always_exits(node.child(Role::Then)?) => {
            let options =
                node.condition()?.chain(Op::Or).into_iter().map(|test| Guard::split(test, true));
            (
                options.filter(|it| it.len() == 1).flatten().collect(),
                node.earlier_siblings().take(FARTHEST).last()?,
            )
        }
        Kind::Binary if node.op().is_logical() => {
            let outcome = Guard::split(node.child(Role::Right)?, node.op() == Op::Or);
            (
                outcome
                    .into_iter()
                    .filter(|it| {
                        it.null_test().is_some()
                            && !it
                                .test
                                .ancestors()
                                .take_while(|it| *it != node)
                                .any(|it| it.op().is_logical())
                    })
                    .collect::<Vec<_>>(),
                node,
            )
        }
        _ => return None,
    };
    outcomes.into_iter().find_map(|guard| {
        let (variant, subject, access) =
            too_early(code, guard, start).or_else(|| before_error_check(code, guard, node))?;
        Some(
            Report::at(access)
                .or_at(guard.test)
                .variant(variant)
                .quote("value", subject)
                .quote("access", access)
                .line("test", guard.test),
        )
    })
}

fn too_early<'t>(
    code: &Analysis<'t>,
    guard: Guard<'t>,
    start: Node<'t>,
) -> Option<(&'static str, Node<'t>, Node<'t>)> {
    let absent = guard.presence_test().filter(|(_, is_null)| *is_null).map(|(subject, _)| subject);
    let empty = known_empty(guard)
        .or(absent.filter(|it| it.language() == Language::Python && guard.null_test().is_none()));
    let subject = empty
        .or(absent)
        .filter(|it| code.binding(*it).is_some_and(|it| it.is_local()) && writer(*it).is_none())?;
    let places = earlier(code, subject);
    let fails = |place: &Node<'t>| match empty {
        Some(_) => place.parent_as(Kind::Index, Role::Object).filter(|it| {
            let is_strict = !it.language().is_script()
                && !matches!(it.language(), Language::Php | Language::Ruby)
                || it.role() == Role::Object;
            is_strict
                && writer(*it).is_none()
                && it.child(Role::Key).and_then(Node::integer).is_some()
                && places.first() == Some(place)
        }),
        None if matches!(subject.language(), Language::Rust | Language::Kotlin) => None,
        None => dereference(*place).filter(|it| guard.null_test().is_some() || needs_object(*it)),
    };
    let is_same_test =
        |it: &Guard<'t>| it.test.descendants().take(32).any(|it| it.same_as(subject));
    let access =
        places.iter().take_while(|it| it.index() >= start.index()).filter_map(fails).find(
            |access| {
                let is_assigned = access.outwards().any(|it| {
                    it.is(Kind::Assign)
                        && it.target().is_some_and(|it| {
                            it.descendants().any(|it| it.same_as(subject) && writer(it).is_some())
                        })
                });
                code.dominates(*access, guard.test)
                    && !is_assigned
                    && !access.outwards().any(|it| {
                        it.has(Flag::Optional) || it.is(Kind::Comprehension) || it.is(Kind::Assert)
                    })
                    && !may_change(code, subject, *access, guard.test)
                    && !code.guards(*access).iter().any(is_same_test)
            },
        )?;
    Some((if empty.is_some() { "empty" } else { "null" }, subject, access))
}

/// The collection of `len(a) == 0`, `a.isEmpty()` and their like.
fn known_empty(guard: Guard<'_>) -> Option<Node<'_>> {
    let measured = |it: Node<'_>| it.is_named("len length size count Length Count");
    match guard.comparison() {
        Some((length, op, limit))
            if measured(length)
                && matches!(
                    (op, limit.integer()?),
                    (Op::Equal | Op::LessOrEqual, 0) | (Op::Less, 1)
                ) =>
        {
            length.object().or(length.argument(0)).or(length.receiver())
        }
        None if guard.holds && guard.test.is_named("isEmpty is_empty empty") => {
            guard.test.receiver()
        }
        _ => None,
    }
}

/// Go's `r, err := f()`, then `defer r.Close()`, then `if err != nil`.
fn before_error_check<'t>(
    code: &Analysis<'t>,
    guard: Guard<'t>,
    branch: Node<'t>,
) -> Option<(&'static str, Node<'t>, Node<'t>)> {
    let (error, _) = guard.null_test().filter(|(error, is_null)| {
        !is_null && error.language() == Language::Go && error.text().starts_with("err")
    })?;
    let [source] = code.reaching(error)?[..] else { return None };
    let result =
        source.target()?.of(Kind::List)?.children().next().filter(|it| !it.same_as(error))?;
    let between =
        branch.earlier_siblings().take(FARTHEST).take_while(|it| it.index() > source.index());
    let deferred = between.filter_map(|it| it.of(Kind::Defer)?.value()).find(|call| {
        call.base().same_as(result) && call.receiver().is_some_and(|it| it.is(Kind::Member))
    })?;
    let is_first_check =
        code.binding(error)?.reads.iter().find(|it| it.index() > source.index()) == Some(&error);
    is_first_check.then_some(("error", result, deferred))
}
