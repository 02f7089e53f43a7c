//! Which of the model's claims become comments, where, and with what fix.

use serde_json::json;

use super::{BUG, MEAN, PROBLEM, Scene, comments, functions};
use crate::support::scripted_model::{Answer, Question};

/// Whether a model that is sure of this claim about this line gets its comment.
fn stands(path: &str, code: &str, line: &str, claim: &str) -> bool {
    let scene = Scene::adding(&[(path, code)]);
    scene.model.finds(line, claim);
    let report = scene.review();
    assert_eq!(scene.model.prompts(Question::Locate).len(), 1);
    !comments(&report).is_empty()
}

#[test]
fn a_comment_quotes_its_line_and_is_marked_as_the_models() {
    let scene = Scene::with_bug();
    let finding = &scene.review()["findings"][0];
    assert_eq!((&finding["line"], &finding["source"]), (&json!(3), &json!("model")));
    assert_eq!(finding["quote"], format!("    {BUG}"));
    assert_eq!(finding["message"], format!("Possible bug. {PROBLEM}"));
    assert!(scene.markdown(&scene.model.config()).contains("From the model"));
}

#[test]
fn the_quote_decides_the_line_whatever_number_the_model_names() {
    let scene = Scene::adding(&[("big.py", &functions("a", 50, 9))]);
    scene.model.finds("a_39_8 = input()", "Line 403 drops the result of the step.");
    assert_eq!(comments(&scene.review()), ["big.py:399"]);
}

#[test]
fn a_quote_may_differ_in_its_mark_and_spacing_or_be_a_telling_part() {
    for quote in ["+    return total * len(values)", "`return total*len(values)`", "total * len("] {
        let scene = Scene::with_bug();
        scene.model.answer(Question::Locate, Answer::bug(quote, PROBLEM));
        assert_eq!(comments(&scene.review()), ["stats.py:3"], "{quote}");
    }
}

#[test]
fn a_comment_on_anything_but_an_added_line_is_dropped() {
    let before = MEAN.replace('*', "//");
    for quote in ["total = sum(values)", "return total // len(values)", "return 7", "900", ""] {
        let scene = Scene::new(&[("stats.py", &before)], &[("stats.py", MEAN)]);
        scene.model.finds(BUG, PROBLEM);
        scene.model.answer(Question::Locate, Answer::bug(quote, PROBLEM));
        let report = scene.review();
        assert!(comments(&report).is_empty(), "{quote}");
        assert_eq!(report["complete"], true);
    }
}

#[test]
fn of_equal_lines_the_second_look_picks_one() {
    let code =
        "def a(x):\n    check(x)\n    return None\ndef b(x):\n    save(x)\n    return None\n";
    let scene = Scene::adding(&[("a.py", code)]);
    scene.model.finds("return None", "The saved row is lost to the caller.");
    scene
        .model
        .script(|call| call.prompt.contains("It follows: check").then_some(Answer::Yes(0.2)));
    assert_eq!(comments(&scene.review()), ["a.py:6"]);
}

#[test]
fn a_bug_in_the_first_of_three_hunks_is_found() {
    let before = functions("a", 30, 9);
    let edit = |text: String, name: &str| text.replace(&format!("{name} = input"), "lost = exit");
    let after = edit(edit(before.replace("a_0_1 = input", "first = dir"), "a_15_1"), "a_29_1");
    let scene = Scene::new(&[("a.py", &before)], &[("a.py", &after)]);
    scene.model.finds("first = dir()", "The first step is skipped.");
    assert_eq!(comments(&scene.review()), ["a.py:2"]);
}

#[test]
fn two_pieces_with_the_same_finding_give_one_comment() {
    let code = functions("a", 2, 70)
        .replace("a_0_9 = input", "x = exit")
        .replace("a_1_9 = input", "x = exit");
    let scene = Scene::adding(&[("a.py", &code)]);
    scene.model.finds("x = exit()", "The program stops here.");
    assert_eq!(comments(&scene.review()).len(), 1);
    assert_eq!(scene.model.prompts(Question::SecondLook).len(), 2);
}

#[test]
fn the_second_look_sees_declarations_and_the_whole_function() {
    let head = format!("LIMIT = 10\nOTHER = 3\n{}def run(rows):\n", functions("a", 5, 9));
    let body = "    rows = load()\n    one()\n    two()\n    three()\n";
    let before = format!("{head}{body}    four()\n    return rows\n");
    let after = format!("{head}{body}    del rows[LIMIT]\n    four()\n    return rows\n");
    let scene = Scene::new(&[("a.py", &before)], &[("a.py", &after)]);
    scene.model.finds("del rows[LIMIT]", "A short list raises an error.");
    scene.model.answer(Question::SecondLook, Answer::Yes(0.3));
    assert!(comments(&scene.review()).is_empty());

    let (piece, second) = (&scene.pieces()[0], &scene.model.prompts(Question::SecondLook)[0]);
    for line in ["LIMIT = 10", "rows = load()", "return rows"] {
        assert!(!piece.contains(line) && second.contains(line), "{line}\n{second}");
    }
    assert!(!second.contains("OTHER"));
}

