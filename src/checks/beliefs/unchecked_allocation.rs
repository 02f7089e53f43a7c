use super::uses::{dereference, later};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "unchecked-allocation",
    summary: "The result of an allocation is used without a test for null",
    reason: "When memory runs out, the program writes through a null pointer. A project's own \
        allocator may abort instead of failing, so it counts only if the file tests its result \
        elsewhere.",
    languages: &[Language::C, Language::Cpp],
    bad: &[
        Example::new(
            "list.c",
            "struct node *push(int value) {\n    struct node *node = malloc(sizeof *node);\n    node->value = value;\n    return node;\n}\n",
        ),
        Example::new(
            "a.c",
            "void f(void) { a->b = (char *)my_malloc(n); memcpy(a->b, c, n); }\nvoid g(void) { p = my_malloc(1); if (!p) return; }",
        ),
        Example::new("a.c", "void f(void) { FILE *in = fopen(a, \"r\"); fgets(b, 9, in); }"),
    ],
    good: &[
        Example::new(
            "list.c",
            "struct node *push(int value) {\n    struct node *node = malloc(sizeof *node);\n    if (!node) return NULL;\n    node->value = value;\n    return node;\n}\n",
        ),
        Example::new(
            "a.c",
            "void f(void) { p = xmalloc(1); p->a = 1; q = malloc(1); assert(q); q->a = 1; if ((r = malloc(1))) r->a = 1; }",
        ),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

const ALLOCATORS: [&str; 5] = ["malloc", "calloc", "realloc", "strdup", "zalloc"];
const WRITERS: &str = "memset memcpy memmove strcpy strncpy strcat sprintf";
const STREAM_USERS: &str = "fgets fread fwrite fprintf fputs fscanf fseek fclose";

fn check<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<Report<'t>> {
    let name = call
        .name()
        .filter(|name| *name == "fopen" || ALLOCATORS.iter().any(|it| name.ends_with(it)))?;
    let (place, first) = first_use(code, call)?;
    let is_written = first.passed_to().filter(|it| {
        it.is_named(WRITERS) && it.argument(0) == Some(first)
            || it.is_named(STREAM_USERS) && name == "fopen"
    });
    let access = dereference(first)
        .or(is_written)
        .filter(|_| call.statement().is_statement() && code.guards(first) == code.guards(call))?;
    let is_tested = |other: &Node<'t>| {
        other.parent().and_then(|it| first_use(code, it)).is_some_and(|(_, next)| {
            next.outwards().any(|it| it.role() == Role::Condition) && dereference(next).is_none()
        })
    };
    let can_fail = is_listed(name, "malloc calloc realloc strdup fopen")
        || code.mentions(name).iter().take(64).any(is_tested);
    can_fail.then(|| {
        Report::at(call)
            .or_at(access)
            .code("function", name)
            .quote("value", place)
            .line("line", access)
    })
}

/// The place that a statement stores this call's result in, and its next mention.
fn first_use<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
    let result = call.parent().filter(|it| it.is(Kind::Cast)).unwrap_or(call);
    let store = result.parent().filter(|it| result.role() == Role::Value && it.is_statement())?;
    let place = store.target()?;
    Some((place, *later(code, place, store, store.parent()?).first()?))
}
