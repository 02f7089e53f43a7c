use std::borrow::Cow;
use std::ops::Range;

use super::prelude::*;
use crate::syntax::is_listed;

pub(super) static SPEC: Spec = Spec {
    language: Language::Rust,
    name: "Rust",
    files: ".rs",
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    rows: &[ROWS],
    prepare,
    refine,
    traits: Traits {
        redeclaring_shadows: true,
        patterns_bind: true,
        blocks_have_values: true,
        builtins: "Some None Ok Err Box Vec String Option Result Default Self std core crate super drop",
        terminators: "panic unreachable unimplemented todo bail process.exit process.abort",
        ..Traits::PLAIN
    },
    table: OnceLock::new(),
};

#[rustfmt::skip]
const ROWS: &[Row] = &[
    node("block declaration_list field_declaration_list enum_variant_list", K::Block, &[]),
    node("function_item function_signature_item closure_expression", K::Function, &[("name", R::Name), ("parameters", R::Parameter), ("return_type", R::Type), ("body", R::Body)]),
    node("async_block gen_block", K::Function, &[("*", R::Body)]),
    node("struct_item enum_item union_item trait_item mod_item", K::Class, &[("name", R::Name), ("body", R::Body)]),
    node("impl_item", K::Class, &[("trait", R::Base), ("type", R::Name), ("body", R::Body)]),
    leaf("attribute_item", K::Decorator),
    node("parameter", K::Parameter, &[("pattern", R::Target), ("type", R::Type)]),
    splice("self_parameter", &[("@self", R::Object), ("*", R::Generic)]),
    node("let_declaration let_condition", K::Declare, &[("pattern", R::Target), ("type", R::Type), ("value", R::Value), ("alternative", R::Else)]),
    node("const_item static_item field_declaration", K::Declare, &[("name", R::Target), ("type", R::Type), ("value", R::Value)]),
    node("assignment_expression compound_assignment_expr", K::Assign, ASSIGNMENT),
    node("use_declaration", K::Import, &[("argument", R::Target)]),
    splice("use_as_clause scoped_use_list", &[("path", R::Value)]),
    leaf("use_wildcard", K::Other),
    node("if_expression", K::If, BRANCHES),
    node("let_chain", K::Binary, &[]),
    node("match_expression", K::Switch, &[("value", R::Value), ("body", R::Case)]),
    node("match_arm", K::Case, &[("pattern", R::Pattern), ("value", R::Body)]),
    splice("match_pattern", &[("condition", R::Condition)]),
    node("tuple_struct_pattern struct_pattern or_pattern ref_pattern mut_pattern reference_pattern captured_pattern", K::Pattern, &[("type", R::Type)]),
    node("field_pattern", K::Pattern, &[]),
    node("while_expression loop_expression", K::Loop, LOOP),
    node("for_expression", K::ForEach, &[("pattern", R::Target), ("value", R::Value), ("body", R::Body)]),
    node("return_expression", K::Return, VALUE),
    node("break_expression", K::Break, &[("@label", R::Name), ("*", R::Value)]),
    node("continue_expression", K::Continue, &[("@label", R::Name)]),
    node("await_expression", K::Await, VALUE),
    node("call_expression", K::Call, CALL),
    node("macro_invocation", K::Call, &[("macro", R::Callee), ("*", R::Argument)]).with(Flag::Macro),
    node("field_expression scoped_identifier scoped_type_identifier", K::Member, &[("last", R::Name), ("first", R::Object)]),
    node("index_expression", K::Index, &[("first", R::Object), ("last", R::Key)]),
    node("binary_expression", K::Binary, OPERANDS),
    node("unary_expression reference_expression try_expression", K::Unary, VALUE),
    node("range_expression", K::Range, &[]),
    node("type_cast_expression", K::Cast, &[("value", R::Value), ("type", R::Type)]),
    node("string_literal", K::String, &[]),
    node("raw_string_literal", K::String, &[]).with(Flag::Raw),
    node("array_expression tuple_expression tuple_pattern slice_pattern", K::List, &[("length", R::Size)]),
    node("struct_expression", K::Map, &[("name", R::Type)]),
    node("field_initializer", K::Pair, &[("field", R::Key), ("value", R::Value)]),
    leaf("identifier shorthand_field_identifier", K::Name),
    leaf("field_identifier label lifetime crate super", K::Word),
    leaf("type_identifier primitive_type", K::Type),
    leaf("self", K::This),
    leaf("string_content escape_sequence", K::Text),
    leaf("integer_literal float_literal char_literal", K::Number),
    leaf("boolean_literal", K::Boolean),
    leaf("macro_definition", K::Other),
    parentheses("parenthesized_expression"),
    modifiers("function_modifiers mutable_specifier", &[]),
    splice("expression_statement arguments parameters closure_parameters else_clause match_block use_list \
            field_initializer_list shorthand_field_initializer unsafe_block", &[]),
    splice("generic_function generic_type generic_type_with_turbofish", &[("type_arguments", R::Generic)]),
    skip("empty_statement shebang visibility_modifier inner_attribute_item"),
];

/// Macros whose arguments are ordinary expressions.
const CALL_LIKE: &str = "format format_args print println eprint eprintln write writeln panic \
    unreachable unimplemented todo assert assert_eq assert_ne debug_assert debug_assert_eq \
    debug_assert_ne dbg bail ensure anyhow concat";

