use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "bytes-for-count",
    severity: Severity::Error,
    summary: "`sizeof` of a wide string is passed where a number of characters is expected",
    reason: "A wide character has two or four bytes, so the function may write that many times past \
        the buffer's size.",
    languages: &[Language::C, Language::Cpp],
    bad: &[
        Example::new(
            "name.c",
            "void greet(void) {\n    wchar_t line[80];\n    swprintf(line, sizeof(line), L\"Hello\");\n}\n",
        ),
        Example::new("a.c", "void f(void) { WCHAR b[9]; GetModuleFileNameW(0, b, sizeof b); }"),
    ],
    good: &[
        Example::new(
            "name.c",
            "void greet(void) {\n    wchar_t line[80];\n    swprintf(line, sizeof(line) / sizeof(*line), L\"Hello\");\n}\n",
        ),
        Example::new("a.c", "void f(void) { WCHAR b[9]; memset(b, 0, sizeof b); }"),
    ],
    check: Check::Node(&[Kind::Unary], check),
    ..Rule::DEFAULT
};

const COUNTING: &str = "mbstowcs fgetws MultiByteToWideChar GetModuleFileNameW GetEnvironmentVariableW GetTempPathW \
    GetCurrentDirectoryW GetWindowTextW GetFullPathNameW LoadStringW";

fn check<'t>(code: &Analysis<'t>, size: Node<'t>) -> Option<Report<'t>> {
    let buffer = size.value().filter(|_| size.op() == Op::TypeOf)?;
    let call = size.passed_to().filter(|call| call.arguments().any(|it| it.same_as(buffer)))?;
    let name = call.name()?;
    let counts =
        is_listed(name, COUNTING) || ["wcs", "wmem", "wprintf"].iter().any(|it| name.contains(it));
    let declared = code.binding(buffer).filter(|_| counts)?.declaration;
    let is_wide = declared.parent()?.child(Role::Type)?.is_named("wchar_t WCHAR");
    (is_wide && declared.has(Flag::Array) && !name.contains("tombs"))
        .then(|| Report::at(size).quote("size", size).code("function", name))
}
