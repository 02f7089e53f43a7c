use crate::analysis::Piece;
use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "unescaped-json",
    summary: "Free text is pasted into JSON without being escaped",
    reason: "A quote, backslash or line break in the text makes the JSON invalid, or adds fields to it. \
        Reported only for fields that hold free text, such as `message` and `error`.",
    bad: &[
        Example::new(
            "reply.go",
            "package api\n\nfunc failure(err error) string {\n\treturn fmt.Sprintf(`{\"error\":\"%s\"}`, err)\n}\n",
        ),
        Example::new("a.js", "const f = (a) => `{\"code\":1,\"message\":\"'${a}' is wrong\"}`;"),
        Example::new(
            "A.java",
            "class A { String f(E e) { return \"{\\\"message\\\": \\\"\" + e.getMessage() + \"\\\"}\"; } }",
        ),
    ],
    good: &[
        Example::new(
            "reply.go",
            "package api\n\nfunc failure(err error) ([]byte, error) {\n\treturn json.Marshal(map[string]string{\"error\": err.Error()})\n}\n",
        ),
        Example::new(
            "a.js",
            "const f = (a) => `{\"id\":\"${a}\",\"message\":\"${escapeJson(a)}\",\"text\":${a}}`;",
        ),
    ],
    check: Check::Node(&[Kind::String, Kind::Binary, Kind::Call], check),
    ..Rule::DEFAULT
};

const FREE_TEXT: &str = "message msg error text description title reason comment";
const ENCODING: &str = "escape escaped encode encoded json quote sanitize replace safe";
/// Bytes from an expression's start within which its JSON must begin.
const OPENING: usize = 40;

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Report<'t>> {
    let start = &node.text().as_bytes()[..node.text().len().min(OPENING)];
    if !start.contains(&b'{') || node.language() == Language::Shell || !code.builds_string(node) {
        return None;
    }
    let (mut open_field, mut so_far) = (None, String::new());
    for piece in code.pieces(node) {
        match piece {
            Piece::Text(text) => {
                so_far.push_str(&text.replace("\\\"", "\""));
                open_field = field_at_end(&so_far);
            }
            Piece::Value(value) if open_field.is_some() => {
                let is_encoded = |it: Node| it.name().is_some_and(|name| has_word(name, ENCODING));
                let is_safe =
                    code.is_constant(value) || is_encoded(value) || is_encoded(code.resolve(value));
                if !is_safe && so_far.starts_with('{') {
                    return Some(Report::at(node).quote("value", value).code("field", open_field?));
                }
            }
            _ => {}
        }
    }
    None
}

/// The field for free text whose quoted value the JSON breaks off in.
fn field_at_end(json: &str) -> Option<String> {
    let mut parts = json.rsplit('"').skip(1);
    let (colon, key) = (parts.next()?, parts.next()?);
    (colon.trim() == ":" && is_listed(key, FREE_TEXT)).then(|| key.to_owned())
}
