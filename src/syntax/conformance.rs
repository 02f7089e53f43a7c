//! One program in every language, and what each must lower to.

use super::*;
use crate::analysis::{Analysis, Origin};
use crate::change::Text;

/// `total` walks `items`, returns early if `limit` is null, and reports each item in a string.
const PROGRAMS: &[(&str, &str)] = &[
    (
        "a.py",
        "def total(items, limit):\n  if limit is None:\n    return 0\n  sum = 0\n  for item in items:\n    sum += item\n    report(f'got {item}', limit)\n  return sum\n",
    ),
    (
        "a.js",
        "function total(items, limit) { if (limit === null) return 0; let sum = 0; for (const item of items) { sum += item; report(`got ${item}`, limit); } return sum; }",
    ),
    (
        "a.ts",
        "export const total = (items: number[], limit?: L): number => { if (limit == null) { return 0; } let sum = 0; for (const item of items) { sum += item; report('got ' + item, limit); } return sum; };",
    ),
    (
        "a.tsx",
        "function total(items: A, limit: L) { if (limit === undefined) return 0; let sum = 0; for (const item of items) { sum += item; report(`got ${item}`, limit); } return <b>{sum}</b>; }",
    ),
    (
        "a.go",
        "package p\nfunc total(items []int, limit *int) int { if limit == nil { return 0 }; sum := 0; for _, item := range items { sum += item; report(fmt.Sprintf(\"got %v\", item), limit) }; return sum }\n",
    ),
    (
        "a.rs",
        "fn total(items: &[u8], limit: *const u8) -> u8 { if limit.is_null() { return 0; } let mut sum = 0; for item in items { sum += item; report(&format!(\"got {item}\"), limit); } sum }",
    ),
    (
        "A.java",
        "class A { int total(int[] items, L limit) { if (limit == null) return 0; int sum = 0; for (int item : items) { sum += item; report(\"got \" + item, limit); } return sum; } }",
    ),
    (
        "A.cs",
        "class A { int total(int[] items, L limit) { if (limit is null) return 0; var sum = 0; foreach (var item in items) { sum += item; report($\"got {item}\", limit); } return sum; } }",
    ),
    (
        "a.c",
        "int total(int *items, int *limit) { if (limit == NULL) return 0; int sum = 0; for (int item = *items; item; item--) { sum += item; report(\"got \" + item, limit); } return sum; }",
    ),
    (
        "a.cpp",
        "int total(const V &items, int *limit) { if (limit == nullptr) return 0; auto sum = 0; for (auto item : items) { sum += item; report(\"got \" + item, limit); } return sum; }",
    ),
    (
        "a.php",
        "<?php function total($items, $limit) { if ($limit === null) return 0; $sum = 0; foreach ($items as $item) { $sum += $item; report(\"got $item\", $limit); } return $sum; }",
    ),
    (
        "a.rb",
        "def total(items, limit)\n  return 0 if limit.nil?\n  sum = 0\n  for item in items\n    sum += item\n    report(\"got #{item}\", limit)\n  end\n  sum\nend\n",
    ),
    (
        "a.kt",
        "fun total(items: List<Int>, limit: Int?): Int {\n  if (limit == null) return 0\n  var sum = 0\n  for (item in items) {\n    sum += item\n    report(\"got $item\", limit)\n  }\n  return sum\n}\n",
    ),
    (
        "run",
        "#!/usr/bin/env bash\ntotal() {\n  local limit=$1 sum=0 item\n  if [ \"$limit\" = none ]; then return 0; fi\n  for item in $2; do\n    sum+=$item\n    report \"got $item\" $limit\n  done\n}\n",
    ),
];

fn parse(path: &str, source: &str) -> Result<Tree, Unparsed> {
    Tree::of_file(path, Text::new(source))
}

