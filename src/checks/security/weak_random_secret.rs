use super::library::{C_FAMILY, JVM, SCRIPT, calls};
use crate::analysis::{Origin, writer};
use crate::checks::prelude::*;
use crate::checks::words::{has_word, words};

pub(super) const RULE: Rule = Rule {
    id: "weak-random-secret",
    summary: "A token, password or key comes from a predictable random generator",
    reason: "A few outputs of these generators reveal the rest, so the secret can be guessed. The \
        rule goes by what the value, or the function that returns it, is called; other uses of \
        random numbers are not reported.",
    is_security: true,
    aliases: "S311 B311 G404 CA5394 detect-pseudoRandomBytes",
    bad: &[
        Example::new(
            "accounts.py",
            "import random\n\nreset_token = \"\".join(random.choice(LETTERS) for _ in range(32))\n",
        )
        .fixed("reset_token = \"\".join(random.SystemRandom().choice(LETTERS) for _ in range(32))"),
        Example::new("a.js", "const sessionId = Math.random().toString(36).slice(2);"),
        Example::new(
            "a.ts",
            "function generateApiKey() { let s = ''; for (;;) s += C[Math.floor(Math.random() * 9)]; return s; }",
        ),
        Example::new(
            "a.go",
            "package a\nimport \"math/rand\"\nfunc f() { otp := rand.Intn(999999) }",
        ),
        Example::new(
            "A.java",
            "class A { Random r = new Random(); void f() { long csrfToken = r.nextLong(); } }",
        ),
        Example::new("a.kt", "fun f() {\n    val otp = Random.nextInt(999999)\n}\n"),
        Example::new("A.cs", "class A { void F(byte[] salt) { new Random().NextBytes(salt); } }"),
        Example::new("a.php", "<?php $token = md5(mt_rand());"),
        Example::new("a.rb", "user.password = rand(36**8).to_s(36)\n"),
        Example::new("a.c", "void f(void) { int nonce = rand(); }"),
    ],
    good: &[
        Example::new("accounts.py", "import secrets\n\nreset_token = secrets.token_urlsafe(32)\n"),
        Example::new(
            "a.py",
            "token = random.choice(tokens)\nnext_token = random.choices(words, weights)\ntoken_delay = random.random()\n",
        ),
        Example::new(
            "a.js",
            "function refreshToken() { setTimeout(go, Math.random() * 9); return 1; }\nconst key = Math.random();",
        ),
        Example::new(
            "a.go",
            "package a\nimport \"crypto/rand\"\nfunc f(token []byte) { rand.Read(token) }",
        ),
        Example::new(
            "A.java",
            "class A { Random r = new SecureRandom(); void f() { long token = r.nextLong(); } }",
        ),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

#[rustfmt::skip]
const GENERATORS: &[(&[Language], &str)] = &[
    (&[Language::Python], "random.random random.randint random.randrange random.choice random.choices random.sample \
                           random.getrandbits random.randbytes"),
    (SCRIPT, "Math.random"),
    (&[Language::Go], "rand.Int rand.Intn rand.IntN rand.Int31 rand.Int31n rand.Int63 rand.Int63n rand.Uint32 rand.Uint64 rand.Read"),
    (JVM, "Math.random Random.nextInt Random.nextLong Random.nextBytes"),
    (&[Language::Php], "rand mt_rand uniqid str_shuffle lcg_value"),
    (&[Language::Ruby], "rand Random.rand"),
    (C_FAMILY, "rand random std.rand"),
];
const DRAWS: &str = "nextInt nextLong nextBytes Next NextInt64 NextBytes";

const SECRETS: &str = "token secret password passwd passcode passphrase otp nonce salt apikey csrf";
const TWO_WORD_SECRETS: &str = "api.key secret.key private.key encryption.key signing.key session.key session.id \
    verification.code reset.code auth.code recovery.code";
/// Tokens of a parser or a language model, and values that only stand in for a secret.
const OTHER_MEANINGS: &str =
    "next prev last mask cancel cancellation page fake mock dummy test sample example demo cache";
const MAKERS: &str = "generate gen create make new random";

fn check<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<Report<'t>> {
    if !is_weak(code, call) {
        return None;
    }
    let name = named_result(call).filter(|name| names_secret(name)).or_else(|| maker(call))?;
    let picks_one = call.is_named("choice sample")
        && call.argument(0).is_some_and(|it| has_word(it.text(), "tokens passwords secrets vocab"));
    let module =
        call.receiver().filter(|it| call.language() == Language::Python && it.text() == "random");
    let report = Report::at(call).code("name", name).quote("call", call.callee()?);
    (!picks_one).then(|| report.fix_if(module.map(|it| (it.span(), "random.SystemRandom()"))))
}

fn is_weak<'t>(code: &Analysis<'t>, call: Node<'t>) -> bool {
    let is_plain_generator = |it: Node<'t>| {
        let declared =
            code.binding(it).and_then(|it| writer(it.declaration)?.value()).unwrap_or(it);
        declared.has_path("Random Random.Shared ThreadLocalRandom.current")
            && !declared.is(Kind::Name)
    };
    if call.is_named(DRAWS) && call.receiver().is_some_and(is_plain_generator) {
        return true;
    }
    let is_listed = GENERATORS
        .iter()
        .any(|(languages, paths)| languages.contains(&call.language()) && calls(code, call, paths));
    let is_math_package = || {
        let import = code
            .binding(call.base())
            .filter(|it| it.origin == Origin::Import)
            .and_then(|it| writer(it.declaration));
        import.is_some_and(|it| it.text().contains("math/rand"))
    };
    is_listed && (call.language() != Language::Go || is_math_package())
}

/// The variable, key or buffer that receives what this call is part of.
fn named_result<'t>(call: Node<'t>) -> Option<&'t str> {
    if call.is_named("Read nextBytes NextBytes") {
        return call.argument(0)?.name();
    }
    let mut around = call.ancestors().take_while(|it| it.role() != Role::Condition);
    let holder = around.find(|it| {
        it.is_statement() || matches!(it.kind(), Kind::Declare | Kind::Assign | Kind::Pair)
    })?;
    let place = holder.target().or(holder.of(Kind::Pair))?;
    place.name().or_else(|| place.child(Role::Key)?.plain_text()).or_else(|| place.object()?.name())
}

/// The short function around the call, if it is named for making a secret.
fn maker(call: Node<'_>) -> Option<&str> {
    const LONGEST_MAKER: usize = 15;
    let function =
        call.ancestors().find(|it| it.is(Kind::Function) && it.defined_name().is_some())?;
    let name =
        function.defined_name().filter(|name| has_word(name, MAKERS) && names_secret(name))?;
    (function.lines().len() <= LONGEST_MAKER).then_some(name)
}

pub(in crate::checks) fn names_secret(name: &str) -> bool {
    let words = words(name);
    let last = |count: usize| words[words.len().saturating_sub(count)..].join(".");
    (is_listed(&last(1), SECRETS) || is_listed(&last(2), TWO_WORD_SECRETS))
        && !has_word(name, OTHER_MEANINGS)
}
