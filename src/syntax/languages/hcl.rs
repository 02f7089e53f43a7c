//! Terraform's language. `resource "kind" "name" { }` is a `Class` with the `Type` `resource`, the
//! `Base` `kind` and the `Name` `name`; its attributes are `Pair`s.

use super::prelude::*;

pub(super) static SPEC: Spec = Spec {
    language: Language::Hcl,
    name: "HCL",
    files: ".tf .tofu .tfvars .hcl",
    grammar: || tree_sitter_hcl::LANGUAGE.into(),
    rows: &[ROWS],
    prepare: as_written,
    refine,
    traits: Traits::PLAIN,
    table: OnceLock::new(),
};

#[rustfmt::skip]
const ROWS: &[Row] = &[
    node("block", K::Class, &[("first", R::Type), ("@body", R::Body), ("last", R::Name), ("*", R::Base)]),
    node("attribute object_elem", K::Pair, KEY_VALUE),
    node("object", K::Map, &[]),
    node("tuple", K::List, &[]),
    node("function_call", K::Call, &[("first", R::Callee), ("*", R::Argument)]),
    node("conditional", K::Ternary, &[("first", R::Condition), ("first", R::Then), ("first", R::Else)]),
    node("get_attr", K::Member, &[("first", R::Name)]),
    node("index", K::Index, &[("first", R::Key)]),
    node("string_lit quoted_template heredoc_template", K::String, &[]),
    leaf("identifier", K::Name),
    leaf("template_literal", K::Text),
    leaf("numeric_lit", K::Number),
    leaf("bool_lit", K::Boolean),
    leaf("null_lit", K::Null),
    splice("body expression literal_value collection_value variable_expr template_expr template_interpolation \
            function_arguments operation new_index", &[]),
    token("block_start block_end object_start object_end tuple_start tuple_end quoted_template_start \
           quoted_template_end template_interpolation_start template_interpolation_end heredoc_start \
           heredoc_identifier strip_marker"),
];

fn refine(draft: &mut Draft, _source: &str) {
    match draft.grammar {
        "block" => draft.parts().filter(|it| it.role != R::Body).for_each(label),
        "attribute" | "object_elem" => draft.word(R::Key),
        "function_call" => draft.word(R::Callee),
        "expression" | "binary_operation" | "unary_operation" => attach_accessors(draft),
        _ => {}
    }
}

/// A label means the same with and without quotes.
fn label(label: &mut Draft) {
    let span = label.children.first().unwrap_or(label).span.clone();
    *label = Draft::leaf(K::Word, label.role, span);
}

/// The grammar lists the `.b` and `[0]` of `a.b[0]` after `a`, not around it.
fn attach_accessors(draft: &mut Draft) {
    for mut part in std::mem::take(&mut draft.children) {
        let is_loose = matches!(part.kind, K::Member | K::Index) && part.child(R::Object).is_none();
        let fits = |object: &mut Draft| is_loose && object.height <= crate::syntax::MAX_DEPTH;
        if let Some(object) = draft.children.pop_if(fits) {
            part.span.start = object.span.start;
            part.children.insert(0, object.with_role(R::Object));
            part.measure();
        }
        draft.children.push(part);
    }
}
