use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "text-for-bytes",
    severity: Severity::Error,
    summary: "Text is passed where Python needs bytes",
    reason: "Hashes, HMAC, Base64 encoding and files opened in binary mode raise `TypeError` for a \
        `str`. Reported when the value is certain to be one: a literal, or the result of `str`, \
        `format`, `json.dumps` or `hexdigest`.",
    languages: &[Language::Python],
    in_tests: true,
    aliases: "arg-type",
    bad: &[
        Example::new("etag.py", "import hashlib\nimport json\n\ndef etag(row):\n    return hashlib.sha256(json.dumps(row)).hexdigest()\n").fixed("return hashlib.sha256(json.dumps(row).encode()).hexdigest()"),
        Example::new("a.py", "def f():\n    h = hashlib.md5()\n    h.update('a')\n").fixed("h.update(b'a')"),
        Example::new("a.py", "with open(a, 'wb') as f:\n    f.write(f'{b}')\n").fixed("f.write(f'{b}'.encode())"),
    ],
    good: &[
        Example::new("etag.py", "import hashlib\nimport json\n\ndef etag(row):\n    return hashlib.sha256(json.dumps(row).encode()).hexdigest()\n"),
        Example::new("a.py", "h = hashlib.new('md5')\nh.update(b'a')\nd.update('a')\nopen(a, 'w').write('b')\n"),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

const HASHES: &str = "md5 sha1 sha224 sha256 sha384 sha512 sha3_256 sha3_512 blake2b blake2s";
const ENCODERS: &str =
    "b64encode urlsafe_b64encode b32encode hexlify zlib.compress zlib.crc32 gzip.compress hmac.new";

fn check<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<Report<'t>> {
    let argument = call.argument(0)?;
    let made_by = || Some(code.resolve(call.receiver()?)).filter(|it| it.is(Kind::Call));
    let needs_bytes = match call.name()? {
        "update" => {
            made_by().is_some_and(|it| is_hash(code, it) || it.has_path("hashlib.new hmac.new"))
        }
        "write" => made_by().is_some_and(|it| {
            it.is_named("BytesIO")
                || it.path().as_deref() == Some("open")
                    && it
                        .argument(1)
                        .and_then(Node::plain_text)
                        .is_some_and(|mode| mode.contains('b'))
        }),
        _ => is_hash(code, call) || call.has_path(ENCODERS) && code.called(call).is_none(),
    };
    if !needs_bytes || !is_text(code, code.resolve(argument)) {
        return None;
    }
    let span = argument.span();
    let fix = match argument.kind() {
        Kind::String
            if argument.plain_text().is_some()
                && argument.text().is_ascii()
                && argument.text().starts_with(['"', '\'']) =>
        {
            Some((span.start..span.start, "b"))
        }
        Kind::Binary => None,
        _ => Some((span.end..span.end, ".encode()")),
    };
    Some(
        Report::at(argument)
            .or_at(call)
            .quote("value", argument)
            .quote("function", call.callee()?)
            .fix_if(fix),
    )
}

fn is_hash<'t>(code: &Analysis<'t>, call: Node<'t>) -> bool {
    let import = || code.binding(call.callee()?)?.declaration.parent()?.value();
    call.is_named(HASHES)
        && call.receiver().or_else(import).is_some_and(|module| module.text() == "hashlib")
}

fn is_text<'t>(code: &Analysis<'t>, value: Node<'t>) -> bool {
    match value.kind() {
        Kind::String => !value.descendants().take(2).any(|it| it.has(Flag::Bytes)),
        Kind::Binary if matches!(value.op(), Op::Add | Op::Remainder) => {
            value.child(Role::Left).is_some_and(|it| is_text(code, it))
        }
        Kind::Call if value.is_named("format join") => {
            value.receiver().is_some_and(|it| is_text(code, it))
        }
        Kind::Call => {
            value.is_named("hexdigest")
                || value.path().is_some_and(|it| is_listed(&it, "str repr json.dumps"))
                    && value
                        .callee()
                        .is_some_and(|it| !it.is(Kind::Name) || code.binding(it).is_none())
        }
        _ => false,
    }
}
