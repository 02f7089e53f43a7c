use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "jump-outside-loop",
    severity: Severity::Error,
    summary: "`continue` or `break` stands where there is no loop",
    reason: "The file no longer loads. It happens when a loop's body becomes a function or a callback.",
    languages: &[Language::Python, Language::JavaScript, Language::Php],
    in_tests: true,
    on_moved_code: true,
    aliases: "F701 F702",
    bad: &[
        Example::new(
            "convert.py",
            "def convert(item):\n    if item.done:\n        continue\n    encode(item)\n",
        ),
        Example::new("a.js", "for (;;) a.forEach((b) => { if (b) break; });"),
    ],
    good: &[
        Example::new(
            "convert.py",
            "def convert(item):\n    if item.done:\n        return\n    encode(item)\n",
        ),
        Example::new("a.js", "switch (a) { case 1: break; }\nb: { break b; }"),
    ],
    check: Check::Node(&[Kind::Break, Kind::Continue], check),
    ..Rule::DEFAULT
};

fn check<'t>(_: &Analysis<'t>, jump: Node<'t>) -> Option<Report<'t>> {
    let is_target = |it: Node| {
        matches!(it.kind(), Kind::Loop | Kind::ForEach)
            || it.is(Kind::Switch) && it.language() != Language::Python
    };
    (jump.is_leaf() && !jump.tree().has_errors() && !jump.outwards().any(is_target))
        .then(|| Report::at(jump).quote("jump", jump))
}
