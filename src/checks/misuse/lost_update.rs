use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "lost-update",
    summary: "A method with a value receiver sets a field and nothing reads it",
    reason: "The method works on a copy, so the caller's value stays as it was.",
    languages: &[Language::Go],
    aliases: "SA4005",
    bad: &[Example::new(
        "counter.go",
        "package stats\n\ntype Counter struct{ total int }\n\nfunc (c Counter) Reset() {\n\tc.total = 0\n}\n",
    )],
    good: &[
        Example::new(
            "counter.go",
            "package stats\n\ntype Counter struct{ total int }\n\nfunc (c *Counter) Reset() {\n\tc.total = 0\n}\n",
        ),
        Example::new(
            "a.go",
            "package a\ntype A struct{ b int }\nfunc (a A) With(b int) A {\n\ta.b = b\n\treturn a\n}",
        ),
        Example::new(
            "a.go",
            "package a\ntype A struct{ *B }\nfunc (a A) Set(c int) {\n\ta.c = c\n}",
        ),
    ],
    check: Check::Node(&[Kind::Assign], check),
    ..Rule::DEFAULT
};

const MOST_READS: usize = 64;

fn check<'t>(code: &Analysis<'t>, assignment: Node<'t>) -> Option<Report<'t>> {
    let field = assignment.target()?.of(Kind::Member)?;
    let binding =
        code.binding(field.object()?).filter(|it| !it.escapes && it.reads.len() <= MOST_READS)?;
    let receiver = binding.declaration.parent().filter(|it| it.role() == Role::Object)?;
    let kind = receiver.child(Role::Type)?.of(Kind::Type)?;
    let class =
        code.mentions(kind.text()).iter().find_map(|it| it.parent_as(Kind::Class, Role::Name))?;
    // A field of an embedded pointer is shared with the caller.
    let is_own = !crate::analysis::within(code.mentions(field.name()?), class.indices()).is_empty();
    let may_observe = |read: &Node<'t>| {
        let member = read.parent_as(Kind::Member, Role::Object);
        let is_later = read.index() >= assignment.indices().end
            || assignment.outwards().any(|it| matches!(it.kind(), Kind::Loop | Kind::ForEach))
            || read.enclosing(Kind::Function) != receiver.parent();
        is_later
            && member.is_none_or(|it| {
                it.role() == Role::Callee || it.same_as(field) && it.role() != Role::Target
            })
    };
    (is_own && !binding.reads.iter().any(may_observe))
        .then(|| Report::at(assignment).or_at(receiver).quote("field", field).quote("type", kind))
}
