use crate::analysis::Origin;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "size-of-pointer",
    severity: Severity::Error,
    summary: "`sizeof` of a pointer is used as the size of what it points to",
    reason: "That is 4 or 8 bytes whatever the buffer holds. An array parameter is a pointer too.",
    languages: &[Language::C, Language::Cpp],
    in_tests: true,
    bad: &[
        Example::new(
            "user.c",
            "void reset(struct user *user) {\n    memset(user, 0, sizeof(user));\n}\n",
        ),
        Example::new("a.c", "void f(void) { struct a *p = malloc(sizeof p); }"),
        Example::new("a.c", "void f(char b[64]) { snprintf(b, sizeof(b), \"a\"); }"),
    ],
    good: &[
        Example::new(
            "user.c",
            "void reset(struct user *user) {\n    memset(user, 0, sizeof(*user));\n}\n",
        ),
        Example::new(
            "a.c",
            "void f(char *p) { char b[9], *c[2]; memset(b, 0, sizeof(b)); memset(c, 0, sizeof c); memcpy(b, &p, sizeof(p)); }",
        ),
        Example::new("a.cpp", "void f(const char (&a)[9]) { memcpy(b, a, sizeof a); }"),
    ],
    check: Check::Node(&[Kind::Unary], check),
    ..Rule::DEFAULT
};

const SIZED: &str = "memset memcpy memmove memcmp bzero strncpy strncat strlcpy strlcat strncmp snprintf vsnprintf fgets read recv fread";

fn check<'t>(code: &Analysis<'t>, size: Node<'t>) -> Option<Report<'t>> {
    let name = size.value().filter(|_| size.op() == Op::TypeOf)?;
    let binding = code.binding(name)?;
    let declared = binding.declaration;
    let is_star = code.tree.text().as_str().get(..declared.span().start)?.trim_end().ends_with('*');
    let is_pointer = if declared.has(Flag::Array) {
        binding.origin == Origin::Parameter && (is_star || !declared.has(Flag::Pointer))
    } else {
        declared.has(Flag::Pointer) && is_star
    };
    let call = size
        .passed_to()
        .or_else(|| size.parent().filter(|it| it.op() == Op::Subtract)?.passed_to())?;
    let is_same =
        |it: Node<'t>| it.of(Kind::Cast).and_then(Node::value).unwrap_or(it).same_as(name);
    let result = call.parent().filter(|it| it.is(Kind::Cast)).unwrap_or(call);
    let is_buffer = call.is_named(SIZED) && call.arguments().any(is_same)
        || call.is_named("malloc") && result.parent()?.target().is_some_and(is_same);
    (is_pointer && is_buffer).then(|| Report::at(size).quote("size", size).quote("name", name))
}
