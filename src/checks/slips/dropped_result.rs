use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "dropped-result",
    summary: "A value is computed and thrown away",
    reason: "A comparison that stands alone, a string method whose result is not kept, or an error \
        that is made but not raised does nothing. Not reported inside `try` or `with`, where it \
        may be a probe for an exception.",
    in_tests: true,
    aliases: "B015 B018 W0104 W0106 W0133 PLW0133 pointless-statement no-unused-expressions no-new",
    bad: &[
        Example::new("form.py", "def clean(name):\n    name.strip()\n    return name\n")
            .fixed("name = name.strip()"),
        Example::new("a.py", "def f(a):\n    if a:\n        ValueError('a')\n")
            .fixed("raise ValueError('a')"),
        Example::new("a.py", "def test_a():\n    f() == 1\n"),
        Example::new("a.js", "function f(s) { s.replace(/a/g, 'b'); return s; }")
            .fixed("function f(s) { s = s.replace(/a/g, 'b'); return s; }"),
        Example::new("A.java", "class A { void f() {\nnew IllegalStateException(\"a\");\n} }")
            .fixed("throw new IllegalStateException(\"a\");"),
        Example::new("a.kt", "fun f(a: String) {\n    a.trim()\n    g(a)\n}\n"),
        Example::new("a.go", "package p\nfunc f() { fmt.Errorf(\"a\") }"),
        Example::new("a.php", "<?php function f($a) { trim($a); return $a; }"),
        Example::new("a.rb", "def f(a)\n  a.downcase\n  a\nend\n").fixed("a = a.downcase"),
    ],
    good: &[
        Example::new("form.py", "def clean(name):\n    name = name.strip()\n    return name\n"),
        Example::new(
            "a.py",
            "def f(a):\n    path.replace(b)\n    with raises(E):\n        a < 1\n",
        ),
        Example::new(
            "a.js",
            "function f() { location.replace('/a'); s.replace(/a/g, m => g(m)); a && b(); }",
        ),
        Example::new("a.rb", "def f(a)\n  if a\n    a.strip\n  else\n    a == 1\n  end\nend\n"),
        Example::new("a.php", "<b><?= trim($a) ?></b>"),
        Example::new(
            "a.kt",
            "fun f() {\n    assertFailsWith<E> {\n        g()\n    }\n    h()\n}\n",
        ),
        Example::new(
            "a.kt",
            "fun f() {\n    val ids = LongList()\n    ids.trim()\n    g(ids)\n}\n",
        ),
        Example::new("a.ts", "const a: string = f();\na.toLowerCase();\n"),
        Example::new(
            "A.cs",
            "class A { void F(ReadOnlySpan<char> a, Span<char> b) { a.ToUpperInvariant(b); G(b); } }",
        ),
    ],
    check: Check::Node(&[Kind::Binary, Kind::Call], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Report<'t>> {
    if !node.is_statement() || matches!(node.language(), Language::Shell | Language::Rust) {
        return None;
    }
    let report = || Report::at(node).quote("value", node);
    let report = if node.is(Kind::Binary) {
        let is_overloaded = node.language() == Language::Cpp && node.op() != Op::Equal
            || node.language() == Language::Ruby && node.text().contains("should")
            // Grammars read some calls with type arguments as two comparisons.
            || matches!(node.language(), Language::Kotlin | Language::TypeScript) && node.op() == Op::Greater;
        let computes = node.op().is_comparison()
            || node.op() == Op::Add && node.language() != Language::Kotlin;
        // `export default a + b` is no statement of its own. Around an error, a parser may leave
        // the test of a loop or branch standing alone.
        let only_seems_alone =
            code.tree.has_errors() || node.language().is_script() && node.parent()?.is(Kind::File);
        (computes && !is_overloaded && !only_seems_alone).then(report)?
    } else if let Some(keyword) = missing_keyword(code, node) {
        report()
            .variant("error")
            .code("keyword", keyword)
            .fix(node.span().start..node.span().start, format!("{keyword} "))
    } else if only_returns(code, node) {
        let is_variable = |it: &Node<'t>| {
            code.binding(*it).is_some_and(|it| {
                it.is_local() && !it.declaration.parent().is_some_and(|it| it.has(Flag::Constant))
            })
        };
        let variable =
            node.receiver().filter(is_variable).filter(|_| node.language() != Language::Kotlin);
        report().variant("copy").fix_if(
            variable.map(|it| (it.span().start..it.span().start, format!("{} = ", it.text()))),
        )
    } else {
        return None;
    };
    let is_probe = node.outwards().any(|it| {
        it.role() == Role::Body
            && it.parent().is_some_and(|it| matches!(it.kind(), Kind::Try | Kind::With))
            && it.children().count() <= 2
    }) || node.language() != Language::Python && node.ancestors().any(is_test)
        || node.language() == Language::TypeScript
            && node.parent()?.is(Kind::File)
            && node.argument(0).is_none();
    let before = code.tree.text().as_str().get(..node.span().start)?;
    (node.is_discarded() && !is_probe && !before.trim_end().ends_with("<?=")).then_some(report)
}

