use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "focused-test",
    summary: "A test is focused, so that the others do not run",
    reason: "`.only`, `fit` and `fdescribe` are for working on one test. Once merged they make the \
        runner skip the rest, and the suite still passes.",
    languages: &[
        Language::JavaScript,
        Language::TypeScript,
        Language::Ruby,
        Language::Go,
        Language::Php,
    ],
    in_tests: true,
    aliases: "no-focused-tests no-focused-test no-only-tests no-exclusive-tests noFocusedTests Focus",
    bad: &[
        Example::new("cart.test.js", "it.only(\"adds up\", () => {});\n")
            .fixed("it(\"adds up\", () => {});"),
        Example::new("a.spec.ts", "test.describe.only('a', () => {});")
            .fixed("test.describe('a', () => {});"),
        Example::new("a.test.js", "test.only.each([1])('a', () => {});")
            .fixed("test.each([1])('a', () => {});"),
        Example::new("a.test.js", "fdescribe('a', function () {});")
            .fixed("describe('a', function () {});"),
        Example::new("a_spec.rb", "fit 'adds' do\nend\n").fixed("it 'adds' do"),
        Example::new("a_spec.rb", "it 'adds', :focus do\nend\n").fixed("it 'adds' do"),
        Example::new("a_spec.rb", "context 'a', focus: true do\nend\n").fixed("context 'a' do"),
        Example::new("a_test.go", "package a\nvar _ = FIt(\"a\", func() {})")
            .fixed("var _ = It(\"a\", func() {})"),
        Example::new("ATest.php", "<?php test('a', function () {})->only();")
            .fixed("<?php test('a', function () {});"),
    ],
    good: &[
        Example::new("cart.test.js", "it(\"adds up\", () => {});\n"),
        Example::new(
            "a.js",
            "fit(points, () => {}); React.Children.only(a); it.only = focus; context.only(['a']);",
        ),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

const BLOCKS: &str = "it test describe context suite specify scenario feature example";
const FOCUSED: &str =
    "fit fdescribe fcontext fspecify fexample FIt FDescribe FContext FWhen FSpecify FDescribeTable";

fn check<'t>(_: &Analysis<'t>, call: Node<'t>) -> Option<Report<'t>> {
    if call.language() == Language::Php {
        let test =
            call.receiver().filter(|_| call.is_named("only") && call.base().is_named("it test"))?;
        return Some(
            Report::at(call).code("focus", "only()").fix(test.span().end..call.span().end, ""),
        );
    }
    let title = call.argument(0).filter(|_| call.arguments().any(|it| it.is(Kind::Function)))?;
    let (base, callee) = (call.base(), call.callee()?);
    if base == callee
        && base.is_named(FOCUSED)
        && (title.is(Kind::String) || base.is_named("fdescribe"))
    {
        let start = base.span().start;
        return Some(Report::at(base).quote("focus", base).fix(start..start + 1, ""));
    }
    if !base.is_named(BLOCKS) && !callee.has_path("RSpec.describe Deno.test.only") {
        return None;
    }
    let only = base
        .ancestors()
        .take_while(|it| callee.contains(*it))
        .find(|it| it.is(Kind::Member) && it.is_named("only"));
    let is_tag = |it: &Node| {
        it.text() == ":focus"
            || it.is_named("focus :focus") && it.value().and_then(Node::boolean) == Some(true)
    };
    let focus = only
        .and_then(|it| it.child(Role::Name))
        .or_else(|| call.arguments().skip(1).find(is_tag))?;
    Some(
        Report::at(focus)
            .quote("focus", focus)
            .fix(focus.previous_sibling()?.span().end..focus.span().end, ""),
    )
}
