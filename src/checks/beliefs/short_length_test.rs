use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "short-length-test",
    summary: "A test of the length allows one element too few",
    reason: "The code makes sure of `n` elements and then takes the one at position `n`, which needs one \
        more. Not reported for the groups of a match, or when another test on the way reads the collection.",
    languages: &[
        Language::Python,
        Language::Go,
        Language::Rust,
        Language::Java,
        Language::CSharp,
        Language::Kotlin,
    ],
    bad: &[
        Example::new(
            "fields.py",
            "def owner(line):\n    fields = line.split(\":\")\n    if len(fields) < 3:\n        return None\n    return fields[3]\n",
        ),
        Example::new(
            "a.go",
            "package a\nfunc f(a []int) {\n\tif len(a) == 2 {\n\t\tg(a[2])\n\t}\n}",
        ),
    ],
    good: &[
        Example::new(
            "fields.py",
            "def owner(line):\n    fields = line.split(\":\")\n    if len(fields) < 4:\n        return None\n    return fields[3]\n",
        ),
        Example::new(
            "a.py",
            "def f(a):\n    if len(a) >= 2:\n        if len(a) != 2:\n            g(a[2])\n        if a[0] == \"x\":\n            g(a[2])\n",
        ),
        Example::new(
            "a.go",
            "package a\nfunc f(s string) {\n\tm := re.FindStringSubmatch(s)\n\tif len(m) > 1 {\n\t\tg(m[1], m[2])\n\t}\n}",
        ),
    ],
    check: Check::Node(&[Kind::Index], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, access: Node<'t>) -> Option<Report<'t>> {
    // A test for being empty says nothing about how long a filled one is.
    let position = access.child(Role::Key)?.integer().filter(|it| *it > 1)?;
    let collection = access.object().filter(|_| access.role() != Role::Target)?;
    let reads_it = |test: Node| test.descendants().take(64).any(|it| it.same_as(collection));
    let guards: Vec<_> = code.guards(access).into_iter().filter(|it| reads_it(it.test)).collect();
    let [guard] = guards[..] else { return None };
    let (length, op, limit) = guard.comparison()?;
    let measured = length.object().or(length.argument(0)).or(length.receiver())?;
    let least = match op {
        Op::Greater => limit.integer()?.checked_add(1)?,
        Op::GreaterOrEqual | Op::Equal => limit.integer()?,
        _ => return None,
    };
    let source = code.resolve(collection).name();
    let is_short = least == position
        && length.is_named("len length size Length Count")
        && measured.same_as(collection)
        && !source.is_some_and(|it| has_word(it, "match matches submatch groups"))
        && code.is_unchanged(collection, guard.test, access);
    is_short.then(|| {
        let report = Report::at(access).or_at(guard.test);
        report.quote("access", access).quote("test", guard.test).line("line", guard.test)
    })
}
