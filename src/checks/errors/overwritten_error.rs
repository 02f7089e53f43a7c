use super::is_error;
use crate::analysis::{within, writer};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "overwritten-error",
    summary: "An error is assigned and replaced before anything has looked at it",
    reason: "The first call's failure goes unnoticed, and its other results are used as if they were \
        good. Go's compiler says nothing, because the variable is used later.",
    languages: &[Language::Go, Language::C],
    aliases: "ineffassign SA4006 staticcheck wastedassign",
    bad: &[
        Example::new(
            "copy.go",
            "package files\n\nfunc Copy(from, to string) error {\n\tdata, err := os.ReadFile(from)\n\terr = os.WriteFile(to, data, 0o600)\n\treturn err\n}\n",
        ),
        Example::new("a.c", "int f(void) { int err; err = a(); err = b(); return err; }"),
    ],
    good: &[
        Example::new(
            "copy.go",
            "package files\n\nfunc Copy(from, to string) error {\n\tdata, err := os.ReadFile(from)\n\tif err != nil {\n\t\treturn err\n\t}\n\treturn os.WriteFile(to, data, 0o600)\n}\n",
        ),
        Example::new(
            "a.go",
            "package p\nfunc f() (err error) { err = a(); err = wrap(err); if b { return }; err = c(); return }",
        ),
    ],
    check: Check::Node(&[Kind::Name], check),
    ..Rule::DEFAULT
};

const FARTHEST: usize = 12;

fn check<'t>(code: &Analysis<'t>, error: Node<'t>) -> Option<Report<'t>> {
    let first =
        writer(error).filter(|it| is_error(error) && it.is_statement() && it.op() == Op::None)?;
    let call = first.value()?.of(Kind::Call)?;
    let binding = code.binding(error).filter(|it| it.is_local() && !it.escapes)?;
    let second = writer(*within(&binding.writes, first.indices().end..usize::MAX).first()?)?;
    let between: Vec<_> = first
        .later_siblings()
        .take(FARTHEST)
        .take_while(|it| it.index() <= second.index())
        .collect();
    let is_next =
        between.last().is_some_and(|it| *it == second || it.child(Role::Init) == Some(second));
    let is_read = !within(&binding.reads, first.indices().end..second.indices().end).is_empty();
    let may_leave = |it: Node| {
        matches!(it.kind(), Kind::Return | Kind::Goto | Kind::Break | Kind::Continue)
            && it.index() < second.index()
    };
    let is_lost =
        is_next && !is_read && !between.iter().flat_map(|it| it.descendants()).any(may_leave);
    is_lost.then(|| {
        Report::at(first)
            .or_at(second)
            .quote("error", error)
            .quote("call", call.callee().unwrap_or(call))
            .line("line", second)
    })
}
