//! `proofmark mcp`, through the official client.

use rmcp::transport::TokioChildProcess;
use serde_json::{Value, json};

use super::mcp_client::McpClient;
use super::{MONEY, messages, shop};
use crate::support::checkout::Checkout;

const BILLING: &str = "\
import requests
from shop.money import with_tax


def send_invoice(number):
    return with_tax(requests.get(f\"http://shop/orders/{number}\"))
";

/// Serves the checkout as `repo`, beside `billing`.
fn connect(checkout: &Checkout) -> McpClient {
    let (other, billing) = (Checkout::new(), checkout.home().join("billing"));
    other.commit("Start", &[("invoices.py", BILLING)]);
    std::fs::rename(other.dir(), &billing).unwrap();
    let mut command = checkout.proofmark();
    command.args(["mcp", "--repo", ".", "--repo"]).arg(billing);
    McpClient::connect(|| TokioChildProcess::new(tokio::process::Command::from(command)).unwrap())
        .unwrap()
}

fn places(results: &Value) -> Vec<String> {
    let place = |it: &Value| {
        format!(
            "{}/{}:{}",
            it["repository"].as_str().unwrap(),
            it["path"].as_str().unwrap(),
            it["line"]
        )
    };
    let mut places: Vec<_> = results.as_array().unwrap().iter().map(place).collect();
    places.sort();
    places
}

#[test]
fn the_tools_look_across_repositories() {
    let checkout = shop();
    let client = connect(&checkout);
    let tools = client.tools();
    assert_eq!(tools.len(), 11);
    assert!(tools.iter().all(|tool| tool.description.as_ref().is_some_and(|it| it.len() > 40)));
    assert_eq!(client.call("repositories", json!({}))["repositories"][1]["name"], "billing");

    let look_up = |tool, name| client.call(tool, json!({ "name": name }))["results"].clone();
    assert_eq!(places(&look_up("search_symbols", "invoice sen")), ["billing/invoices.py:5"]);
    assert_eq!(look_up("definition", "money.with_tax")[0]["source"], MONEY.trim_end());
    let callers = [
        "billing/invoices.py:2",
        "billing/invoices.py:6",
        "repo/shop/api/orders.py:12",
        "repo/shop/api/orders.py:3",
    ];
    assert_eq!(places(&look_up("callers", "with_tax")), callers);
    assert_eq!(
        places(&look_up("callers", "GET /orders/:id")),
        ["billing/invoices.py:6", "repo/shop/api/orders.py:8"]
    );
    let callees = look_up("callees", "send_invoice");
    let elsewhere: Vec<_> =
        callees.as_array().unwrap().iter().flat_map(|it| places(&it["elsewhere"])).collect();
    assert_eq!(elsewhere, ["repo/shop/money.py:1", "repo/shop/api/orders.py:8"]);

    let shop = || json!({ "repository": "repo" });
    assert_eq!(
        client.call("api_surface", shop())["routes"]["results"][0]["name"],
        "GET /orders/{}"
    );
    assert_eq!(
        client.call("architecture", shop())["modules"]["shop/api"]["depends_on"],
        json!({ "shop": 1 })
    );
    assert_eq!(
        client.call("ask", json!({ "question": "who sends invoices?" }))["places"][0]["path"],
        "invoices.py"
    );
    assert!(
        client.attempt("architecture", json!({})).unwrap_err().contains("name one `repository`")
    );
    assert!(
        client
            .attempt("pull_request_review", json!({ "repository": "a/b", "number": 1 }))
            .unwrap_err()
            .contains("no forge")
    );
}

#[test]
fn a_review_sees_uncommitted_edits_and_the_other_repositories() {
    let checkout = shop();
    checkout.write("shop/money.py", MONEY.replace("amount)", "amount, rate)"));
    checkout.write("shop/api/orders.py", super::ORDERS.replace("/orders/", "/purchases/"));
    let report = connect(&checkout).call("review_change", json!({ "repository": "repo" }));
    assert!(messages(&report, "broken-caller")[0].contains("shop/api/orders.py:12"), "{report:#}");
    assert!(
        messages(&report, "cross-repo-drift")[0].contains("billing: invoices.py:6"),
        "{report:#}"
    );
}

#[test]
fn no_tool_shows_a_denied_path() {
    let checkout = shop();
    checkout.commit("Pin", &[("vault/requirements.txt", "rotate-lib==1.0\n")]);
    checkout
        .write("vault/keys.py", "def rotate_master_key(seen=[]):\n    seen.append(with_tax(1))\n");
    let client = connect(&checkout);
    for tool in client.tools() {
        for name in ["rotate_master_key", "with_tax", "rotate"] {
            let arguments =
                json!({ "repository": "repo", "name": name, "question": name, "number": 1 });
            let answer = format!("{:?}", client.attempt(&tool.name, arguments));
            assert!(
                !answer.contains("vault") && !answer.contains("rotate"),
                "{}: {answer}",
                tool.name
            );
        }
    }
    for tool in ["review_change", "audit_findings"] {
        let report = client.call(tool, json!({ "repository": "repo" }));
        assert_eq!((&report["complete"], &report["denied_files"]), (&false.into(), &1.into()));
    }
}
