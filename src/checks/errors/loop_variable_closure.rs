use crate::analysis::{within, writer};
use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "loop-variable-closure",
    summary: "A function made in a loop keeps the loop's variable, not its value",
    reason: "All the functions share one variable, and see its last value when they run. Reported \
        only when the function is stored or scheduled. JavaScript's `let`, C#'s `foreach` and Go \
        since 1.22 make a new variable each round.",
    languages: &[Language::Python, Language::JavaScript, Language::TypeScript, Language::CSharp],
    in_tests: true,
    aliases: "B023 W0640 cell-var-from-loop no-loop-func",
    bad: &[
        Example::new(
            "menu.py",
            "for name in names:\n    handlers.append(lambda: open_page(name))\n",
        )
        .fixed("handlers.append(lambda name=name: open_page(name))"),
        Example::new(
            "a.py",
            "def f():\n    for a in b:\n        def g(c):\n            return a\n        d[a] = g\n",
        ),
        Example::new("a.js", "for (var i = 0; i < 3; i++) setTimeout(() => f(i), 9);")
            .fixed("for (let i = 0; i < 3; i++) setTimeout(() => f(i), 9);"),
        Example::new(
            "A.cs",
            "class A { void F() { for (int i = 0; i < 3; i++) Task.Run(() => G(i)); } }",
        ),
    ],
    good: &[
        Example::new(
            "menu.py",
            "for name in names:\n    handlers.append(lambda name=name: open_page(name))\n",
        ),
        Example::new(
            "a.py",
            "for a in b:\n    c.sort(key=lambda d: d[a])\n    if a:\n        e.append(lambda: a)\n        break\n",
        ),
        Example::new(
            "a.js",
            "for (let i = 0; i < 3; i++) setTimeout(() => f(i)); for (var j = 0; j < 3; j++) a.forEach(b => f(j));",
        ),
    ],
    check: Check::Node(&[Kind::Loop, Kind::ForEach], check),
    ..Rule::DEFAULT
};

const KEEPERS: &str = "append push add connect listener submit thread timer timeout interval register subscribe on then later soon callback";

fn check<'t>(code: &Analysis<'t>, repeat: Node<'t>) -> Option<Report<'t>> {
    let head = repeat.child(Role::Init).unwrap_or(repeat);
    let is_shared = match repeat.language() {
        Language::Python => true,
        Language::CSharp => repeat.is(Kind::Loop),
        _ => head.has(Flag::Hoisted),
    };
    let region = repeat
        .body()
        .or_else(|| repeat.parent()?.of(Kind::Comprehension)?.value())
        .filter(|_| is_shared);
    let (region, mut variables) =
        (region?, head.target()?.descendants().filter(|it| writer(*it) == Some(head)));
    variables.find_map(|variable| {
        let binding = code.binding(variable)?;
        let captor = |read: &Node<'t>| {
            let closure = read
                .ancestors()
                .take_while(|it| region.contains(*it))
                .filter(|it| it.is(Kind::Function))
                .last()?;
            (closure.body().is_some_and(|it| it.contains(*read)) && outlives(code, closure, region))
                .then_some((*read, closure))
        };
        let (read, closure) =
            within(&binding.reads, region.indices()).iter().take(64).find_map(captor)?;
        let name = variable.text();
        let start = closure.span().start + "lambda".len();
        let keyword = code
            .tree
            .text()
            .as_str()
            .get(..variable.span().start)?
            .trim_end()
            .strip_suffix("var")
            .map(|it| it.len()..it.len() + 3);
        let fix = match repeat.language() {
            Language::Python if closure.text().starts_with("lambda:") => {
                Some((start..start, format!(" {name}={name}")))
            }
            Language::JavaScript | Language::TypeScript
                if binding.reads.iter().chain(&binding.writes).all(|it| repeat.contains(*it)) =>
            {
                keyword.map(|it| (it, "let".to_owned()))
            }
            _ => None,
        };
        Some(Report::at(read).or_at(closure).code("name", name).fix_if(fix))
    })
}

fn outlives<'t>(code: &Analysis<'t>, closure: Node<'t>, round: Node<'t>) -> bool {
    let is_kept = |function: Node<'t>| {
        let is_stored = function
            .parent_as(Kind::Assign, Role::Value)
            .and_then(Node::target)
            .is_some_and(|place| {
                place.is(Kind::Index)
                    || place.is(Kind::Member) && place.name().is_some_and(|it| it.starts_with("on"))
            });
        let call = function.passed_to().filter(|it| {
            it.has_path("Task.Run setattr") || it.name().is_some_and(|it| has_word(it, KEEPERS))
        });
        let is_waited_for = call.is_some_and(|it| it.outwards().any(|it| it.is(Kind::Await)))
            || round
                .descendants()
                .take(500)
                .any(|it| it.is(Kind::Call) && it.is_named("join wait result Wait"));
        let is_last_round = function
            .outwards()
            .take_while(|it| round.contains(*it))
            .any(|it| code.always_exits(it));
        (function == round || is_stored || call.is_some()) && !is_waited_for && !is_last_round
    };
    let named = closure.child(Role::Name).and_then(|it| code.binding(it));
    is_kept(closure)
        || named.is_some_and(|it| {
            within(&it.reads, round.indices()).iter().take(16).any(|it| is_kept(*it))
        })
}
