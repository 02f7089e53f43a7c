use super::*;

const HEX: &str = "0123456789abcdef";

/// The lines of `text` on which a secret is reported.
fn reported(path: &str, text: &str) -> Vec<u64> {
    let report = checks(&Checkout::with_change(&[], &[(path, text)]));
    let secrets = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["rule"] == "secret-in-code");
    secrets.map(|finding| finding["line"].as_u64().unwrap()).collect()
}

fn key(separator: &str) -> (String, Vec<String>) {
    let body: Vec<String> = [64, 64, 64, 20]
        .iter()
        .zip(1..)
        .map(|(&length, seed)| alphanumeric(seed, length))
        .collect();
    let armour = |word| format!("-----{word} RSA PRIVATE KEY-----");
    ([armour("BEGIN"), body.join(separator), armour("END")].join(separator), body)
}

#[test]
fn vendors_tokens_and_passwords_in_urls_are_found() {
    let lines = [
        token(1),
        format!("github_pat_{}_{}", alphanumeric(2, 22), alphanumeric(3, 59)),
        format!("glpat-{}", alphanumeric(4, 20)),
        format!("AKIA{}", random(5, "ABCDEFGHJKLMNPQRSTUVWZ234567", 16)),
        format!("AWS_SECRET_ACCESS_KEY={}", alphanumeric(6, 40)),
        format!(
            "xoxb-{}-{}-{}",
            random(7, "0123456789", 12),
            random(8, "0123456789", 12),
            alphanumeric(9, 24)
        ),
        format!("https://hooks.slack.com/services/T01AB/B02CD/{}", alphanumeric(10, 24)),
        format!("sk_live_{}", alphanumeric(11, 24)),
        format!("AIza{}", alphanumeric(12, 35)),
        format!("sk-proj-{}", alphanumeric(13, 80)),
        format!("sk-ant-api03-{}", alphanumeric(14, 95)),
        format!("npm_{}", alphanumeric(15, 36)),
        format!("SG.{}.{}", alphanumeric(16, 22), alphanumeric(17, 43)),
        format!("GITEA_TOKEN: {}", random(18, HEX, 40)),
        format!("postgres://app:{}@db:5432/shop", alphanumeric(19, 14)),
        format!("redis://:{}@cache.shop.internal", "hunter2"),
        format!("mysql://app:{}@10.1.2.3/shop", "p@ss-W0rd!x"),
    ];
    assert_eq!(
        reported("settings.conf", &lines.join("\n")),
        (1..=lines.len() as u64).collect::<Vec<_>>()
    );
}

#[test]
fn placeholders_and_documented_examples_are_not() {
    let lines = [
        format!("ghp_{}", "x".repeat(36)),
        format!("ghp_{}", "abcdefghijklmnopqrstuvwxyz0123456789"),
        format!("AKIA{}", "IOSFODNN7EXAMPLE"),
        format!("sk_test_{}", alphanumeric(1, 24)),
        format!("glpat-{}", "your-token-goes-right-here"),
        format!("integrity sha512-Zz{}", token(2)),
        "hf_downloadModelFromTheHubWithRetriesNow".into(),
        "postgres://user:password@db.shop.internal/app".into(),
        "postgres://postgres:postgres@localhost/app".into(),
        "ftp://demo:bluebell@203.0.113.10/backup".into(),
        "postgres://app:${DB_PASSWORD}@db.shop.internal/app".into(),
        "f\"postgres://{user}:{secret}@db.shop.internal\"".into(),
        "https://app:<password>@shop.internal and amqp://%s:%s@shop.internal".into(),
        "https://oauth2:YOUR_TOKEN@git.shop.internal".into(),
        "http://shop.internal:8080?to=someone@shop.internal".into(),
        "ssh://git@shop.internal:2222/app and http://[::1]:80/@scope".into(),
        "if text.startswith(\"-----BEGIN PRIVATE KEY-----\"): return parse(text)".into(),
        "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----".into(),
        format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----", alphanumeric(3, 64)),
    ];
    assert_eq!(reported("settings.conf", &lines.join("\n")), [0; 0]);
}

#[test]
fn a_private_key_is_one_finding_unless_it_is_a_fixture() {
    assert_eq!(reported("deploy/id_rsa", &key("\n").0), [1]);
    assert_eq!(reported("account.json", &format!("{{\n\"key\": \"{}\"\n}}", key("\\n").0)), [2]);
    assert_eq!(reported("tests/fixtures/server.key", &key("\n").0), [0; 0]);
    assert_eq!(reported("tests/urls.txt", "http://me:gr%C3%BCnes@shop.internal"), [0; 0]);
    assert_eq!(reported("tests/test_api.py", &format!("token = \"{}\"\n", token(1))), [1]);
}

#[test]
fn skipped_files_are_searched_all_the_same() {
    for path in ["yarn.lock", "vendor/a.js", "app.min.js", "api_pb2.py", "icon.svg"] {
        assert_eq!(reported(path, &format!("x\ny = \"{}\"\n", token(1))), [2], "{path}");
    }
}

#[test]
fn a_secret_that_was_there_before_is_not_reported_again() {
    let line = |name| format!("{name} = \"{}\"\n", token(1));
    assert_eq!(
        findings(&checks(&Checkout::with_change(&[("a.py", &line("a"))], &[("a.py", &line("b"))]))),
        [""; 0]
    );
}

#[test]
fn no_format_shows_a_secret_from_any_line() {
    let ((key, body), password) = (key("\n"), alphanumeric(9, 14));
    let script =
        |middle: &str| format!("A={}\n{middle}\nB=postgres://app:{password}@db\n", token(1));
    let before = script(&format!("C={}", token(2)));
    let after = script(&format!("rm -rf $1/{}", token(3)));
    let checkout =
        Checkout::with_change(&[("a.sh", &before)], &[("a.sh", &after), ("id_rsa", &key)]);
    let report = checks(&checkout);
    assert_eq!(
        findings(&report),
        ["a.sh:2 secret-in-code", "id_rsa:1 secret-in-code", "a.sh:2 unquoted-shell-variable"]
    );
    assert_eq!(
        (&report["findings"][2]["quote"], &report["findings"][2]["suggestion"]),
        (&"rm -rf $1/[masked]".into(), &Value::Null)
    );
    for format in ["text", "json", "markdown", "sarif"] {
        let text = printed(&checkout, format);
        for secret in body.iter().chain(&[token(1), token(2), token(3), password.clone()]) {
            assert!(!text.contains(&secret[4..12]), "{text}");
        }
    }
}
