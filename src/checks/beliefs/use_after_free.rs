use super::uses::{dereference, later};
use crate::analysis::writer;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "use-after-free",
    severity: Severity::Error,
    summary: "Memory is used or freed again after it was freed",
    reason: "The allocator may have given it to something else by then. Also covers a loop that \
        frees a node and then steps to `node->next`.",
    languages: &[Language::C, Language::Cpp],
    is_security: true,
    bad: &[
        Example::new(
            "list.c",
            "void clear(struct node *head) {\n    for (struct node *n = head; n; n = n->next)\n        free(n);\n}\n",
        ),
        Example::new("a.c", "void f(struct a *p) { free(p); free(p->b); }"),
        Example::new("a.cpp", "int f(A *p) { delete p; return p->b; }"),
    ],
    good: &[
        Example::new(
            "list.c",
            "void clear(struct node *head) {\n    while (head) {\n        struct node *next = head->next;\n        free(head);\n        head = next;\n    }\n}\n",
        ),
        Example::new(
            "a.c",
            "void f(struct a *p) { if (a) { free(p); return; } free(p->b); p->b = g(); p->b->c = 1; free(p); goto end; fail: free(p); end: ; }",
        ),
    ],
    check: Check::Node(&[Kind::Call, Kind::Other], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, release: Node<'t>) -> Option<Report<'t>> {
    let pointer = freed(release).filter(|_| release.is_statement())?;
    let block = release.parent()?;
    let end = release
        .later_siblings()
        .take(32)
        .take_while(|it| !it.is(Kind::Label))
        .last()
        .unwrap_or(release);
    let step = block
        .parent_as(Kind::Loop, Role::Body)
        .filter(|_| !code.always_exits(block))
        .and_then(|it| it.child(Role::Update));
    let in_step = step
        .into_iter()
        .flat_map(Node::descendants)
        .find(|it| it.same_as(pointer) && dereference(*it).is_some());
    let next = later(code, pointer, release, end).first().copied();
    let is_used = |it: &Node<'t>| {
        let again = it.parent().and_then(freed).is_some();
        writer(*it).is_none()
            && (again || dereference(*it).is_some())
            && code.is_unchanged(pointer, release, *it)
            && (pointer.is(Kind::Name) || it.statement().previous_sibling() == Some(release))
    };
    let place = next.map_or(in_step, |it| Some(it).filter(is_used))?;
    Some(Report::at(place.parent()?).or_at(release).quote("value", pointer).line("freed", release))
}

fn freed(node: Node<'_>) -> Option<Node<'_>> {
    let pointer = match node.kind() {
        Kind::Call
            if node.is_named("free kfree vfree g_free fclose") && node.receiver().is_none() =>
        {
            node.argument(0)
        }
        Kind::Other if node.grammar() == "delete_expression" => node.value(),
        _ => None,
    };
    pointer.filter(|it| matches!(it.kind(), Kind::Name | Kind::Member))
}
