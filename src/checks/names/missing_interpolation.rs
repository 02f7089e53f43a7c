use crate::analysis::{Slot, Style};
use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "missing-interpolation",
    summary: "A message names a variable in braces but is not an interpolated string",
    reason: "The braces are shown as they are. Reported only for a string that is raised, printed or \
        logged on its own, and whose every placeholder is a local variable.",
    languages: &[
        Language::Python,
        Language::JavaScript,
        Language::TypeScript,
        Language::CSharp,
        Language::Rust,
    ],
    aliases: "RUF027 no-template-curly-in-string",
    bad: &[
        Example::new("load.py", "def load(path):\n    raise ValueError(\"cannot read {path}\")\n")
            .fixed("raise ValueError(f\"cannot read {path}\")"),
        Example::new("a.js", "function f(a) { throw new Error('no ${a.b}'); }")
            .fixed("function f(a) { throw new Error(`no ${a.b}`); }"),
        Example::new("a.rs", "fn f(path: &str) { open(path).expect(\"cannot open {path}\"); }"),
    ],
    good: &[
        Example::new("load.py", "def load(path):\n    raise ValueError(f\"cannot read {path}\")\n"),
        Example::new(
            "a.py",
            "def f(a):\n    route('/{a}')\n    print('{a}'.format(a=a), '{b}')\n    log.info('{a}', a=a)\n    print(f'{a} {{a}}')\n",
        ),
    ],
    check: Check::Node(&[Kind::String], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, string: Node<'t>) -> Option<Report<'t>> {
    let text = string.plain_text().filter(|it| it.contains('{'))?;
    let text = Some(text).filter(|it| !it.contains('`') || !string.language().is_script())?;
    let call =
        string.parent_as(Kind::Call, Role::Argument).filter(|it| it.arguments().count() == 1)?;
    let is_rust = string.language() == Language::Rust;
    let names_error = || call.path().is_some_and(|it| has_word(&it, "error err"));
    let is_message = call.parent()?.is(Kind::Throw)
        || is_rust && (names_error() || call.is_named("expect context")) && !call.has(Flag::Macro)
        || call.is_named("print log debug info warn warning error WriteLine");
    let (span, is_script) = (string.span(), string.language().is_script());
    let holes = Style::Braces.holes(text, &mut 0);
    let is_variable = |slot: &Slot| matches!(slot, Slot::Name(name) if code.binding_at(name, string).is_some_and(|it| it.is_local()));
    let all_fit = holes
        .iter()
        .all(|it| is_variable(&it.slot) && text[..it.span.start].ends_with('$') == is_script);
    let hole = holes
        .first()
        .filter(|_| is_message && all_fit && string.text().starts_with(['"', '\'']))?;
    let report = Report::at(string).code("hole", &text[hole.span.clone()]);
    Some(match string.language() {
        Language::Python => report.fix(span.start..span.start, "f"),
        Language::CSharp => report.fix(span.start..span.start, "$"),
        Language::Rust if call.has(Flag::Macro) => return None,
        Language::Rust => report,
        _ => report.fix(span, format!("`{text}`")),
    })
}