/// The grammar leaves a macro's arguments as tokens. Without its `!` it parses as the call or
/// array that it stands for.
fn prepare(source: &str) -> Cow<'_, str> {
    let mut shown = String::with_capacity(source.len());
    for (bang, _) in source.match_indices('!') {
        let before = &source[shown.len()..bang];
        let start = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').len();
        let (head, name) = before.split_at(start);
        let kept = match source.as_bytes().get(bang + 1) {
            Some(b'(') if is_listed(name, CALL_LIKE) => before,
            Some(b'[') if name == "vec" && !head.trim_end().ends_with([':', '}']) => head,
            _ => {
                shown.push_str(&source[shown.len()..=bang]);
                continue;
            }
        };
        shown.push_str(kept);
        shown.extend(std::iter::repeat_n(' ', bang + 1 - shown.len()));
    }
    shown.push_str(&source[shown.len()..]);
    Cow::Owned(shown)
}

fn refine(draft: &mut Draft, source: &str) {
    if draft.children.iter().any(|child| child.kind == K::Decorator) {
        attach_attributes(draft, source);
    }
    match draft.grammar {
        "call_expression" => macro_call(draft, source),
        "array_expression"
            if source.get(..draft.span.start as usize).is_some_and(|it| it.ends_with("vec!")) =>
        {
            draft.span.start -= "vec!".len() as u32;
        }
        "macro_invocation" => draft.word(R::Callee),
        "token_tree" => {
            draft.parts().filter(|it| it.kind == K::Name).for_each(|it| it.flags.set(Flag::Macro))
        }
        "static_item" => draft.flags.set(Flag::Constant),
        "use_declaration" => {
            for path in draft.all(R::Target).filter(|it| it.kind == K::Member) {
                if let Some(name) = path.take(R::Name) {
                    *path = Draft::leaf(K::Name, R::Target, name.span);
                }
            }
            draft
                .all(R::Value)
                .for_each(|path| *path = Draft::leaf(K::Word, R::Value, path.span.clone()));
        }
        "range_expression" => {
            if draft.has_token("..=") {
                draft.flags.set(Flag::Inclusive);
            }
            if let Some(dots) = draft.children.iter().find(|it| it.is_token()) {
                draft.operator = dots.span.clone();
                draft.role_after(dots.grammar, R::Right);
            }
            draft.rename_role(R::Part, R::Left);
        }
        "let_chain" => {
            draft.drop_tokens();
            if let Some(last) = draft.children.pop() {
                let rest = std::mem::take(&mut draft.children).into_iter();
                draft
                    .children
                    .extend(rest.take(crate::syntax::MAX_DEPTH as usize).reduce(conjunction));
                draft.rename_role(R::Part, R::Left);
                draft.children.push(last.with_role(R::Right));
            }
        }
        _ => {}
    }
}

fn conjunction(left: Draft, right: Draft) -> Draft {
    let operands = vec![left.with_role(R::Left), right.with_role(R::Right)];
    Draft { op: Op::And, ..Draft::around(K::Binary, R::Part, operands) }
}

/// Attributes stand before their item; on anything but a definition only `cfg` matters.
fn attach_attributes(draft: &mut Draft, source: &str) {
    let mut attributes = Vec::new();
    for mut child in std::mem::take(&mut draft.children) {
        if child.kind == K::Decorator {
            attributes.push(child.with_role(R::Decorator));
            continue;
        }
        if attributes.iter().any(|it| it.text(source).starts_with("#[cfg(")) {
            child.flags.set(Flag::Conditional);
        }
        if let (Some(first), K::Function | K::Class) = (attributes.first(), child.kind) {
            child.span.start = first.span.start;
            child.children.splice(0..0, attributes.drain(..));
        }
        attributes.clear();
        draft.children.push(child);
    }
}

fn macro_call(call: &mut Draft, source: &str) {
    let has_bang = |it: &&mut Draft| source.as_bytes().get(it.span.end as usize) == Some(&b'!');
    let Some(callee) = call.child(R::Callee).filter(has_bang) else { return };
    let asserts = matches!(callee.text(source), "assert" | "debug_assert" | "ensure");
    call.flags.set(Flag::Macro);
    call.word(R::Callee);
    for named in call.all(R::Argument).filter(|it| it.kind == K::Assign) {
        named.kind = K::Pair;
        named.rename_role(R::Target, R::Key);
        named.word(R::Key);
    }
    let given: Vec<_> = call
        .all(R::Argument)
        .filter(|it| it.kind == K::Pair)
        .filter_map(|it| Some(it.child(R::Key)?.text(source)))
        .collect();
    if let Some(template) = call.all(R::Argument).find(|it| it.kind == K::String) {
        template.interpolate(source, |text| captured_names(text, &given));
    }
    if asserts {
        call.kind = K::Assert;
        call.take(R::Callee);
        call.all(R::Argument).take(1).for_each(|test| test.role = R::Condition);
        call.rename_role(R::Argument, R::Value);
    }
}

/// The variables that a format string captures, as in `{name:>8}`.
fn captured_names(text: &str, given: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(open) = text[at..].find('{').map(|offset| at + offset) {
        if text[open + 1..].starts_with('{') {
            at = open + 2;
            continue;
        }
        let Some(close) = text[open..].find('}').map(|offset| open + offset) else { break };
        let name = text[open + 1..close].split(':').next().unwrap_or_default();
        let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if is_name && !given.contains(&name) && !text[..open].ends_with("\\u") {
            found.push((open..close + 1, open + 1..open + 1 + name.len()));
        }
        at = close + 1;
    }
    found
}
