//! A document is a `Map` or `List`, and every scalar but a number, boolean or null a `String`.

use super::prelude::*;

pub(super) static SPEC: Spec = Spec {
    language: Language::Yaml,
    name: "YAML",
    files: ".yml .yaml",
    grammar: || tree_sitter_yaml::LANGUAGE.into(),
    rows: &[ROWS],
    prepare: as_written,
    refine,
    traits: Traits::PLAIN,
    table: OnceLock::new(),
};

#[rustfmt::skip]
const ROWS: &[Row] = &[
    node("block_mapping flow_mapping", K::Map, &[]),
    node("block_sequence flow_sequence", K::List, &[]),
    node("block_mapping_pair flow_pair", K::Pair, &[("key", R::Key), ("value", R::Value)]),
    leaf("string_scalar timestamp_scalar block_scalar double_quote_scalar single_quote_scalar", K::String),
    leaf("integer_scalar float_scalar", K::Number),
    leaf("boolean_scalar", K::Boolean),
    leaf("null_scalar", K::Null),
    leaf("alias", K::Other),
    splice("document block_node flow_node block_sequence_item plain_scalar", &[]),
    skip("anchor tag yaml_directive tag_directive reserved_directive"),
];

fn refine(draft: &mut Draft, source: &str) {
    let header = match draft.grammar {
        "double_quote_scalar" | "single_quote_scalar" => return draft.unquote(1),
        "string_scalar" | "timestamp_scalar" => 0,
        "block_scalar" => draft.text(source).split_inclusive('\n').next().map_or(0, str::len),
        _ => return,
    };
    let text = draft.span.start + header as u32..draft.span.end;
    draft.children = vec![Draft::leaf(K::Text, R::Part, text)];
}
