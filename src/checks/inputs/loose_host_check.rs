use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "loose-host-check",
    summary: "A host is accepted because its name ends in, or contains, a domain",
    reason: "`evil-example.com` ends in `example.com`, and `example.com.evil.net` contains it. \
        Compare the whole name, or test for the domain with a dot before it. Reported only when \
        the value is named as a host, domain or origin.",
    is_security: true,
    bad: &[
        Example::new(
            "redirect.py",
            "if url.hostname.endswith(\"example.com\"):\n    follow(url)\n",
        ),
        Example::new(
            "a.go",
            "package p\nfunc f() bool { return strings.HasSuffix(u.Host, \"example.org\") }",
        ),
        Example::new("a.js", "if (event.origin.includes('example.com')) f();"),
    ],
    good: &[
        Example::new(
            "redirect.py",
            "if url.hostname == \"example.com\" or url.hostname.endswith(\".example.com\"):\n    follow(url)\n",
        ),
        Example::new(
            "a.js",
            "f(name.endsWith('index.io'), allowedHosts.includes('example.com'), host.endsWith('.local'));",
        ),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

const TESTS: &str = "endswith endsWith EndsWith ends_with end_with? HasSuffix str_ends_with \
    includes include? contains Contains str_contains";
const ENDINGS: &str = "com org net io dev app co edu gov";

fn check<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<Report<'t>> {
    let first = call.argument(0).filter(|_| call.is_named(TESTS))?;
    let (host, wanted) = match call.argument(1) {
        Some(second) => (first, second),
        None => (call.receiver()?, first),
    };
    let domain = code.resolve(wanted).plain_text()?;
    let is_domain = domain.starts_with(char::is_alphanumeric)
        && !domain.contains('/')
        && domain.rsplit_once('.').is_some_and(|(_, ending)| is_listed(ending, ENDINGS));
    let is_host = host.name().is_some_and(|name| {
        has_word(name, "host hostname netloc domain origin") && !has_word(name, "list set")
    });
    (is_domain && is_host)
        .then(|| Report::at(call).quote("host", host).code("other", format!("evil-{domain}")))
}
