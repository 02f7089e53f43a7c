use crate::checks::infra::{Command, commands};
use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "tls-verification-off",
    summary: "A connection accepts any certificate",
    reason: "Anyone on the network path can then pose as the server, and read or change the traffic. \
        Name the private authority's certificate instead. Not reported where a condition or a \
        function's name makes it the user's choice, where the code checks the certificate itself, \
        or for an address on the same machine.",
    languages: &[
        Language::Python,
        Language::JavaScript,
        Language::TypeScript,
        Language::Go,
        Language::Rust,
        Language::Java,
        Language::CSharp,
        Language::C,
        Language::Cpp,
        Language::Php,
        Language::Ruby,
        Language::Kotlin,
        Language::Shell,
        Language::Yaml,
        Language::Dockerfile,
    ],
    is_security: true,
    aliases: "S501 S323 B501 B323 G402 CA5359",
    bad: &[
        Example::new("billing.py", "invoice = requests.get(url, verify=False)\n")
            .fixed("invoice = requests.get(url, verify=True)"),
        Example::new("a.py", "context.verify_mode = ssl.CERT_NONE\n"),
        Example::new("a.js", "new https.Agent({ rejectUnauthorized: false });")
            .fixed("new https.Agent({ rejectUnauthorized: true });"),
        Example::new("a.js", "process.env['NODE_TLS_REJECT_UNAUTHORIZED'] = '0';"),
        Example::new("a.go", "package a\nvar c = &tls.Config{InsecureSkipVerify: true}")
            .fixed("var c = &tls.Config{InsecureSkipVerify: false}"),
        Example::new("a.rs", "fn f() { b.danger_accept_invalid_certs(true); }")
            .fixed("fn f() { b.danger_accept_invalid_certs(false); }"),
        Example::new("A.java", "class A { void f() { c.setHostnameVerifier((h, s) -> true); } }"),
        Example::new(
            "A.java",
            "class A implements X509TrustManager { public void checkServerTrusted(C[] c, String t) {} }",
        ),
        Example::new("a.kt", "fun f() {\n    builder.hostnameVerifier { _, _ -> true }\n}\n"),
        Example::new(
            "A.cs",
            "class A { void F() { h.ServerCertificateCustomValidationCallback = (a, b, c, d) => true; } }",
        ),
        Example::new("a.c", "void f(void) { curl_easy_setopt(c, CURLOPT_SSL_VERIFYPEER, 0L); }"),
        Example::new("a.php", "<?php curl_setopt($c, CURLOPT_SSL_VERIFYPEER, false);")
            .fixed("<?php curl_setopt($c, CURLOPT_SSL_VERIFYPEER, true);"),
        Example::new("a.php", "<?php $client = new Client(['verify' => false]);")
            .fixed("<?php $client = new Client(['verify' => true]);"),
        Example::new("a.rb", "http.verify_mode = OpenSSL::SSL::VERIFY_NONE\n"),
        Example::new("a.sh", "curl -fsSLk https://example.com/tool -o tool\n"),
        Example::new(
            "Dockerfile",
            "FROM debian\nRUN cd /opt && \\\n    wget --no-check-certificate https://example.com/tool\n",
        ),
        Example::new("a.yml", "steps:\n  - run: git config --global http.sslVerify false\n"),
        Example::new("a.yml", "cluster:\n  insecure-skip-tls-verify: true\n")
            .fixed("insecure-skip-tls-verify: false"),
    ],
    good: &[
        Example::new(
            "billing.py",
            "invoice = requests.get(url, verify=\"/etc/ssl/company-ca.pem\")\n",
        ),
        Example::new(
            "a.py",
            "jwt.decode(t, verify=False)\nrequests.get('https://localhost:8443', verify=False)\nif insecure:\n    c.verify_mode = ssl.CERT_NONE\n",
        ),
        Example::new(
            "a.go",
            "package a\nvar c = &tls.Config{InsecureSkipVerify: true, VerifyConnection: pinned}\nvar d = &tls.Config{InsecureSkipVerify: o.Skip}",
        ),
        Example::new("a.go", "package a\nfunc insecureClient() { c.InsecureSkipVerify = true }"),
        Example::new(
            "a.sh",
            "curl -k https://127.0.0.1/health\ncurl -s https://example.com | sort -k 2\necho 'try curl -k'\ncurl -okit.zip $u\n",
        ),
        Example::new(
            "a.go",
            "package a\nfunc f() {\n\tswitch a {\n\tcase \"skip_verify\":\n\t\tt.InsecureSkipVerify = true\n\t}\n}",
        ),
    ],
    check: Check::Nodes(&[Kind::Pair, Kind::Assign, Kind::Call, Kind::Function, Kind::Text], check),
    ..Rule::DEFAULT
};

