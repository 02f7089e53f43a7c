//! `cross-repo-drift`, with siblings named on the command line.

use serde_json::Value;

use super::messages;
use crate::support::checkout::Checkout;

const RULE: &str = "cross-repo-drift";

fn review(path: &str, before: &str, after: &str, sibling: &[(&str, &str)]) -> Value {
    let other = Checkout::new();
    other.commit("Start", sibling);
    Checkout::with_change(&[(path, before)], &[(path, after)]).review(&[
        "--no-model",
        "--sibling",
        other.dir().to_str().unwrap(),
    ])
}

const PUBLISH: [&str; 2] =
    ["bus.publish(\"orders.created\", order)\n", "bus.publish(\"orders.placed\", order)\n"];
const SUBSCRIBE: &str =
    "package main\n\nfunc main() { bus.Subscribe(\"orders.created\", chargeCard) }\n";

#[test]
fn a_topic_stays_behind() {
    let report = review("events.py", PUBLISH[0], PUBLISH[1], &[("main.go", SUBSCRIBE)]);
    let expected = "Another repository still uses the topic `orders.created`. It becomes `orders.placed` here, but not at `repo: main.go:3`.";
    assert_eq!(messages(&report, RULE), [expected]);
    assert!(!report.to_string().contains("chargeCard"));
}

#[test]
fn routes_variables_services_and_constants_stay_behind() {
    let java = |prefix| {
        format!(
            "@RequestMapping(\"{prefix}\")\nclass Orders {{\n  @GetMapping(\"/{{id}}\")\n  Order find(int id) {{ return null; }}\n}}\n"
        )
    };
    let router = |prefix| {
        format!(
            "router = APIRouter(prefix=\"{prefix}\")\n@router.get(\"/{{id}}\")\ndef find(id): pass\n"
        )
    };
    let cases = [
        (
            "api.py",
            "@app.get(\"/orders/<int:id>\")\ndef find(id): pass\n",
            "@app.get(\"/purchases/<int:id>\")\ndef find(id): pass\n",
            "ui.ts",
            "fetch(`${base}/api/orders/${id}?full=1`);\n",
        ),
        ("items.py", &router("/items"), &router("/goods"), "ui.js", "fetch(`/items/${id}`);\n"),
        (
            "app.js",
            "app.get('/api/stock', list);\nstart();\n",
            "start();\n",
            "job.py",
            "requests.get(\"http://stock:8080/api/stock\")\n",
        ),
        (
            "Orders.java",
            &java("/v1/orders"),
            &java("/v2/orders"),
            "a.rb",
            "get(base + \"/v1/orders/\" + id)\n",
        ),
        (
            "main.go",
            "package a\nvar dsn = os.Getenv(\"ORDERS_DSN\")\n",
            "package a\nvar dsn = os.Getenv(\"ORDERS_DB\")\n",
            "k8s/pod.yaml",
            "env:\n  - name: ORDERS_DSN\n    value: {{ .Values.dsn }}\n",
        ),
        (
            "Dockerfile",
            "FROM a\nENV QUEUE_HOST=a\n",
            "FROM a\nENV BROKER_HOST=a\n",
            "a.js",
            "connect(process.env.QUEUE_HOST);\n",
        ),
        (
            "compose.yml",
            "services:\n  ledger:\n    image: a\n",
            "services:\n  books:\n    image: a\n",
            "main.tf",
            "locals {\n  url = \"http://ledger:80\"\n}\n",
        ),
        (
            "a.rs",
            "const HEADER: &str = \"x-shop-trace\";\n",
            "const HEADER: &str = \"x-shop-span\";\n",
            "a.php",
            "<?php header(\"x-shop-trace\");\n",
        ),
    ];
    for (path, before, after, other, code) in cases {
        let report = review(path, before, after, &[(other, code)]);
        assert!(
            matches!(&messages(&report, RULE)[..], [message] if message.contains(&format!("repo: {other}:"))),
            "{path}: {report:#}"
        );
    }
}

#[test]
fn it_is_silent_where_nothing_breaks() {
    let both = SUBSCRIBE.replace("}\n", "; bus.Subscribe(\"orders.placed\", chargeCard) }\n");
    let route = |path| format!("app.get('{path}', list);\n");
    let cases: [(&str, &str, &str, &[_]); 7] = [
        ("a.py", PUBLISH[0], &PUBLISH.concat(), &[("main.go", SUBSCRIBE)]),
        ("a.py", PUBLISH[0], PUBLISH[1], &[("main.go", &both)]),
        ("a.py", PUBLISH[0], PUBLISH[1], &[("main_test.go", SUBSCRIBE)]),
        (
            "a.py",
            PUBLISH[0],
            PUBLISH[1],
            &[("main.go", SUBSCRIBE), (".proofmark.toml", "deny = [\"*.go\"]\n")],
        ),
        (
            "a.py",
            "row.get(\"created_at\")\n",
            "row.get(\"updated_at\")\n",
            &[("b.py", "row.get(\"created_at\")\n")],
        ),
        ("a.js", &route("/health"), &route("/healthz"), &[("b.js", "fetch('/health');\n")]),
        ("a.js", &route("/api/users"), &route("/api/people"), &[("b.js", &route("/api/users"))]),
    ];
    for (path, before, after, sibling) in cases {
        assert_eq!(messages(&review(path, before, after, sibling), RULE), [""; 0], "{after}");
    }
}

#[test]
fn what_was_not_checked_is_said() {
    let alone = Checkout::with_change(&[("a.py", PUBLISH[0])], &[("a.py", PUBLISH[1])])
        .review(&["--no-model"]);
    assert!(
        alone["notes"]
            .to_string()
            .contains("No other repository was checked for uses of `orders.created`")
    );

    let closed = review(
        "a.py",
        PUBLISH[0],
        PUBLISH[1],
        &[("main.go", SUBSCRIBE), (".proofmark.toml", "deny = [")],
    );
    assert!(closed["notes"].to_string().contains("`repo` could not be checked"), "{closed:#}");
    assert_eq!(closed["complete"], false);
}
