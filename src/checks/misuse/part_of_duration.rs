use crate::analysis::within;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "part-of-duration",
    summary: "One part of a duration is taken for the whole",
    reason: "Python's `.seconds` leaves out the days, and C#'s `.Milliseconds` everything from a second \
        up. Reported on a difference of times or a stopwatch's reading, when the function asks for no \
        other part.",
    languages: &[Language::Python, Language::CSharp],
    bad: &[
        Example::new(
            "session.py",
            "def is_stale(seen):\n    return (datetime.now() - seen).seconds > 600\n",
        )
        .fixed("return (datetime.now() - seen).total_seconds() > 600"),
        Example::new(
            "A.cs",
            "class A { void F() {\nif (watch.Elapsed.Milliseconds > 500) G();\n} }",
        )
        .fixed("if (watch.Elapsed.TotalMilliseconds > 500) G();"),
        Example::new("a.py", "def f(a, b):\n    age = a - b\n    g(age.seconds)\n"),
    ],
    good: &[
        Example::new(
            "session.py",
            "def is_stale(seen):\n    return (datetime.now() - seen).total_seconds() > 600\n",
        ),
        Example::new(
            "a.py",
            "def f(a, b):\n    age = a - b\n    g(age.days, age.seconds // 3600, a.seconds)\n",
        ),
    ],
    check: Check::Node(&[Kind::Member], check),
    ..Rule::DEFAULT
};

const PARTS: &str = "days seconds microseconds Days Hours Minutes Seconds Milliseconds TotalDays TotalHours TotalMinutes";

fn check<'t>(code: &Analysis<'t>, part: Node<'t>) -> Option<Report<'t>> {
    let name = part.child(Role::Name)?;
    let whole = match (part.language(), name.text()) {
        (Language::Python, "seconds") => "total_seconds()".to_owned(),
        (Language::CSharp, unit @ ("Minutes" | "Seconds" | "Milliseconds")) => {
            format!("Total{unit}")
        }
        _ => return None,
    };
    let duration = code.resolve(part.object()?);
    if duration.op() != Op::Subtract && !duration.is_named("Elapsed") {
        return None;
    }
    let function = part.enclosing(Kind::Function).unwrap_or(code.tree.root());
    let is_asked = |other: &str| !within(code.mentions(other), function.indices()).is_empty();
    if PARTS.split(' ').any(|other| other != name.text() && is_asked(other)) {
        return None;
    }
    // The whole has a fraction, which a comparison alone is sure to take.
    let is_compared = part.parent().is_some_and(|it| it.op().is_comparison());
    let report = Report::at(part).quote("part", part).code("whole", &whole);
    Some(report.fix_if(is_compared.then(|| (name.span(), whole))))
}
