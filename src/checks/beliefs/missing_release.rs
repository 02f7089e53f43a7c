use super::uses::earlier;
use crate::analysis::{within, writer};
use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "missing-release",
    summary: "One way out of a function skips the release that the others make",
    reason: "The function frees, closes or unlocks something further down, and an early exit between \
        the acquisition and that release does not. Not reported when the exit is the acquisition's \
        own failure, hands the resource on, or is covered by `defer`, `finally` or a clean-up label.",
    languages: &[
        Language::Python,
        Language::JavaScript,
        Language::TypeScript,
        Language::Go,
        Language::Java,
        Language::Kotlin,
        Language::CSharp,
        Language::C,
        Language::Cpp,
        Language::Php,
        Language::Ruby,
    ],
    bad: &[
        Example::new(
            "cache.go",
            "package cache\n\nfunc (c *Cache) Get(key string) (int, bool) {\n\tc.mu.Lock()\n\tvalue, found := c.items[key]\n\tif !found {\n\t\treturn 0, false\n\t}\n\tc.mu.Unlock()\n\treturn value, true\n}\n",
        ),
        Example::new(
            "a.c",
            "int f(void) { char *b = malloc(9);\nif (!b) return 1;\nif (g(b) < 0) return 2;\nfree(b); return 0; }",
        ),
        Example::new(
            "a.c",
            "int f(void) { struct l *l; int rc;\nif ((rc = list_all(&l)) != 0) goto fail;\nif (g()) goto fail;\nlist_free(l); return 0;\nfail: return 1; }",
        ),
        Example::new(
            "a.py",
            "def f(a):\n    h = open(a)\n    if g():\n        return None\n    b = h.read()\n    h.close()\n    return b\n",
        ),
    ],
    good: &[
        Example::new(
            "cache.go",
            "package cache\n\nfunc (c *Cache) Get(key string) (int, bool) {\n\tc.mu.Lock()\n\tdefer c.mu.Unlock()\n\tvalue, found := c.items[key]\n\treturn value, found\n}\n",
        ),
        Example::new(
            "a.c",
            "char *f(void) { char *b = malloc(9);\nif (g()) goto end;\nif (h()) return b;\nif (i()) { s->b = b; return 0; }\nif (j()) { free(b); return 0; }\nend: free(b); return 0; }",
        ),
        Example::new(
            "a.go",
            "package p\nfunc f() error { h, err := os.Open(a)\nif err != nil { return err }\ng(h)\nh.Close()\nreturn nil }",
        ),
        Example::new(
            "A.java",
            "class A { void f() { l.lock(); try { if (a) return; } finally { l.unlock(); } } }",
        ),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

const RELEASING: &str =
    "free freeaddrinfo kfree close fclose closedir pclose dispose destroy release unlock";
const LOCKING: &str = "lock acquire";
const OPENING: &str =
    "open connect dial create socket accept acquire connection stream reader writer fopen";
/// A function with more nodes between the two than this is not followed.
const FARTHEST: usize = 3000;
const MOST_MENTIONS: usize = 200;

fn check<'t>(code: &Analysis<'t>, release: Node<'t>) -> Option<Report<'t>> {
    let resource = released(release).filter(|_| {
        release.is_statement() || release.parent().is_some_and(|it| it.is(Kind::Await))
    })?;
    let (acquisition, is_lock) = acquisition(code, release, resource)?;
    // The release must be on the way that the function takes when all goes well.
    let main_way = release.statement().parent()? == acquisition.statement().parent()?;
    let span = acquisition.statement().indices().end..release.index();
    if !main_way
        || span.len() > FARTHEST
        || release
            .statement()
            .earlier_siblings()
            .take_while(|it| it.index() > acquisition.index())
            .any(|it| it.is(Kind::Label) || code.always_exits(it))
    {
        return None;
    }
    let function = release.enclosing(Kind::Function).filter(|it| !it.is_named("main"))?;
    let mentions = within(code.mentions(resource.name()?), function.indices());
    if mentions.len() > MOST_MENTIONS {
        return None;
    }
    let places: Vec<_> =
        mentions.iter().map(|it| it.place()).filter(|it| code.same_place(*it, resource)).collect();
    let releases: Vec<_> = places
        .iter()
        .filter_map(|place| place.ancestors().take(3).find(|it| released(*it) == Some(*place)))
        .collect();
    let is_deferred = |it: &Node| {
        it.enclosing(Kind::Function) != Some(function)
            || it.outwards().any(|it| it.is(Kind::Defer) || it.role() == Role::Finally)
    };
    if releases.iter().any(is_deferred) {
        return None;
    }
    let is_exit = |it: &Node| {
        matches!(it.kind(), Kind::Return | Kind::Goto)
            || it.is(Kind::Throw) && is_lock && it.outwards().all(|it| !it.is(Kind::Try))
    };
    let mut exits = code
        .tree
        .nodes_in(span)
        .filter(is_exit)
        .filter(|it| it.enclosing(Kind::Function) == Some(function));
    let leak = exits.find(|&exit| {
        !is_covered(code, exit, acquisition, &releases)
            && !is_own_failure(code, exit, acquisition, resource)
            && !places.iter().any(|place| {
                place.index() > acquisition.indices().end && is_handed_on(*place, exit, is_lock)
            })
    })?;
    let report = Report::at(leak).variant(if is_lock { "lock" } else { "resource" });
    Some(report.quote("resource", resource).quote("release", release).line("released", release))
}

fn released(call: Node<'_>) -> Option<Node<'_>> {
    let is_release = call.is(Kind::Call)
        && call.argument(1).is_none()
        && call
            .name()
            .is_some_and(|it| has_word(it, RELEASING) && !has_word(it, "is set on should"));
    let resource = call.argument(0).or(call.receiver()).filter(|_| is_release)?.bare();
    matches!(resource.kind(), Kind::Name | Kind::Member).then_some(resource)
}

/// The call that last locked the resource or gave the variable its value, and whether it locks.
fn acquisition<'t>(
    code: &Analysis<'t>,
    release: Node<'t>,
    resource: Node<'t>,
) -> Option<(Node<'t>, bool)> {
    let gives_back_lock = has_word(release.name()?, "unlock release");
    for place in earlier(code, resource) {
        let lent = place.parent().filter(|it| it.op() == Op::AddressOf);
        let call = place.method_call().or(lent.unwrap_or(place).passed_to());
        if let Some(call) = call.filter(|it| {
            gives_back_lock
                && it.name().is_some_and(|it| has_word(it, LOCKING) && !has_word(it, "try"))
        }) {
            return call.is_statement().then_some((call, true));
        }
        let source = writer(place).and_then(Node::value).map(Node::bare).or(call.filter(|_| {
            lent.is_some() && !release.argument(0).is_some_and(|it| it.op() == Op::AddressOf)
        }));
        if let Some(source) = source {
            let opens = release.language().is_c()
                || source.name().is_some_and(|it| {
                    has_word(it, OPENING) && !has_word(it, "string byte bytes memory")
                });
            let is_local = code.binding(resource).is_some_and(|it| {
                it.is_local()
                    && !it
                        .declaration
                        .parent()
                        .is_some_and(|it| it.has(Flag::Managed) || it.has(Flag::Static))
            });
            return (source.is(Kind::Call)
                && opens
                && is_local
                && !has_word(release.name()?, "unlock"))
            .then_some((source, false));
        }
    }
    None
}

/// A release that may run before the exit, or after the label that it jumps to.
fn is_covered<'t>(
    code: &Analysis<'t>,
    exit: Node<'t>,
    acquisition: Node<'t>,
    releases: &[Node<'t>],
) -> bool {
    let label = exit.of(Kind::Goto).and_then(|it| {
        let function = exit.enclosing(Kind::Function)?;
        within(code.mentions(it.name()?), function.indices()).iter().find(|it| it.is(Kind::Label))
    });
    let leaves_first = |release: Node<'t>| {
        release
            .outwards()
            .take_while(|it| !it.contains(exit))
            .any(|it| it.is(Kind::Block) && code.always_exits(it))
    };
    releases.iter().any(|&release| {
        let is_before = release.index() > acquisition.index()
            && release.index() < exit.indices().end
            && !leaves_first(release);
        is_before || label.is_some_and(|it| release.index() > it.index())
    })
}