#[test]
fn every_language_lowers_the_same_program_alike() {
    use crate::analysis::Piece;
    let mut covered = Vec::new();
    for (path, source) in PROGRAMS {
        let tree = parse(path, source).unwrap();
        let (code, form) = (Analysis::new(&tree), format!("{path}: {:?}", tree.root()));
        let is_shell = tree.language() == Language::Shell;
        let plain = |node: Node| node.bare().text().trim_start_matches('$').to_owned();
        covered.push(tree.language());
        assert!(!tree.has_errors(), "{form}");

        let [function] = code.functions_named("total") else { panic!("{form}") };
        let parameters: Vec<_> =
            function.parameters().filter_map(Node::target).map(plain).collect();
        assert!(is_shell || parameters == ["items", "limit"], "{form}");

        let call = tree.nodes().find(|it| it.is(Kind::Call) && it.is_named("report")).expect(&form);
        assert!(call.is_discarded() && function.contains(call), "{form}");
        let pieces = code.pieces(call.argument(0).unwrap());
        let [Piece::Text(text), Piece::Value(item), ..] = &pieces[..] else { panic!("{form}") };
        assert_eq!((text.as_str(), plain(*item).as_str()), ("got ", "item"), "{form}");
        assert!(code.binding(item.bare()).is_some_and(|it| it.is_local()), "{form}");

        let limit = code.binding(call.argument(1).unwrap().bare()).expect(&form);
        assert!(is_shell || limit.origin == Origin::Parameter, "{form}");
        let guard = *code.guards(call).last().expect(&form);
        let tested = guard.null_test().map(|(subject, is_null)| (plain(subject), is_null));
        assert!(
            !guard.holds && (is_shell || tested == Some(("limit".to_owned(), false))),
            "{form}"
        );

        let addition = call.previous_sibling().unwrap();
        assert_eq!((addition.kind(), addition.op()), (Kind::Assign, Op::Add), "{form}");
        let sources = code.reaching(addition.target().unwrap()).expect(&form);
        assert_eq!(sources.len(), 2, "{form}");
        assert_eq!(sources[0].value().and_then(Node::integer), Some(0), "{form}");
    }
    assert!(Language::CODE.iter().all(|language| covered.contains(language)));
}

#[test]
fn damaged_programs_never_panic_a_rule() {
    let mut random = fastrand::Rng::with_seed(7);
    let examples = crate::checks::catalog().flat_map(|rule| rule.bad).map(|it| (it.path, it.code));
    for (path, source) in PROGRAMS.iter().copied().chain(examples) {
        let mut damaged: Vec<char> = source.chars().collect();
        for _ in 0..3 {
            let start = random.usize(..=damaged.len());
            let end = (start + random.usize(..6)).min(damaged.len());
            damaged.splice(start..end, random.choice(['é', '"', '{', ')', '%', '$', '\n', '0']));
            let texts = [source, &String::from_iter(&damaged)].map(|it| Some(Text::new(it)));
            let [old, new] = texts;
            let file = FileChange::new(path, old, new);
            let Ok(parsed) = Parsed::new(&file) else { continue };
            for found in crate::checks::run(
                &file,
                &parsed,
                crate::checks::Scope::All,
                &crate::checks::NoHistory,
            ) {
                assert!(file.is_changed(found.side, found.line), "{found:?}");
            }
        }
    }
}

#[test]
fn trust_is_judged_function_by_function() {
    let tree = parse("a.c", "void a(void) { one(); }\nvoid b(void) { two(); @ }\n").unwrap();
    let trusted: Vec<_> =
        tree.nodes().filter(|it| it.is(Kind::Call)).map(Node::is_trusted).collect();
    assert_eq!(trusted, [true, false]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let chain = format!("if a: pass\n{}", "elif a: pass\n".repeat(2000));
    assert_eq!(parse("a.py", &chain).err(), Some(Unparsed::TooDeep));
    assert_eq!(
        parse("a.js", &("[".repeat(2000) + &"]".repeat(2000))).err(),
        Some(Unparsed::TooDeep)
    );
    assert_eq!(parse("a.js", &" ".repeat(MAX_BYTES + 1)).err(), Some(Unparsed::TooLarge));
    assert_eq!(parse("notes.txt", "text").err(), Some(Unparsed::UnknownLanguage));
}
