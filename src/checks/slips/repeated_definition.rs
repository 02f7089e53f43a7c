use crate::analysis::within;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "repeated-definition",
    summary: "A function is defined twice under one name",
    reason: "The second silently replaces the first. With tests, one of them no longer runs. Not \
        reported when the first is used in between, or for overloads and accessors.",
    languages: &[Language::Python, Language::JavaScript, Language::Ruby],
    in_tests: true,
    aliases: "F811 E0102 function-redefined no-redef no-dupe-class-members no-redeclare DuplicateMethods",
    on_moved_code: true,
    bad: &[
        Example::new(
            "test_cart.py",
            "def test_total():\n    assert total([]) == 0\n\ndef test_total():\n    assert total([2]) == 2\n",
        ),
        Example::new("a.js", "class A {\nf() { a(); }\nf() { b(); } }"),
    ],
    good: &[
        Example::new(
            "test_cart.py",
            "def test_empty():\n    assert total([]) == 0\n\ndef test_total():\n    assert total([2]) == 2\n",
        ),
        Example::new(
            "a.py",
            "class A:\n    @property\n    def a(self): pass\n    @a.setter\n    def a(self, b): pass\ndef f(): pass\ng(f)\ndef f(): pass\n",
        ),
        Example::new("a.js", "class A { get a() {} set a(b) {} static f() {} f() {} }"),
        Example::new("a.rb", "class A\ndef self.f; end\ndef f; end\nalias g f\ndef f; end\nend\n"),
    ],
    check: Check::Node(&[Kind::Function], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, function: Node<'t>) -> Option<Report<'t>> {
    let name =
        function.child(Role::Name).filter(|it| function.is_statement() && it.text() != "_")?;
    let earlier = *within(code.functions_named(name.text()), 0..function.index()).last()?;
    // What stands before the name: `def self.`, `static`, `get`, or a decorator.
    let head = |it: Node<'t>| {
        it.text()
            .get(..it.child(Role::Name)?.span().start - it.span().start)
            .filter(|it| !it.contains('@'))
    };
    let between = earlier.indices().end..function.index();
    let is_used = within(code.mentions(name.text()), between.clone())
        .iter()
        .any(|it| it.is(Kind::Name) || function.language() == Language::Ruby)
        || !within(code.mentions(&format!(":{}", name.text())), between).is_empty();
    let is_slip =
        earlier.parent() == function.parent() && head(earlier)? == head(function)? && !is_used;
    is_slip.then(|| Report::at(name).or_at(earlier).quote("name", name).line("earlier", earlier))
}