/// Whether the exit's own test is about the resource, or about what its acquisition returned.
fn is_own_failure<'t>(
    code: &Analysis<'t>,
    exit: Node<'t>,
    acquisition: Node<'t>,
    resource: Node<'t>,
) -> bool {
    let tests = exit
        .outwards()
        .take_while(|it| !it.contains(acquisition))
        .filter_map(|it| it.condition().or(it.of(Kind::Switch).and_then(Node::value)));
    let comes_from_acquisition = |name: Node<'t>| {
        code.reaching(name).is_some_and(|sources| sources.iter().any(|it| it.contains(acquisition)))
    };
    let is_about_it = |part: Node<'t>| {
        let is_operand = part.passed_to().is_none_or(|call| {
            call.argument(1).is_none() && code.is_pure(call)
                || call.name().is_some_and(|it| has_word(it, "err error failed unlikely"))
        }) && part.role() != Role::Object;
        part.is(Kind::Name)
            && is_operand
            && (part.same_as(resource) || comes_from_acquisition(part))
            || part.is_named("errno")
    };
    tests.flat_map(Node::descendants).any(is_about_it)
}

/// Returned or stored, or in the exit's own branch passed to something that may release it.
fn is_handed_on(place: Node, exit: Node, is_lock: bool) -> bool {
    let branch = exit.parent().filter(|it| it.contains(place));
    if is_lock {
        return branch.is_some();
    }
    let outer =
        place.parent().filter(|it| matches!(it.kind(), Kind::Cast | Kind::Unary)).unwrap_or(place);
    let is_stored = outer.role() == Role::Value
        && outer.parent().is_some_and(|it| !it.is(Kind::Return))
        || outer.parent().is_some_and(|it| it.is(Kind::List) || it.is(Kind::Map));
    let is_adopted = outer.passed_to().is_some_and(|it| {
        it.has(Flag::New)
            || it.name().is_some_and(|it| {
                has_word(it, "add append push insert set register attach fdopen wrap new")
            })
    });
    place.index() < exit.indices().end
        && (exit.contains(place)
            || is_stored
            || is_adopted
            || branch.is_some() && outer.passed_to().is_some_and(|it| it.argument(1).is_none()))
}
