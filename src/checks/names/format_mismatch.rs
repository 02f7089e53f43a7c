use crate::analysis::{Format, Slot, Style};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "format-mismatch",
    severity: Severity::Error,
    summary: "A format string and its arguments disagree",
    reason: "A placeholder without a value raises an error or prints garbage, and a value without a \
        placeholder is lost. Covers the `printf` family, Python's `%`, `format` and `logging`, \
        Java's loggers and C#'s `Format`.",
    languages: &[
        Language::Python,
        Language::Go,
        Language::Java,
        Language::Kotlin,
        Language::CSharp,
        Language::C,
        Language::Cpp,
        Language::Php,
        Language::Ruby,
    ],
    aliases: "F507 F522 F523 F524 PLE1205 PLE1206 E1205 E1206 E1305 E1306 govet",
    bad: &[
        Example::new("sync.py", "log.warning(\"%s failed after %d tries\", job.name)\n"),
        Example::new("a.py", "a = '%s' % (b, c)"),
        Example::new("a.py", "a = '{b} {c}'.format(b=1)"),
        Example::new("a.go", "package p\nfunc f() error { return fmt.Errorf(\"a: %s\", b, err) }"),
        Example::new("a.c", "void f(void) { fprintf(stderr, \"%s: %*ld\\n\", a, b); }"),
        Example::new("A.java", "class A { void f() { logger.info(\"{} of {}\", a); } }"),
        Example::new("A.cs", "class A { string F() => string.Format(\"{0} {2}\", a, b); }"),
        Example::new("a.py", "log.info('retry %s of the job')\n"),
    ],
    good: &[
        Example::new("sync.py", "log.warning(\"%s failed after %d tries\", job.name, tries)\n"),
        Example::new(
            "a.py",
            "f('%s %s' % a, '%(a)s 5%%' % b, '{0} {0.a:>{1}} {{}}'.format(a, b), '{} {}'.format(*a))\nlog.info('5% done')\nlog.info('{} a', b)\n",
        ),
        Example::new(
            "a.go",
            "package p\nfunc f() { fmt.Printf(\"%[1]d %[1]x %+v\", a, b); fmt.Printf(\"%s %s\", a...); fmt.Printf(\"%t%%\", a) }",
        ),
        Example::new(
            "A.java",
            "class A { void f() { log.error(\"{}\", a, e); String.format(\"%s%n%,d\", a, b); String.format(Locale.US, \"%s\", a); } }",
        ),
        Example::new(
            "a.c",
            "void f(void) { printf(\"%\" PRIu64 \" %s\", a, b); printf(\"%.*s %llu\", n, a, b); }",
        ),
    ],
    check: Check::Node(&[Kind::Call, Kind::Binary], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Report<'t>> {
    let logged = logging(node);
    let is_logged = logged.is_some();
    let format = logged.or_else(|| code.format(node))?;
    let text = format
        .template
        .chain(Op::Add)
        .into_iter()
        .map(Node::literal)
        .collect::<Option<String>>()?;
    let is_keyed = |it: &Node| it.is(Kind::Pair);
    // One argument that is no literal may be the tuple, map or array of them all.
    let may_hold_all = match &format.arguments[..] {
        [only] if !only.is_literal() && !is_keyed(only) => {
            node.is(Kind::Binary) && only.parent() == Some(node) || is_array(code, *only)
        }
        _ => false,
    };
    let is_odd = text.contains("%<")
        || text.contains("%{")
        || text.contains("\\N{")
        || text.contains("%'")
        || text.contains("%[")
        || text.contains("%t") && node.language() != Language::Go;
    if may_hold_all
        || is_odd
        || format.arguments.iter().any(|it| it.is(Kind::Spread) || it.text() == "__VA_ARGS__")
    {
        return None;
    }
    let holes = format.style.holes(&text, &mut 0);
    let report = Report::at(node).or_at(format.template);
    let is_named = |slot: &Slot| matches!(slot, Slot::Name(_));
    if is_logged
        && (holes.is_empty() && text.contains('{') || holes.iter().any(|it| is_named(&it.slot)))
    {
        return None;
    }
    // A dict fills a lone `%s` as a whole.
    if node.child(Role::Right).is_some_and(|it| it.is(Kind::Map))
        && matches!(&holes[..], [only] if !is_named(&only.slot))
    {
        return None;
    }
    if let Some(hole) = holes.iter().find(|it| format.argument(&it.slot).is_none()) {
        let is_known = !is_named(&hole.slot)
            || node.language() == Language::Python
                && format.arguments.iter().all(|it| !is_keyed(it) || it.name().is_some());
        return is_known.then(|| report.variant("missing").code("hole", &text[hole.span.clone()]));
    }
    let used = holes
        .iter()
        .filter_map(|it| if let Slot::Position(at) = it.slot { Some(at + 1) } else { None })
        .max()
        .unwrap_or(0);
    // Java's loggers take an exception after the values.
    let allowed = used + usize::from(is_logged && node.language() != Language::Python);
    let spare = format.arguments.iter().filter(|it| !is_keyed(it)).nth(allowed)?;
    Some(report.or_at(*spare).variant("spare").quote("value", *spare))
}

fn is_array<'t>(code: &Analysis<'t>, argument: Node<'t>) -> bool {
    let declared = code.binding(argument).and_then(|it| it.declaration.parent());
    let is_declared_so = declared.is_some_and(|it| {
        it.has(Flag::Variadic) || it.child(Role::Type).is_some_and(|it| it.text().ends_with(']'))
    });
    let is_built_so =
        argument.grammar().contains("array_creation") || argument.is_named("toArray ToArray");
    is_declared_so
        || is_built_so
        || argument.language() == Language::Go
            && argument.is(Kind::Call)
            && argument.passed_to().is_some_and(|it| it.argument(1).is_none())
}

fn logging(call: Node<'_>) -> Option<Format<'_>> {
    let logger = call
        .receiver()
        .filter(|_| call.is_named("trace debug info warn warning error exception critical"))?;
    let is_logger = is_listed(
        logger.name()?.to_ascii_lowercase().trim_start_matches('_'),
        "log logger logging",
    );
    let style = match call.language() {
        Language::Python => Style::Percent,
        Language::Java | Language::Kotlin if call.argument(0)?.text().contains("{}") => {
            Style::Braces
        }
        _ => return None,
    };
    let arguments: Vec<_> = call.arguments().skip(1).filter(|it| !it.is(Kind::Pair)).collect();
    let template = call.argument(0)?;
    // Without arguments Python leaves a `%` alone, so only a plain placeholder is a mistake.
    let has_plain_hole = || {
        style == Style::Percent
            && template.plain_text().is_some_and(|it| {
                it.split(' ').any(|it| is_listed(it.trim_end_matches([':', ',']), "%s %d %r"))
            })
    };
    (is_logger && (!arguments.is_empty() || has_plain_hole())).then_some(Format {
        template,
        style,
        arguments,
    })
}
