use std::collections::{HashMap, HashSet};

use super::edited::{Edited, added_lines, has_moved, is_touched, unless_announced};
use super::hazards::{Danger, Hazard, hazards};
use super::suppliers::Suppliers;
use crate::analysis::within;
use crate::checks::prelude::*;
use crate::finding::Side;

pub(super) const RULE: Rule = Rule {
    id: "removed-guard",
    summary: "A test is removed while the operation that it protected stays",
    reason: "The old code ruled out a null, an empty list or optional, a missing key, a zero divisor, a bad index \
        or size, a wrong type or a failed call before it went on; the new code goes on regardless. Not reported \
        when anything may have taken the test's place: anything new in the function, \
        other parameters, the same test elsewhere in the change, or an edit to the \
        field, function or callers that supply the value. Nor when a \
        commit's message calls the test needless.",
    yields_to: "unchecked-allocation used-before-check null-dereference",
    bad: &[
        Example::new("fetch.go", "package feed\n\nfunc status(resp *Response) int {\n\treturn resp.Code\n}\n")
            .was("package feed\n\nfunc status(resp *Response) int {\n\tif resp == nil {\n\t\treturn 0\n\t}\n\treturn resp.Code\n}\n"),
        Example::new("a.py", "def f(a=None):\n    return a.b\n").was("def f(a=None):\n    if a:\n        return a.b\n"),
        Example::new("a.js", "function f(a) {\n  return a.b;\n}").was("function f(a) {\n  return a?.b;\n}"),
        Example::new("a.js", "function f(a) {\n  return a.trim();\n}").was("function f(a) {\n  return typeof a === 'string' && a.trim();\n}"),
        Example::new("a.rb", "def f(a)\n  a.b\nend\n").was("def f(a)\n  return if a.nil?\n  a.b\nend\n"),
        Example::new("a.php", "<?php function f($a) {\n  $a->b();\n}").was("<?php function f($a) {\n  if ($a !== null) $a->b();\n}"),
        Example::new("A.java", "class A { T f() {\n  return s.get(0);\n} }").was("class A { T f() {\n  if (s.size() == 0) return null;\n  return s.get(0);\n} }"),
        Example::new("a.kt", "fun f(s: List<T>) {\n  g(s.first())\n}\n").was("fun f(s: List<T>) {\n  if (s.isEmpty()) return\n  g(s.first())\n}\n"),
        Example::new("A.cs", "class A { void F() {\n  G(d[k]);\n} }").was("class A { void F() {\n  if (d.ContainsKey(k)) G(d[k]);\n} }"),
        Example::new("a.rs", "fn f(n: u8) -> u8 {\n  9 / n\n}").was("fn f(n: u8) -> u8 {\n  if n == 0 { return 0; }\n  9 / n\n}"),
        Example::new("a.c", "void f(int n) {\n  memcpy(a, b, n + 1);\n}").was("void f(int n) {\n  if (n > MAX) return;\n  memcpy(a, b, n + 1);\n}"),
        Example::new("a.c", "void f(int i) {\n  a[i] = 1;\n}").was("void f(int i) {\n  if (i < 0) return;\n  a[i] = 1;\n}"),
        Example::new("a.c", "void f(char *p) {\n  p++;\n}").was("void f(char *p) {\n  if (*p != '\\0') p++;\n}"),
        Example::new("a.go", "package a\nfunc f() {\n\tr, _ := g()\n\tr.Do()\n}").was("package a\nfunc f() {\n\tr, err := g()\n\tif err != nil {\n\t\treturn\n\t}\n\tr.Do()\n}"),
        Example::new("A.java", "class A { void f(Date d) {\n  g(format(d));\n} }").was("class A { void f(Date d) {\n  if (d == null) return;\n  g(format(d));\n} }"),
        Example::new("A.java", "class A { void f(Object o) {\n  g((B) o);\n} }").was("class A { void f(Object o) {\n  if (o instanceof B) g((B) o);\n} }"),
        Example::new("a.go", "package a\nfunc f(w W) {\n\tw.(H).Do()\n}").was("package a\nfunc f(w W) {\n\tif h, ok := w.(H); ok {\n\t\th.Do()\n\t}\n}"),
        Example::new("a.php", "<?php function f($a) {\n  echo $a['b'];\n}").was("<?php function f($a) {\n  if (isset($a['b'])) echo $a['b'];\n}"),
        Example::new("a.js", "function f(a) {\n  g(a.b.c() || 1);\n}").was("function f(a) {\n  g(a.b?.c() || 1);\n}"),
        Example::new("A.java", "class A { String f(B b) {\n  return b.type().name();\n} }").was("class A { String f(B b) {\n  T type = b.type();\n  return type == null ? null : type.name();\n} }"),
        Example::new("a.py", "def f(a):\n    a.close()\n").was("def f(a):\n    if hasattr(a, 'close'):\n        a.close()\n"),
        Example::new("a.c", "void f(void) {\n  T *p = make(sizeof(*p));\n  p->a = 1;\n}").was("void f(void) {\n  T *p = make(sizeof(*p));\n  if (!p) return;\n  p->a = 1;\n}"),
        Example::new("A.java", "class A { void f(Optional<B> b) {\n  g(b.get());\n} }").was("class A { void f(Optional<B> b) {\n  if (b.isPresent()) g(b.get());\n} }"),
        Example::new("a.rs", "fn f(a: Option<u8>) {\n  g(a.unwrap());\n}").was("fn f(a: Option<u8>) {\n  if a.is_none() { return; }\n  g(a.unwrap());\n}"),
        Example::new("A.cs", "class A { void F(int? b) {\n  G(b.Value);\n} }").was("class A { void F(int? b) {\n  if (b.HasValue) G(b.Value);\n} }"),
    ],
    good: &[
        Example::new("fetch.go", "package feed\n\nfunc status(resp *Response) int {\n\tif !answered(resp) {\n\t\treturn 0\n\t}\n\treturn resp.Code\n}\n")
            .was("package feed\n\nfunc status(resp *Response) int {\n\tif resp == nil {\n\t\treturn 0\n\t}\n\treturn resp.Code\n}\n"),
        Example::new("a.py", "def f(a):\n    a = a or B\n    return a.b\n").was("def f(a):\n    if a is None:\n        return 0\n    return a.b\n"),
        Example::new("a.c", "void f(T *p, int n) {\n  free(p);\n  g(n);\n}").was("void f(T *p, int n) {\n  if (p) free(p);\n  if (n) g(n);\n}"),
        Example::new("a.py", "def f(a):\n    a.sort()\n").was("def f(a):\n    if a:\n        a.sort()\n"),
        Example::new("a.c", "void f(T *p) {\n  p->a = 1;\n  p->b = 1;\n}").was("void f(T *p) {\n  p->a = 1;\n  if (p) p->b = 1;\n}"),
        Example::new("a.js", "function f(a) {\n  a.b();\n}\nfunction g(a) {\n  if (a) f(a);\n}").was("function f(a) {\n  if (a) a.b();\n}\nfunction g(a) {\n  f(a);\n}"),
        Example::new("a.py", "class A:\n    def make(self):\n        self.b = B()\n    def f(self):\n        self.b.c()\n").was("class A:\n    def make(self):\n        self.b = None\n    def f(self):\n        if self.b is not None:\n            self.b.c()\n"),
        Example::new("a.js", "function f(a) {\n  if (a?.b == null) return;\n  g(a.b);\n}").was("function f(a) {\n  if (a == null || a.b == null) return;\n  g(a.b);\n}"),
        Example::new("a.py", "def f(a: str):\n    a.split()\n").was("def f(a: str):\n    if a is None:\n        return\n    a.split()\n"),
        Example::new("a.go", "package a\nfunc f(s []int) {\n\tfor i := range len(s) {\n\t\tg(s[i])\n\t}\n}").was("package a\nfunc f(s []int) {\n\tfor i := 0; i < len(s); i++ {\n\t\tg(s[i])\n\t}\n}"),
        Example::new("a.go", "package a\nfunc f(a []int) bool {\n\treturn len(a) > 0\n}").was("package a\nfunc f(a []int) bool {\n\treturn a != nil && len(a) > 0\n}"),
        Example::new("a.go", "package a\nfunc f(a []int) {\n\tfor i := len(a) - 1; i >= 0; i-- {\n\t\tg(a[i])\n\t}\n}").was("package a\nfunc f(a []int) {\n\tif len(a) == 0 {\n\t\treturn\n\t}\n\tfor i := len(a) - 1; i >= 0; i-- {\n\t\tg(a[i])\n\t}\n}"),
        Example::new("a.go", "package a\nfunc f() {\n\ts, err := g()\n\tif err != nil {\n\t\tlog(err)\n\t}\n\ts.Do()\n}").was("package a\nfunc f() {\n\ts, err := g()\n\tif err == nil {\n\t\ts.Do()\n\t} else {\n\t\tlog(err)\n\t}\n}"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const TOPICS: &str = "always never guaranteed cannot simplify simplified check checks guard guards";

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let edited = Edited::all(change);
    let mut exposed: Vec<_> = edited
        .iter()
        .filter(|it| it.keeps_parameters() && it.gains_nothing())
        .flat_map(|it| exposed(change, it))
        .collect();
    if exposed.is_empty() {
        return Vec::new();
    }
    exposed.sort_by_key(|(hazard, _)| hazard.danger == Danger::NullArgument);
    let (lines, newly_tested) = (added_lines(change), newly_tested_names(change));
    let suppliers =
        Suppliers::new(change, exposed.iter().flat_map(|(it, test)| [it.operation, *test]));
    let is_replaced = |(hazard, test): &(Hazard<'t>, Node<'t>)| {
        has_moved(change, &lines, *test)
            || suppliers.are_edited(hazard.subject)
            || hazard.danger == Danger::NullArgument && suppliers.are_edited(hazard.operation)
            || hazard.subject.name().is_some_and(|name| newly_tested.contains(name))
    };
    let mut tests = HashSet::new();
    let lost = exposed.into_iter().filter(|it| !is_replaced(it) && tests.insert(it.1.statement()));
    unless_announced(change, TOPICS, lost.map(|(hazard, test)| report(hazard, test)).collect())
}

fn report<'t>(hazard: Hazard<'t>, test: Node<'t>) -> Report<'t> {
    let null = match test.language() {
        Language::Go | Language::Ruby => "nil",
        Language::Python => "None",
        Language::C | Language::Cpp => "NULL",
        _ => "null",
    };
    let operation =
        hazard.operation.parent_as(Kind::Call, Role::Callee).unwrap_or(hazard.operation);
    Report::at(operation)
        .or_at(test)
        .variant(hazard.danger.name())
        .quote("subject", hazard.subject)
        .quote("operation", operation)
        .quote("test", test)
        .code("null", null)
        .line("line", operation)
}

/// The first operation on each value that has lost its protection, with the test that gave it.
fn exposed<'t>(change: &Comparison<'_, 't>, edited: &Edited<'t>) -> Vec<(Hazard<'t>, Node<'t>)> {
    // A variable that only held a call's result for the test may have gone with it.
    let shape = |node: Node<'t>| {
        let is_inlined = std::ptr::eq(node.tree(), change.old.tree)
            && node.is(Kind::Name)
            && !within(change.new.mentions(node.text()), edited.new.indices())
                .iter()
                .any(|it| it.is(Kind::Name));
        if is_inlined { change.old.resolve(node) } else { node }.shape()
    };
    let kind = |it: &Hazard<'t>| (it.danger, shape(it.subject));
    // `a?.b` and `a.b` are the same operation.
    let identity =
        |it: &Hazard<'t>| (kind(it), it.operation.children().map(shape).collect::<Vec<_>>());
    let (mut lost, mut open_before, mut doubted) =
        (HashMap::new(), HashMap::<_, usize>::new(), HashSet::new());
    let before = edited.before().flat_map(|node| hazards(change.old, node));
    for hazard in before.filter(|it| !is_compilers_job(change.old, *it)) {
        match hazard.protection(change.old) {
            Some(test)
                if is_touched(change, Side::Old, test) && !test.statement().is(Kind::Assert) =>
            {
                lost.entry(identity(&hazard)).or_insert(test);
            }
            Some(_) => {}
            None => {
                *open_before.entry(identity(&hazard)).or_default() += 1;
                doubted.extend(
                    matches!(hazard.danger, Danger::Null | Danger::WrongType)
                        .then(|| kind(&hazard)),
                );
            }
        }
    }
    if lost.is_empty() {
        return Vec::new();
    }
    let (known, handled): (HashSet<_>, _) =
        (edited.before().map(Node::shape).collect(), edited.newly_handled());
    let mut found = Vec::new();
    for hazard in edited.after().flat_map(|node| hazards(change.new, node)) {
        let Some(&test) = lost.get(&identity(&hazard)) else { continue };
        let has_new_guard = || {
            change.new.guards(hazard.operation).iter().any(|it| !known.contains(&it.test.shape()))
        };
        let is_handled = hazard.danger != Danger::Failed
            && hazard
                .subject
                .descendants()
                .any(|it| handled.contains(&it.shape()) && it.base() == hazard.subject.base());
        let is_never_null = hazard.danger == Danger::NullArgument
            && doubted.contains(&(Danger::Null, hazard.subject.shape()));
        // A counting loop has become one over a range or a list.
        let is_bounded_anew =
            test.outwards().any(|it| it.parent_as(Kind::Loop, Role::Condition).is_some())
                && hazard.operation.enclosing(Kind::ForEach).is_some();
        // Without the test, what is called throws much the same.
        let only_threw = hazard.danger == Danger::NullArgument
            && test
                .statement()
                .child(Role::Then)
                .is_some_and(|it| it.text().contains("ArgumentNull"));
        let is_resized = hazard.danger == Danger::TooLarge
            && hazard.operation.object().is_some_and(|it| handled.contains(&it.shape()));
        let is_still_tested = hazard.danger == Danger::Failed
            && (hazard.subject.statement().next_sibling().and_then(Node::condition))
                .is_some_and(|it| it.descendants().take(8).any(|it| it.is_named("err")));
        if is_handled
            || is_still_tested
            || only_threw
            || is_resized
            || is_never_null
            || is_bounded_anew
            || hazard.protection(change.new).is_some()
            || has_new_guard()
        {
            continue;
        }
        match open_before.get_mut(&identity(&hazard)) {
            Some(count @ 1..) => *count -= 1,
            _ => found.extend(doubted.insert(kind(&hazard)).then_some((hazard, test))),
        }
    }
    found
}