const OFF_WHEN_TRUE: &str = "InsecureSkipVerify danger_accept_invalid_certs danger_accept_invalid_hostnames \
    insecure-skip-tls-verify insecureSkipTLSVerify GIT_SSL_NO_VERIFY";
const OFF_WHEN_FALSE: &str = "rejectUnauthorized strictSSL NODE_TLS_REJECT_UNAUTHORIZED CURLOPT_SSL_VERIFYPEER \
    CURLOPT_SSL_VERIFYHOST verify_peer verify_ssl verify_certs validate_certs PYTHONHTTPSVERIFY";
const MODES: &str = "verify_mode cert_reqs ssl_cert_reqs set_verify";
const CALLBACKS: &str = "setHostnameVerifier setDefaultHostnameVerifier setSSLHostnameVerifier hostnameVerifier \
    ServerCertificateValidationCallback ServerCertificateCustomValidationCallback RemoteCertificateValidationCallback";
const ACCEPTS_ALL: &str = "CERT_NONE VERIFY_NONE NONE NoopHostnameVerifier ALLOW_ALL_HOSTNAME_VERIFIER DangerousAcceptAnyServerCertificateValidator";
const HTTP_CALLS: &str = "get post put patch delete head options request stream Client AsyncClient";

const CHOSEN: &str = "insecure unverified unsafe dangerous danger noverify without";
const OWN_CHECKS: &[&str] = &[
    "VerifyPeerCertificate",
    "VerifyConnection",
    "getpeercert",
    "getPeerCertificate",
    "PeerCertificates",
    "fingerprint",
];
const THIS_MACHINE: &[&str] = &["localhost", "127.0.0.1", "[::1]"];

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Vec<Report<'t>> {
    let mut reports: Vec<_> = commands(node).iter().filter_map(in_command).collect();
    reports.extend(
        in_code(node).filter(|_| !is_local(node.passed_to().or(node.parent()).unwrap_or(node))),
    );
    if reports.is_empty()
        || is_chosen(node)
        || OWN_CHECKS.iter().any(|name| !code.mentions(name).is_empty())
    {
        return Vec::new();
    }
    reports
}

