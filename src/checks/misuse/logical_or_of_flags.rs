use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "logical-or-of-flags",
    summary: "Two flags are joined with `||` or `or` in place of `|`",
    reason: "The result is 1, or the first flag alone, and not the two together. Reported for two \
        constants of one family that are passed to a function.",
    languages: &[Language::C, Language::Cpp, Language::Php, Language::Python],
    bad: &[
        Example::new(
            "log.c",
            "int open_log(void) {\n    return open(PATH, O_WRONLY || O_APPEND);\n}\n",
        )
        .fixed("return open(PATH, O_WRONLY | O_APPEND);"),
        Example::new("a.py", "re.compile(a, re.I or re.M)\n").fixed("re.compile(a, re.I | re.M)"),
    ],
    good: &[
        Example::new(
            "log.c",
            "int open_log(void) {\n    return open(PATH, O_WRONLY | O_APPEND);\n}\n",
        ),
        Example::new("a.c", "void f(void) { if (HAVE_A || HAVE_B) g(HAVE_A || HAVE_B); }"),
        Example::new("a.py", "f(DB_URL or DB_DEFAULT)\n"),
    ],
    check: Check::Node(&[Kind::Binary], check),
    ..Rule::DEFAULT
};

/// Families of constants that are each true or false.
const SWITCHES: &str = "HAVE HAS IS USE ENABLE ENABLED CONFIG WITH DEBUG BUILD";

fn check<'t>(_: &Analysis<'t>, either: Node<'t>) -> Option<Report<'t>> {
    let (left, right) = either.operands().filter(|_| either.op() == Op::Or)?;
    let call = either.passed_to().filter(|it| it.argument(1).is_some())?;
    let is_assertion =
        call.name()?.contains("assert") || !call.name()?.contains(char::is_lowercase);
    (family(left)? == family(right)? && !is_assertion)
        .then(|| Report::at(either).quote("flags", either).fix(either.operator_span(), "|"))
}

/// `O` for `O_APPEND`, and `re` for `re.I`.
fn family(flag: Node<'_>) -> Option<&str> {
    let name = flag.name().filter(|it| !it.contains(char::is_lowercase) && !flag.is(Kind::Call))?;
    match flag.language() {
        Language::Python => {
            flag.object()?.name().filter(|it| is_listed(it, "re os stat select fcntl"))
        }
        _ => {
            (!name.split('_').any(|it| is_listed(it, SWITCHES))).then_some(name.split_once('_')?.0)
        }
    }
}
