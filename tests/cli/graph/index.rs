//! `proofmark index` and `proofmark docs`.

use super::{findings, json, run, shop};
use crate::support::checkout::Checkout;
use crate::support::scripted_model::{Answer, Question, ScriptedModel};

#[test]
fn only_new_blobs_are_read() {
    let checkout = shop();
    let newly_read =
        |flags: &[&str]| json(&checkout, &[&["index"], flags].concat())["newly_read"].clone();
    assert_eq!([newly_read(&[]), newly_read(&[])], [4, 0]);
    checkout.git(&["mv", "shop/money.py", "shop/tax.py"]);
    checkout.commit("Move and add", &[("shop/cart.py", "def total(): pass\n")]);
    assert_eq!([newly_read(&[]), newly_read(&["--head", "HEAD~1"])], [1, 0]);
    checkout.write("shop/cart.py", "def sum_up(): pass\n");
    assert_eq!(newly_read(&[]), 1);
}

#[test]
fn it_says_what_was_parsed_and_what_was_not() {
    let checkout = shop();
    checkout.write("logo.png", b"\x89PNG\0");
    checkout.write("huge.py", "x = 1\n".repeat(400_000));
    checkout.write("broken.go", "package a\nfunc whole() {}\nfunc half( {\n");
    checkout.write("node_modules/a/index.js", "function a() {}\n");
    checkout.write("compose.yml", "services:\n  web:\n");
    let report = run(&checkout, &["index"]);
    let expected = [
        "3            3  Python",
        "1  parsed, but for the parts that the grammar does not understand\n           broken.go",
        "1  read for services",
        "1  not read: binary",
        "1  not read: vendored",
        "1  not read: under `deny`",
        "1  not read: larger than 2 MiB\n           huge.py",
    ];
    expected.iter().for_each(|line| assert!(report.contains(line), "{line} in {report}"));
    assert!(!report.contains("vault"));
}

#[test]
fn neither_secrets_nor_denied_code_are_stored() {
    let checkout = shop();
    let token = ["ghp", "_", "k8Vq2mZr7TfX4bNc9LwD3sHj6PgY1aEu5RtB"].concat();
    checkout.commit(
        "Add",
        &[("settings.py", &format!("TOKEN = \"{token}\"\n")), (".env", "DB_PASSWORD=hunter-two\n")],
    );
    run(&checkout, &["index"]);
    let files = std::fs::read_dir(checkout.home().join(".cache/proofmark/index")).unwrap();
    let stored: Vec<u8> =
        files.flat_map(|file| std::fs::read(file.unwrap().path()).unwrap()).collect();
    let stored = String::from_utf8_lossy(&stored);
    assert!(stored.contains("load_order") && stored.contains("DB_PASSWORD"));
    ["k8Vq2mZr", "hunter", "rotate_master"]
        .iter()
        .for_each(|word| assert!(!stored.contains(word), "{word}"));
}

#[test]
fn an_empty_repository_is_fine_and_an_unusable_cache_is_one_line() {
    let checkout = Checkout::new();
    std::fs::write(checkout.home().join(".cache"), "").unwrap();
    let output = checkout.proofmark().arg("index").output().unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), error.lines().count()), (Some(2), 1));
    assert!(error.contains("XDG_CACHE_HOME"), "{error}");
    std::fs::remove_file(checkout.home().join(".cache")).unwrap();
    assert_eq!(json(&checkout, &["index"])["files"], 0);
}

#[test]
fn the_overview_has_modules_routes_and_a_diagram() {
    let checkout = shop();
    checkout.write("odd\"]`/a.py", "def f(): pass\n");
    checkout.write("compose.yml", "services:\n  shop:\n    image: acme/shop:1\n");
    let model = ScriptedModel::start();
    model.answer(Question::Open, Answer::text("Handles money for @everyone. More."));
    let page = run(&checkout, &["docs", "--config", &checkout.config(&model.config())]);
    let expected = [
        "flowchart TD\n    m1[\"shop\"]\n    m2[\"api\"]\n    m2 --> m1\n```",
        "### `shop`\n\nHandles money for `@everyone`.\n",
        "| `def with_tax(amount)` | `shop/money.py:1` |",
        "| `GET /orders/{}` | `shop/api/orders.py:8` |",
        "| `ORDERS_DSN` |",
        "| `orders.created` |",
        "| `acme/shop` | `compose.yml:3` |",
    ];
    expected.iter().for_each(|part| assert!(page.contains(part), "{part} in {page}"));
    assert!(!page.contains("vault") && !model.prompts(Question::Open).concat().contains("rotate"));
}

#[test]
fn a_crowded_diagram_loses_only_arrows_that_a_path_implies() {
    let imports = |layer| {
        (0..layer).map(|it| format!("import '../l{it}/a.js';\n")).collect::<String>() + "run();\n"
    };
    let mut files: Vec<(_, String)> =
        (0..9).map(|it| (format!("l{it}/a.js"), imports(it))).collect();
    files.push(("odd\"]`/a.js".into(), imports(1)));
    let files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    let page = run(&Checkout::with_change(&[], &files), &["docs", "--no-model"]);
    assert_eq!(page.matches(" --> ").count(), 24, "{page}");
    assert!((1..9).all(|it| page.contains(&format!("m{it} --> m{}\n", it - 1))), "{page}");
    assert!(
        page.contains("Of the 37 arrows, 13 ") && page.contains("[\"odd#34;#93;#96;\"]"),
        "{page}"
    );
}

#[test]
fn a_review_adds_what_it_had_to_search_once_the_cache_has_lasted() {
    let checkout = shop();
    (0..40).for_each(|n| checkout.write(&format!("shop/part{n}.py"), format!("SIZE = {n}\n")));
    checkout.commit("Grow", &[]);
    checkout.write("shop/money.py", "def taxed(amount):\n    return round(amount * 1.19, 2)\n");
    let review_and_count = || {
        let report = checkout.review(&["--no-model"]);
        assert_eq!(findings(&report, "broken-caller").len(), 1, "{report}");
        let mut files = std::fs::read_dir(checkout.home().join(".cache/proofmark/index")).unwrap();
        let index = rusqlite::Connection::open(files.next().unwrap().unwrap().path()).unwrap();
        index.query_row("SELECT count(*) FROM blobs", [], |row| row.get::<_, u32>(0)).unwrap()
    };
    let [first, second, third] = [(); 3].map(|()| review_and_count());
    assert!(first < 5 && second > 40 && third == second, "{first}, {second}, {third}");
}
