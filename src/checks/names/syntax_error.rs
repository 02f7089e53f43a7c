use std::sync::LazyLock;

use regex::Regex;

use crate::change::ChangeKind;
use crate::checks::prelude::*;
use crate::finding::Side;

pub(super) const RULE: Rule = Rule {
    id: "syntax-error",
    severity: Severity::Error,
    summary: "A file that parsed before no longer does",
    reason: "A grammar can lag behind its language or be misled by macros. So outside Python \
        and PHP this is reported only when the change also leaves brackets, quotes or block \
        keywords unpaired.",
    in_tests: true,
    aliases: "E999",
    bad: &[
        Example::new("app.py", "def start(port)\n    serve(port)\n")
            .was("def start():\n    serve(80)\n"),
        Example::new("a.js", "function f() {\n  if (a) {\n  g();\n}\n")
            .was("function f() {\n  g();\n}\n"),
        Example::new("a.sh", "if a; then\n  b\nc\n").was("if a; then\n  b\nfi\nc\n"),
    ],
    good: &[
        Example::new("app.py", "def start(port):\n    serve(port)\n")
            .was("def start():\n    serve(80)\n"),
        Example::new("a.c", "void f(void) { EACH(a, int) { g(); } }\nAPI int CALL h(T a b);\n")
            .was("void f(void) { }\n"),
        Example::new("a.go", "package a\nvar b = new(1 + 2)\n")
            .was("package a\nvar b = new(int)\n"),
        Example::new("a.py", "class A[\n    K: B = C,\n](D):\n    pass\n")
            .was("class A[K: B](D):\n    pass\n"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

/// Python's defaults for type parameters and lazy imports, and PHP's pipe.
static NEWER_THAN_GRAMMAR: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m-u)\b(class|def|type) \w+\[([\w\s:,.*|]|\[[\w\s,.|]*\])*=|^lazy |\s\|>\s";
    Regex::new(pattern).expect("the pattern is valid")
});

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let (file, old, new) = (change.file, change.old.tree, change.new.tree);
    // Conflict markers, branches of `#if` and template tags all upset the count of brackets.
    let is_explained = || {
        ["<<<<<<<", "#el", "{%", "{{ ", "<%"].iter().any(|mark| {
            file.new.as_str().matches(mark).count() > file.old.as_str().matches(mark).count()
        })
    };
    if file.kind == ChangeKind::Added || old.has_errors() || !new.has_errors() || is_explained() {
        return Vec::new();
    }
    let is_unpaired = || {
        let [before, after] = [&file.old, &file.new].map(|it| balance(it.as_str(), new.language()));
        // A count that was off in a sound file tells nothing.
        before.into_iter().zip(after).any(|(before, after)| before == 0 && after != 0)
    };
    let is_grammar_whole = matches!(new.language(), Language::Python | Language::Php)
        && !NEWER_THAN_GRAMMAR.is_match(file.new.as_str());
    if !is_grammar_whole && !is_unpaired() {
        return Vec::new();
    }
    // The parser often notices late, so the comment goes to the last edit before the error's end.
    let end = new.errors().next().map_or(0, |error| file.new.line_at(error.end));
    let start = new.errors().next().map_or(0, |error| file.new.line_at(error.start));
    let on_added = (start..=end).find(|&line| file.is_changed(Side::New, line));
    let nearest = file.hunks.iter().rfind(|hunk| hunk.new.start <= end + 1).or(file.hunks.first());
    let place =
        on_added.map(|line| (Side::New, line)).or(nearest.map(|hunk| match hunk.new.is_empty() {
            true => (Side::Old, hunk.old.start),
            false => (Side::New, hunk.new.start),
        }));
    place
        .map(|(side, line)| Report::at_line(side, line).number("line", start as usize))
        .into_iter()
        .collect()
}

/// How many more of each opener than closers there are outside line comments.
fn balance(text: &str, language: Language) -> Vec<isize> {
    let comment = if matches!(language, Language::Shell | Language::Ruby) { "#" } else { "//" };
    let code = || {
        text.lines()
            .map(str::trim)
            .filter(|line| !line.starts_with(comment) && !line.starts_with('*'))
    };
    let count = |mark: char| code().map(|line| line.matches(mark).count() as isize).sum::<isize>();
    let words = |words: &str| {
        code().flat_map(|line| line.split([' ', ';'])).filter(|it| is_listed(it, words)).count()
            as isize
    };
    let starts = |words: &str| {
        code().filter(|line| line.split(' ').next().is_some_and(|it| is_listed(it, words))).count()
            as isize
    };
    let mut balance = vec![count('{') - count('}'), count('[') - count(']'), count('"') % 2];
    balance.push(match language {
        // A `case` pattern has a lone `)`.
        Language::Shell => words("if do case") - words("fi done esac"),
        Language::Ruby => {
            starts("def class module if unless while case begin") + words("do") - words("end")
        }
        _ => count('(') - count(')'),
    });
    balance
}