/// Where types say what can be null, code that compiles without the test did not need it.
fn is_compilers_job<'t>(code: &Analysis<'t>, hazard: Hazard<'t>) -> bool {
    match hazard.subject.language() {
        Language::Rust | Language::Kotlin => {
            matches!(hazard.danger, Danger::Null | Danger::NullArgument)
        }
        Language::Python if matches!(hazard.danger, Danger::Null | Danger::NullArgument) => {
            let parameter = code
                .binding(hazard.subject)
                .and_then(|it| it.declaration.parent_as(Kind::Parameter, Role::Target));
            let allows_none =
                |it: Node| ["None", "Optional", "Any"].iter().any(|word| it.text().contains(word));
            parameter.is_some_and(|it| it.child(Role::Type).is_some() && !allows_none(it))
        }
        Language::TypeScript => hazard.danger == Danger::NullArgument,
        _ => false,
    }
}

/// A caller or helper may have taken the test over.
fn newly_tested_names<'t>(change: &Comparison<'_, 't>) -> HashSet<&'t str> {
    let is_test = |it: &Node| {
        let is_operand = it.parent().is_some_and(|it| it.op().is_logical());
        (it.role() == Role::Condition || is_operand || it.op() == Op::Coalesce)
            && !it.op().is_logical()
    };
    let tests = |code: &Analysis<'t>, side| {
        code.tree.nodes().filter(is_test).filter(move |it| change.file.is_changed(side, it.line()))
    };
    // By its leaves, so that `a?.b` and `a.b` are the same test.
    let identity = |test: Node<'t>| {
        let leaves = test.descendants().take(50).filter(|it| it.is_leaf()).map(Node::text);
        (leaves.collect::<Vec<_>>(), test.op(), test.enclosing(Kind::Function).and_then(Node::name))
    };
    let old: HashSet<_> = tests(change.old, Side::Old).map(identity).collect();
    let new = tests(change.new, Side::New).filter(|it| !old.contains(&identity(*it)));
    new.flat_map(|it| it.descendants().take(50)).filter_map(Node::name).collect()
}
