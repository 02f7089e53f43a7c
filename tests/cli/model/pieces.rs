//! What the model is given to read, and what it is spared.

use super::{MEAN, Scene, comments, functions, reason, row};
use crate::support::scripted_model::Question;

/// Between the line with the path and the question.
fn code_of(prompt: &str) -> Vec<&str> {
    prompt.rsplit_once("\n\n").unwrap().0.lines().skip(1).collect()
}

#[test]
fn pieces_have_at_most_80_lines_and_begin_with_a_function() {
    let code = functions("a", 10, 27).replace("def ", "# Takes a step.\n@traced\ndef ");
    let scene = Scene::adding(&[("a.py", &code)]);
    assert_eq!(row(&scene.review(), "a.py")["status"], "reviewed");
    let pieces = scene.pieces();
    assert_eq!(pieces.len(), 5);
    assert!(pieces.iter().all(|piece| code_of(piece).len() <= 80));
    assert!(pieces.iter().all(|piece| code_of(piece)[0] == "# Takes a step."));
    assert_eq!(pieces.iter().flat_map(|piece| code_of(piece)).count(), 290);
}

#[test]
fn a_piece_is_compact_and_names_its_function() {
    let before = "package a\n\nfunc Load() int {\n\tone()\n\ttwo()\n\tthree()\n\treturn 1\n}\n";
    let scene =
        Scene::new(&[("a.go", before)], &[("a.go", &before.replace("return 1", "\n\treturn 2"))]);
    scene.review();
    assert_eq!(
        code_of(&scene.pieces()[0]),
        ["@@ Load", " two()", " three()", "-return 1", "+return 2", " }"]
    );
}

#[test]
fn everything_about_a_piece_is_asked_while_it_is_cached() {
    let scene = Scene::adding(&[("stats.py", MEAN), ("b.py", "print(1)\n")]);
    scene.model.finds(super::BUG, super::PROBLEM);
    scene.review();
    let calls = scene.model.calls();
    let mut subjects: Vec<_> = calls.iter().map(|call| call.prompt.lines().next()).collect();
    subjects.dedup();
    assert_eq!(subjects.len(), 3, "two pieces and the overview");
    assert!(calls.iter().all(|call| call.body["messages"][0] == calls[0].body["messages"][0]));
}

#[test]
fn long_lines_make_shorter_pieces_and_one_too_long_is_named() {
    let line = |n, words| format!("{n} {}\n", "word ".repeat(words));
    let prose: String = (0..20).map(|n| line(n, 200)).collect();
    let scene = Scene::adding(&[("a.md", &prose), ("b.md", &(line(0, 5000) + "The end.\n"))]);
    let report = scene.review();
    assert_eq!(row(&report, "a.md")["status"], "reviewed");
    assert!(scene.pieces().iter().all(|piece| piece.matches("word").count() <= 1800));
    assert!(reason(&report, "b.md").contains("1 of 2 pieces: a piece does not fit"), "{report:#}");
    assert_eq!(report["complete"], false);
}

#[test]
fn a_short_budget_goes_to_logic_then_tests_then_prose_and_the_next_review_reads_on() {
    let files =
        [("README.md", "Run it.\n"), ("tests/test_a.py", "assert a == b\n"), ("z.py", "go()\n")];
    let scene = Scene::adding(&files);
    let report = scene.review_with("max_pieces = 1");
    assert_eq!(report["complete"], false);
    assert_eq!(row(&report, "z.py")["status"], "reviewed");
    assert!(reason(&report, "README.md").contains("0 of 1 piece"));

    scene.review_with("max_pieces = 1");
    assert_eq!(scene.review_with("max_pieces = 1")["complete"], true);
    let order: Vec<_> =
        scene.pieces().iter().map(|p| p.split(',').next().unwrap().to_owned()).collect();
    assert_eq!(order, ["z.py", "tests/test_a.py", "README.md"]);
}

#[test]
fn a_first_file_larger_than_the_budget_does_not_hide_a_riskier_one() {
    let risky = "def pick(rows, i):\n".to_owned()
        + &"    if i <= len(rows) and i != 0: drop(rows[i + 1])\n".repeat(8);
    let scene = Scene::adding(&[("a.py", &functions("a", 30, 70)), ("z.py", &risky)]);
    let report = scene.review();
    assert_eq!(scene.pieces().len(), 24);
    assert_eq!(row(&report, "a.py")["status"], "partial");
    assert!(reason(&report, "a.py").contains("23 of 30 pieces"));
    assert_eq!(row(&report, "z.py")["status"], "reviewed");
}

