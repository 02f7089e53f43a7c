use super::{is_error, last_result};
use crate::analysis::Guard;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "wrong-error",
    severity: Severity::Error,
    summary: "A failing branch returns an error variable that is known to be nil",
    reason: "An earlier check has already returned if that variable was set, so the caller is told \
        that all went well, often together with a nil result.",
    languages: &[Language::Go],
    aliases: "nilnesserr nilerr",
    bad: &[
        Example::new("save.go", "package files\n\nfunc Save(path string) error {\n\tfile, err := os.Create(path)\n\tif err != nil {\n\t\treturn err\n\t}\n\tif closeErr := file.Close(); closeErr != nil {\n\t\treturn err\n\t}\n\treturn nil\n}\n").fixed("return closeErr"),
        Example::new("a.go", "package p\nfunc f() (*A, error) { a, err := g()\nif err != nil { return nil, err }\nif !a.ok { return nil, errors.Wrap(err, \"b\") }\nreturn a, nil }"),
    ],
    good: &[
        Example::new("save.go", "package files\n\nfunc Save(path string) error {\n\tfile, err := os.Create(path)\n\tif err != nil {\n\t\treturn err\n\t}\n\treturn file.Close()\n}\n"),
        Example::new("a.go", "package p\nfunc f() (*A, error) { a, err := g()\nif err != nil { return nil, err }\nif a.ok { return a, err }\nif err2 := h(); err2 != nil { err = err2; return nil, err }\nreturn a, err }"),
    ],
    check: Check::Node(&[Kind::Return], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, exit: Node<'t>) -> Option<Report<'t>> {
    let result = last_result(exit)?;
    let wrapped =
        result.of(Kind::Call).filter(|it| it.is_named("Wrap Wrapf WithStack WithMessage Errorf"));
    let error = wrapped
        .map_or(Some(result), |it| it.arguments().find(|it| is_error(*it)))
        .filter(|it| is_error(*it))?;
    let branch = exit.parent()?.parent_as(Kind::If, Role::Then)?;
    let is_about =
        |guard: &Guard<'t>| guard.null_test().is_some_and(|(it, _)| code.same_place(it, error));
    let cleared = code
        .guards(exit)
        .into_iter()
        .find(is_about)
        .filter(|it| it.null_test().is_some_and(|(_, is_null)| is_null))?;
    if code.binding(error)?.escapes || !code.is_unchanged(error, cleared.test, error) {
        return None;
    }
    let report = Report::at(error).or_at(branch).quote("error", error);
    let failed = Guard { test: branch.condition()?, holds: true }
        .null_test()
        .filter(|(it, is_null)| !is_null && is_error(*it));
    match failed {
        Some((other, _)) if !result.descendants().any(|it| it.same_as(other)) => {
            Some(report.variant("other").quote("other", other).fix(error.span(), other.text()))
        }
        Some(_) => None,
        // `return nil, err` can also be a roundabout "nothing found", unless the test is a failure's.
        None => {
            let test = branch.condition()?;
            let is_failure = wrapped.is_some()
                || test == cleared.test
                || test.op() == Op::Not
                || test.op() == Op::NotEqual;
            let has_no_result = wrapped.is_some()
                || exit.value()?.children().next().is_some_and(|it| it.is(Kind::Null));
            (is_failure && has_no_result).then(|| report.line("test", cleared.test))
        }
    }
}