#[test]
fn code_refutes_what_it_can() {
    let code = format!(
        "import math\nRATE = 2\n{}def cost(n):\n    base = n * RATE\n    spare = math.tau\n    return base + 1\n",
        functions("a", 5, 9)
    );
    let stands = |line, claim| stands("a.py", &code, line, claim);
    for claim in [
        "`RATE` is not defined.",
        "RATE is undefined, so this raises a NameError.",
        "The variable base is unused.",
        "`base` is assigned but never used.",
        "The loop runs one time too many.",
        "This is a division by zero for n of 0.",
        "The SQL query is open to injection.",
        "`compute_total` returns the wrong value.",
        "The code looks good and has no bugs.",
        "This change improves the calculation.",
        "A more descriptive name would help readability.",
        "bug bug bug bug bug bug",
    ] {
        assert!(!stands("base = n * RATE", claim), "{claim}");
    }
    assert!(!stands("return base + 1", "The base in the return is not defined."));
    assert!(stands("spare = math.tau", "`spare` is never used, so the angle is ignored."));
    assert!(stands("base = n * RATE", "The cost overflows, so it should use `checked_mul`."));
}

#[test]
fn a_value_that_may_be_undefined_is_no_claim_about_bindings() {
    let code =
        "function name(users) {\n  const user = users.find(isAdmin);\n  return user.name;\n}\n";
    assert!(stands("a.js", code, "return user.name;", "`user` may be undefined here."));
}

#[test]
fn a_name_in_a_language_without_a_tree_is_looked_for_in_the_text() {
    let code = "local rate = 2\nreturn rate * fee\n";
    assert!(!stands("a.lua", code, "return rate * fee", "`rate` is undefined."));
    assert!(stands("a.lua", code, "return rate * fee", "`fee` is undefined."));
}

#[test]
fn what_a_check_said_is_not_said_again() {
    let code = "def add(item, items=[]):\n    items.append(item)\n    return items\n";
    assert!(!stands("a.py", code, "def add(item, items=[]):", "The list is shared by all calls."));
    assert!(!stands("a.py", code, "items.append(item)", "The mutable default grows on each call."));
}

#[test]
fn at_most_five_comments_stay_the_surest_first() {
    let files: Vec<_> = (1..=7).map(|n| (format!("f{n}.py"), format!("v = exit({n})\n"))).collect();
    let scene = Scene::adding(&files.iter().map(|(a, b)| (&**a, &**b)).collect::<Vec<_>>());
    for n in 1..=7 {
        scene.model.finds(&format!("v = exit({n})"), "The program stops here.");
        scene.model.script(move |call| {
            let is_it = call.question == Question::Gate && call.prompt.contains(&format!("({n})"));
            is_it.then(|| Answer::Yes(0.5 + f64::from(n) / 20.0))
        });
    }
    assert_eq!(comments(&scene.review()), ["f7.py:1", "f6.py:1", "f5.py:1", "f4.py:1", "f3.py:1"]);
    assert!(scene.markdown(&scene.model.config()).contains("2 less certain comments"));
}

#[test]
fn a_set_threshold_is_used_as_it_is() {
    let scene = Scene::with_bug();
    let with = |threshold| format!("{}threshold = {threshold}", scene.model.uncalibrated_config());
    assert!(comments(&scene.review_as(&with("0.95"))).is_empty());
    assert_eq!(comments(&scene.review_as(&with("0.85"))).len(), 1);
}

#[test]
fn a_fix_gets_its_indentation_back() {
    let scene = Scene::with_bug();
    scene.model.proposes("return total / len(values)");
    assert_eq!(scene.review()["findings"][0]["suggestion"], "    return total / len(values)");
}

#[test]
fn an_unsound_fix_is_withheld_and_the_comment_stays() {
    for fix in
        ["return total / len(values)}", "return total*len(values)", "a = 1\nreturn a", "None"]
    {
        let scene = Scene::with_bug();
        scene.model.proposes(fix);
        let report = scene.review();
        assert_eq!(comments(&report), ["stats.py:3"], "{fix}");
        assert!(report["findings"][0]["suggestion"].is_null(), "{fix}");
    }
}

#[test]
fn a_fix_that_trips_a_check_is_withheld() {
    for (fix, is_kept) in [("def add(item, items=[]):", false), ("def add(item, items=()):", true)]
    {
        let scene =
            Scene::adding(&[("a.py", "def add(item, items=None):\n    return [*items, item]\n")]);
        scene.model.finds("def add(item, items=None):", "The default cannot be unpacked.");
        scene.model.proposes(fix);
        assert_eq!(scene.review()["findings"][0]["suggestion"].is_string(), is_kept, "{fix}");
    }
}