/// Tests of types and of exceptions evaluate expressions for their own sake.
fn is_test(node: Node) -> bool {
    node.is(Kind::Call) && node.is_named("it test describe expect")
        || node.defined_name().is_some_and(|it| it.starts_with("test"))
        || node.all(Role::Decorator).any(|it| it.text().ends_with("Test"))
}

fn missing_keyword<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<&'static str> {
    let name = call.name().filter(|it| {
        it.starts_with(char::is_uppercase) && (it.ends_with("Error") || it.ends_with("Exception"))
    })?;
    match call.language() {
        Language::Python if code.functions_named(name).is_empty() && call.receiver().is_none() => {
            Some("raise")
        }
        _ => call.has(Flag::New).then_some("throw"),
    }
}

/// Whether the call is one of the language's own that change nothing.
fn only_returns<'t>(code: &Analysis<'t>, call: Node<'t>) -> bool {
    let (methods, functions) = match call.language() {
        Language::Python => {
            ("strip lstrip rstrip lower upper capitalize removeprefix removesuffix", "sorted")
        }
        Language::JavaScript | Language::TypeScript => (
            "trim trimStart trimEnd toLowerCase toUpperCase substring padStart padEnd concat toSorted toReversed",
            "",
        ),
        Language::Java | Language::Kotlin => (
            "trim toLowerCase toUpperCase lowercase uppercase substring concat plusDays minusDays",
            "",
        ),
        Language::CSharp => (
            "Trim TrimStart TrimEnd ToLower ToUpper ToLowerInvariant ToUpperInvariant Substring AddDays AddHours AddMinutes AddSeconds",
            "",
        ),
        Language::Ruby => ("strip downcase upcase chomp squeeze", ""),
        Language::Php => (
            "",
            "trim ltrim rtrim strtolower strtoupper substr array_merge array_unique array_values sprintf htmlspecialchars",
        ),
        Language::Go => (
            "",
            "fmt.Errorf fmt.Sprintf errors.New errors.Wrap strings.TrimSpace strings.Trim strings.TrimPrefix strings.TrimSuffix strings.ToLower strings.ToUpper strings.Replace strings.ReplaceAll",
        ),
        _ => return false,
    };
    if call.name().is_some_and(|name| !code.functions_named(name).is_empty()) {
        return false;
    }
    // Tk's widgets have a `lower` that does act.
    let is_object = |it: Node<'t>| matches!(code.resolve(it).kind(), Kind::Call | Kind::Member);
    if call.is_named("lower") && call.receiver().is_some_and(is_object) {
        return false;
    }
    // So does the `trim` of some collections and slices.
    let declared = || code.binding(call.receiver()?)?.declaration.parent()?.child(Role::Type);
    if matches!(call.language(), Language::Java | Language::Kotlin | Language::CSharp)
        && call.is_named("trim Trim TrimStart TrimEnd")
        && declared().is_none_or(|it| !it.text().eq_ignore_ascii_case("string"))
    {
        return false;
    }
    // A span writes its result into the argument.
    if call.is_named("ToLowerInvariant ToUpperInvariant") && call.argument(0).is_some() {
        return false;
    }
    let takes_callback = call.arguments().any(|it| it.is(Kind::Function));
    let is_text = |index| {
        call.argument(index).is_some_and(|it| matches!(it.kind(), Kind::String | Kind::Regex))
    };
    let replaces = call.is_named("replace replaceAll gsub")
        && is_text(0)
        && is_text(1)
        && call.arguments().count() == 2
        && call.receiver().is_some_and(|it| {
            it.is(Kind::Name)
                && !it.is_named("os router history classList")
                && code.binding(it).is_some_and(|it| it.is_local())
        });
    let is_method = call.receiver().is_some_and(|it| it.is(Kind::Name) || it.is(Kind::Member))
        && call.is_named(methods);
    !takes_callback
        && (replaces || is_method || call.path().is_some_and(|path| is_listed(&path, functions)))
}