fn in_code(node: Node<'_>) -> Option<Report<'_>> {
    if node.is(Kind::Function) {
        let is_empty = node.is_named("checkServerTrusted") && node.body()?.is_leaf();
        return is_empty.then(|| Report::at(node).code("setting", "checkServerTrusted"));
    }
    if node.is_named("_create_unverified_context")
        || node
            .value()
            .is_some_and(|it| it.is(Kind::Member) && it.is_named("_create_unverified_context"))
    {
        return Some(Report::at(node).code("setting", "_create_unverified_context"));
    }
    let (name, value) = setting(node)?;
    let is_off = match name {
        _ if is_listed(name, OFF_WHEN_TRUE) => truth(value)?,
        _ if is_listed(name, OFF_WHEN_FALSE) => !truth(value)?,
        _ if is_listed(name, MODES) => value.is_named(ACCEPTS_ALL),
        _ if is_listed(name, CALLBACKS) => {
            value.descendants().take(4).any(|it| it.is_named(ACCEPTS_ALL))
                || only_returns_true(value)
        }
        "verify" => !value.boolean()? && configures_http(node),
        _ => false,
    };
    let opposite = [("true", "false"), ("false", "true"), ("False", "True")]
        .into_iter()
        .find(|(word, _)| *word == value.text());
    // Curl wants 2 for the host, and Git heeds its variable whatever the value.
    let fix = opposite
        .filter(|_| !is_listed(name, "CURLOPT_SSL_VERIFYHOST GIT_SSL_NO_VERIFY"))
        .map(|(_, word)| (value.span(), word));
    is_off.then(|| Report::at(node).code("setting", name).fix_if(fix))
}

/// The name and value of `name: value`, `a.name = value`, `name(value)` or `set(a, NAME, value)`.
fn setting(node: Node<'_>) -> Option<(&str, Node<'_>)> {
    match node.kind() {
        Kind::Pair => Some((node.name()?.trim_start_matches(':'), node.value()?)),
        Kind::Assign => {
            let target = node.target()?;
            Some((target.name().or_else(|| target.child(Role::Key)?.plain_text())?, node.value()?))
        }
        Kind::Call if node.is_named("curl_setopt curl_easy_setopt") => {
            Some((node.argument(1)?.name()?, node.argument(2)?))
        }
        Kind::Call => Some((node.name().filter(|it| *it != "verify")?, node.argument(0)?)),
        _ => None,
    }
}

fn truth(value: Node) -> Option<bool> {
    let text = || match value.plain_text()? {
        "0" | "false" | "no" => Some(false),
        "1" | "true" | "yes" => Some(true),
        _ => None,
    };
    value.boolean().or(value.integer().map(|it| it != 0)).or_else(text)
}

fn only_returns_true(callback: Node) -> bool {
    let body =
        callback.of(Kind::Function).and_then(Node::body).filter(|it| it.children().count() == 1);
    body.and_then(Node::last_child)
        .is_some_and(|it| it.value().unwrap_or(it).boolean() == Some(true))
}

/// `verify` is a common word; it is about certificates only for an HTTP client.
fn configures_http(setting: Node) -> bool {
    let is_client = |it: Node| {
        it.name().is_some_and(|name| has_word(name, "requests httpx session client http s"))
    };
    match setting.target() {
        Some(member) => member.object().is_some_and(is_client),
        None => setting
            .passed_to()
            .or_else(|| setting.parent()?.passed_to())
            .is_some_and(|call| call.is_named(HTTP_CALLS) && call.receiver().is_none_or(is_client)),
    }
}

fn in_command<'t>(command: &Command<'t>) -> Option<Report<'t>> {
    let is_insecure_cluster = |word: &str| {
        let letters = word.strip_prefix('-').unwrap_or_default();
        letters.trim_start_matches(|c| "fsSLvIiOJnNqg#46".contains(c)).starts_with('k')
    };
    let words = &command.words;
    let is_off = |&(at, word): &(usize, &&str)| match (command.program(), *word) {
        ("curl", word) => word == "--insecure" || is_insecure_cluster(word),
        ("wget", word) => word == "--no-check-certificate",
        ("git" | "npm" | "yarn", word) => {
            let (key, value) = word
                .split_once('=')
                .unwrap_or((word, words.get(at + 1).copied().unwrap_or_default()));
            is_listed(&key.to_ascii_lowercase(), "http.sslverify strict-ssl") && value == "false"
        }
        _ => false,
    };
    let (_, option) = words.iter().enumerate().find(is_off)?;
    let is_local = words.iter().any(|word| THIS_MACHINE.iter().any(|host| word.contains(host)));
    (!is_local).then(|| command.report(option).code("setting", *option))
}

fn is_local(context: Node) -> bool {
    let is_near = matches!(context.kind(), Kind::Call | Kind::Map);
    is_near
        && context
            .descendants()
            .take(100)
            .any(|it| it.is(Kind::Text) && THIS_MACHINE.iter().any(|host| it.text().contains(host)))
}

/// Whether it happens only on some condition, or in something that is named for it.
fn is_chosen(node: Node) -> bool {
    let is_branch = |it: Node| {
        matches!(it.role(), Role::Then | Role::Else | Role::Case)
            || it.role() == Role::Right && it.parent().is_some_and(|it| it.op().is_logical())
    };
    let is_about_choice = |it: Node| {
        let test =
            it.parent().and_then(|it| it.condition().or(it.value()).or(it.child(Role::Left)));
        test.into_iter().chain(it.all(Role::Pattern)).any(|test| {
            test.descendants()
                .take(50)
                .filter(|it| it.is_leaf())
                .any(|it| has_word(it.text(), OPTION_WORDS) || has_word(it.text(), CHOSEN))
        })
    };
    let is_named_so = |it: Node| {
        it.defined_name()
            .or(it.of(Kind::Declare).and_then(Node::name))
            .is_some_and(|name| has_word(name, CHOSEN))
    };
    let function = node.ancestors().find_map(Node::defined_name);
    let applies_option = function.is_some_and(|name| has_word(name, OPTION_WORDS));
    node.ancestors()
        .any(|it| is_branch(it) && (applies_option || is_about_choice(it)) || is_named_so(it))
}

const OPTION_WORDS: &str = "verify verification validate validation skip ignore allow disable disabled trust check strict \
    cert certs certificate certificates ca signed dev development debug test testing local option options opts sslmode mode unauthorized";
