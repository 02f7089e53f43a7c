//! The index, and all that reads it.

mod ask;
mod callers;
mod drift;
mod index;
mod mcp;
mod mcp_client;

use serde_json::Value;

use crate::support::checkout::{Checkout, stdout_of};

const ORDERS: &str = "\
import os

from shop.money import with_tax

TOPIC = \"orders.created\"


@app.get(\"/orders/{order_id}\")
def load_order(order_id):
    \"\"\"Reads one order from the database.\"\"\"
    order = connect(os.environ[\"ORDERS_DSN\"]).find(order_id)
    return with_tax(order)
";
const MONEY: &str = "def with_tax(amount):\n    return round(amount * 1.19, 2)\n";

fn shop() -> Checkout {
    let checkout = Checkout::new();
    checkout.commit(
        "Start",
        &[
            ("shop/__init__.py", ""),
            ("shop/api/orders.py", ORDERS),
            ("shop/money.py", MONEY),
            ("vault/keys.py", "def rotate_master_key():\n    return with_tax(1)\n"),
            (".proofmark.toml", "deny = [\"vault\"]\n"),
        ],
    );
    checkout
}

fn run(checkout: &Checkout, args: &[&str]) -> String {
    stdout_of(checkout.proofmark().args(args).output().unwrap())
}

fn json(checkout: &Checkout, args: &[&str]) -> Value {
    serde_json::from_str(&run(checkout, &[args, &["--format", "json"]].concat())).unwrap()
}

fn findings<'r>(report: &'r Value, rule: &str) -> Vec<&'r Value> {
    report["findings"].as_array().unwrap().iter().filter(|it| it["rule"] == rule).collect()
}

fn messages(report: &Value, rule: &str) -> Vec<String> {
    findings(report, rule).iter().map(|it| it["message"].as_str().unwrap().to_owned()).collect()
}