#[test]
fn a_second_review_asks_nothing_unless_the_weights_changed() {
    let scene = Scene::with_bug();
    let first = scene.review();
    let asked = scene.model.calls().len();
    assert_eq!(scene.review(), first);
    assert_eq!(scene.model.calls().len(), asked);

    scene.model.list_with("digest", "second");
    scene.review();
    assert_eq!(scene.model.calls().len(), 2 * asked);
}

#[test]
fn a_push_to_one_piece_of_twenty_has_only_that_piece_read() {
    let code: String = (0..1590).map(|n| format!("value_{n} = input()\n")).collect();
    let scene = Scene::adding(&[("a.py", &code)]);
    scene.model.finds("value_900 = input()", "The step is taken twice.");
    assert_eq!(comments(&scene.review()), ["a.py:901"]);
    assert_eq!(scene.pieces().len(), 20);
    let size = || scene.model.calls().iter().map(|call| call.prompt.len()).sum::<usize>();
    let full = size();

    // One more line would shift every later cut.
    scene.checkout.commit("Push", &[("a.py", &code.replace("value_9 =", "extra()\nvalue_9 ="))]);
    assert_eq!(comments(&scene.review()), ["a.py:902"]);
    let news = &scene.pieces()[20..];
    assert!(news.iter().any(|piece| piece.contains("extra()")));
    assert!(news.iter().flat_map(|piece| code_of(piece)).count() < 40);
    assert!(10 * (size() - full) < full);
    assert_eq!(scene.model.prompts(Question::Locate).len(), 1);

    let asked = scene.model.calls().len();
    assert_eq!(scene.review()["complete"], true);
    assert_eq!(scene.model.calls().len(), asked);
}

#[test]
fn a_bug_that_a_push_puts_into_a_clean_piece_is_found_and_stays_until_it_is_fixed() {
    let code = functions("a", 1, 70);
    let scene = Scene::adding(&[("a.py", &code)]);
    scene.model.finds("a_0_30 = exit()", "The program stops here.");
    scene.review();
    let buggy = code.replace("a_0_30 = input", "a_0_30 = exit");
    for (text, found) in [(&buggy, 1), (&buggy.replace("a_0_60 =", "b ="), 1), (&code, 0)] {
        scene.checkout.commit("Push", &[("a.py", text)]);
        assert_eq!(comments(&scene.review()).len(), found);
    }
    assert_eq!(code_of(&scene.pieces()[1]).len(), 1 + 15);
    assert_eq!(scene.model.prompts(Question::Sentence).len(), 1, "the sentence still fits");

    scene.checkout.commit("Rewrite", &[("a.py", &functions("b", 1, 70))]);
    scene.review();
    assert_eq!(scene.model.prompts(Question::Sentence).len(), 2);
}

#[test]
fn a_push_to_one_file_of_ten_has_only_that_file_read() {
    let files: Vec<_> = (0..10).map(|n| (format!("f{n}.py"), format!("run({n})\n"))).collect();
    let scene = Scene::adding(&files.iter().map(|(a, b)| (&**a, &**b)).collect::<Vec<_>>());
    scene.review();
    scene.checkout.git(&["mv", "f0.py", "renamed.py"]);
    scene.checkout.commit("Push", &[("f4.py", "run(44)\n")]);
    scene.review();
    assert_eq!(scene.pieces().len(), 11);
    assert!(scene.pieces()[10].contains("run(44)"));
}

#[test]
fn moved_code_is_not_read_but_an_edit_within_it_is() {
    let (stays, moves) = (functions("stays", 9, 20), functions("moves", 3, 20));
    let edited = moves.replace("moves_1_9 = input", "moves_1_9 = exit");
    let scene =
        Scene::new(&[("a.py", &format!("{stays}{moves}"))], &[("a.py", &stays), ("b.py", &edited)]);
    assert_eq!(scene.review()["complete"], true);
    let pieces = scene.pieces();
    assert_eq!(pieces.len(), 1);
    assert_eq!(code_of(&pieces[0]).len(), 7, "{}", pieces[0]);
    assert!(pieces[0].contains("exit") && pieces[0].contains("(moved here unchanged)"));
}

#[test]
fn a_pure_rename_costs_no_question() {
    let scene = Scene::new(&[("a.py", MEAN)], &[]);
    scene.checkout.git(&["mv", "a.py", "b.py"]);
    scene.checkout.commit("Rename", &[]);
    assert_eq!(row(&scene.review(), "b.py")["status"], "skipped");
    assert!(scene.model.calls().is_empty());
}

#[test]
fn a_damaged_store_is_replaced() {
    let scene = Scene::with_bug();
    let first = scene.review();
    let store = scene.checkout.home().join(".cache/proofmark/answers.sqlite");
    assert!(store.exists());
    std::fs::write(store, "no database ".repeat(100)).unwrap();
    assert_eq!(scene.review(), first);
    scene.review();
    assert_eq!(scene.model.prompts(Question::Gate).len(), 2);
}
