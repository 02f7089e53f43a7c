use crate::analysis::{Origin, is_self};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "self-assignment",
    summary: "A variable or field is assigned to itself",
    reason: "It does nothing, and the field or variable that was meant keeps its old value. Not \
        reported for browser properties whose setter has an effect, nor for C's way to mark a \
        parameter as unused.",
    aliases: "no-self-assign PLW0127 W0127 self-assigning-variable self_assignment SA4018",
    bad: &[
        Example::new("User.java", "class User {\n    String name;\n\n    User(String name) {\n        name = name;\n    }\n}\n").fixed("this.name = name;"),
        Example::new("a.py", "def f(self, a):\n    self.a = self.a\n").fixed("self.a = a"),
        Example::new("a.go", "package p\nfunc f() { a.b, a.c = a.b, a.c }"),
    ],
    good: &[
        Example::new("User.java", "class User {\n    String name;\n\n    User(String name) {\n        this.name = name;\n    }\n}\n"),
        Example::new("a.py", "a = 1\nclass A:\n    a = a\nunicode = unicode\n"),
        Example::new("a.js", "frame.src = frame.src; a[i++] = a[i++]; a += a;"),
    ],
    check: Check::Node(&[Kind::Assign], check),
    ..Rule::DEFAULT
};

const ACTIVE_PROPERTIES: &str =
    "src href location hash width height value innerHTML scrollTop scrollLeft currentTime";

fn check<'t>(code: &Analysis<'t>, assignment: Node<'t>) -> Option<Report<'t>> {
    let (target, value) = (assignment.target()?, assignment.value()?);
    let function = assignment
        .ancestors()
        .find(|it| matches!(it.kind(), Kind::Function | Kind::Class | Kind::File))?;
    let is_idiom = match target.kind() {
        // In a class or module, Python copies an outer name this way.
        Kind::Name if assignment.language() == Language::Python => !function.is(Kind::Function),
        Kind::Name => {
            assignment.language().is_c()
                && assignment.enclosing(Kind::Class).is_none_or(|it| it.has(Flag::Shared))
        }
        _ => target.is_named(ACTIVE_PROPERTIES) && !is_self(target.base()),
    };
    if assignment.op() != Op::None
        || !target.same_as(value)
        || !code.is_pure(target)
        || is_idiom
        || code.tree.has_comment_in(
            assignment.span().start..code.tree.text().line_range(assignment.line()).end,
        )
    {
        return None;
    }
    let is_parameter = |name: &str| {
        code.binding_at(name, assignment).is_some_and(|it| it.origin == Origin::Parameter)
    };
    let fix =
        target.name().filter(|name| is_parameter(name)).and_then(|name| match target.object() {
            Some(object) => is_self(object).then(|| (value.span(), name.to_owned())),
            None => {
                let is_field =
                    code.binding_at(name, function).is_some_and(|it| it.scope.is(Kind::Class));
                (is_field && code.tree.traits().members_are_in_scope && !target.language().is_c())
                    .then(|| (target.span(), format!("this.{name}")))
            }
        });
    Some(Report::at(assignment).quote("target", target).fix_if(fix))
}
