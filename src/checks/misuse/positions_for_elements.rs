use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "positions-for-elements",
    summary: "`for...in` walks an array whose elements are wanted",
    reason: "It gives the positions, as strings; `for...of` gives the elements. Reported when the value is \
        visibly an array, and the variable never serves as a position or number.",
    languages: &[Language::JavaScript, Language::TypeScript],
    aliases: "no-for-in-array",
    bad: &[
        Example::new("tags.js", "for (const tag in text.split(\",\")) {\n  add(tag.trim());\n}\n")
            .fixed("for (const tag of text.split(\",\")) {"),
        Example::new("a.js", "const all = [a, b];\nfor (const it in all) f(it.id);")
            .fixed("for (const it of all) f(it.id);"),
    ],
    good: &[
        Example::new("tags.js", "for (const tag of text.split(\",\")) {\n  add(tag.trim());\n}\n"),
        Example::new(
            "a.js",
            "const all = [a, b];\nfor (const n in all) f(all[n]);\nfor (const n in all) f(+n);\nfor (const k in g()) f(k);",
        ),
    ],
    check: Check::Node(&[Kind::ForEach], check),
    ..Rule::DEFAULT
};

const GIVES_ARRAY: &str = "split filter map querySelectorAll readdirSync";

fn check<'t>(code: &Analysis<'t>, walk: Node<'t>) -> Option<Report<'t>> {
    let (variable, walked) = (walk.target().filter(|_| walk.op() == Op::In)?, walk.value()?);
    let source = code.resolve(walked);
    let is_array = match source.kind() {
        // An empty one is sometimes filled as a map.
        Kind::List => !source.is_leaf(),
        Kind::Call => {
            source.receiver().is_some() && source.is_named(GIVES_ARRAY)
                || source.callee()?.has_path("Object.keys Object.values Object.entries")
        }
        _ => false,
    };
    let is_position = |read: &Node| {
        read.role() == Role::Key
            || read.parent().is_some_and(|it| matches!(it.kind(), Kind::Unary | Kind::Binary))
            || read.passed_to().is_some_and(|it| it.is_named("Number parseInt splice slice at"))
    };
    let reads = &code.binding(variable).filter(|_| is_array)?.reads;
    if reads.is_empty() || reads.iter().any(is_position) {
        return None;
    }
    let gap = variable.span().end..walked.span().start;
    let keyword = code.tree.text().as_str().get(gap.clone()).filter(|it| it.trim() == "in");
    let report = Report::at(walked).quote("name", variable).quote("array", walked);
    Some(report.fix_if(keyword.map(|_| (gap, " of "))))
}
