use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "malformed-struct-tag",
    summary: "A struct's tag is not of the form `key:\"value\"`",
    reason: "Go's encoders silently skip such a tag and use the field's own name.",
    languages: &[Language::Go],
    aliases: "structtag SA5008",
    bad: &[
        Example::new(
            "user.go",
            "package api\n\ntype User struct {\n\tName string `json: \"name\"`\n}\n",
        ),
        Example::new("a.go", "package a\ntype A struct {\n\tB int `json:\"b\" yaml:'b'`\n}"),
        Example::new("a.go", "package a\ntype A struct {\n\tB int `json:\"b`\n}"),
    ],
    good: &[
        Example::new(
            "user.go",
            "package api\n\ntype User struct {\n\tName string `json:\"name\"`\n}\n",
        ),
        Example::new(
            "a.go",
            "package a\ntype A struct {\n\tB int `@Ident ':'`\n\tC int `json:\"c\" help:\"as json: \\\"d\\\"\"`\n}",
        ),
    ],
    check: Check::Node(&[Kind::String], check),
    ..Rule::DEFAULT
};

const KEYS: &str = "json yaml xml toml db bson form mapstructure";

fn check<'t>(_: &Analysis<'t>, tag: Node<'t>) -> Option<Report<'t>> {
    tag.parent().filter(|it| it.grammar() == "field_declaration" && tag.has(Flag::Raw))?;
    let text = tag.literal()?.replace("\\\"", "");
    let mut rest = text.as_str();
    loop {
        let (key, value) = rest.trim_start().split_once(':')?;
        match value.strip_prefix('"').and_then(|it| it.split_once('"')) {
            Some((_, after)) => rest = after,
            None => return is_listed(key, KEYS).then(|| Report::at(tag).code("key", key)),
        }
    }
}
