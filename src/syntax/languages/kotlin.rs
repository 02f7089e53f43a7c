//! Kotlin's grammar names few fields, so most roles go by a child's kind or by the token before it.

use std::ops::Range;

use super::prelude::*;

pub(super) static SPEC: Spec = Spec {
    language: Language::Kotlin,
    name: "Kotlin",
    files: ".kt .kts",
    grammar: || tree_sitter_kotlin_ng::LANGUAGE.into(),
    rows: &[ROWS],
    prepare: as_written,
    refine,
    traits: Traits {
        members_are_in_scope: true,
        blocks_have_values: true,
        overloads: true,
        builtins: "it field println listOf mapOf setOf mutableListOf mutableMapOf require check",
        terminators: "exitProcess TODO",
        ..Traits::PLAIN
    },
    table: OnceLock::new(),
};

#[rustfmt::skip]
const ROWS: &[Row] = &[
    node("block class_body enum_class_body", K::Block, &[]),
    node("function_declaration anonymous_function secondary_constructor anonymous_initializer getter setter", K::Function,
         &[("name", R::Name), ("@function_value_parameters", R::Parameter), ("@identifier", R::Parameter), ("@function_body", R::Body), ("@block", R::Body)]),
    node("lambda_literal", K::Function, &[("@lambda_parameters", R::Parameter), ("*", R::Body)]),
    node("class_declaration object_declaration companion_object object_literal", K::Class,
         &[("name", R::Name), ("@primary_constructor", R::Parameter), ("@delegation_specifiers", R::Base), ("@class_body", R::Body), ("@enum_class_body", R::Body)]),
    node("annotation", K::Decorator, &[]),
    node("parameter class_parameter", K::Parameter, &[("first", R::Target), ("first", R::Type), ("last", R::Default)]),
    node("property_declaration", K::Declare, &[("@variable_declaration", R::Target), ("@multi_variable_declaration", R::Target), ("@getter", R::Init), ("@setter", R::Init), ("@property_delegate", R::Init)]),
    splice("variable_declaration", &[("@annotation", R::Decorator), ("@user_type", R::Type), ("@nullable_type", R::Type), ("@function_type", R::Type)]),
    node("enum_entry", K::Declare, &[("first", R::Target), ("@value_arguments", R::Argument)]).with(Flag::Constant),
    node("assignment", K::Assign, ASSIGNMENT),
    node("import", K::Import, &[("first", R::Value), ("last", R::Target)]),
    node("if_expression", K::If, &[("condition", R::Condition)]),
    node("when_expression", K::Switch, &[("@when_subject", R::Value), ("*", R::Case)]),
    node("when_entry", K::Case, &[("condition", R::Pattern), ("*", R::Body)]),
    node("while_statement", K::Loop, &[("condition", R::Condition), ("@label", R::Name), ("*", R::Body)]),
    node("do_while_statement", K::Loop, &[("condition", R::Condition), ("@label", R::Name), ("*", R::Body)]).with(Flag::BodyFirst),
    node("for_statement", K::ForEach, &[("@label", R::Name), ("first", R::Target), ("first", R::Value), ("*", R::Body)]),
    node("try_expression", K::Try, &[("@block", R::Body), ("@catch_block", R::Catch), ("@finally_block", R::Finally)]),
    node("catch_block", K::Catch, &[("@identifier", R::Target), ("@block", R::Body), ("last", R::Type)]),
    node("return_expression", K::Return, &[("label", R::Name), ("*", R::Value)]),
    node("throw_expression", K::Throw, VALUE),
    node("call_expression", K::Call, &[("first", R::Callee), ("@type_arguments", R::Generic), ("*", R::Argument)]),
    node("navigation_expression", K::Member, &[("first", R::Object), ("last", R::Name)]),
    node("index_expression", K::Index, &[("first", R::Object), ("*", R::Key)]),
    node("binary_expression in_expression is_expression", K::Binary, OPERANDS),
    node("infix_expression", K::Call, &[("first", R::Object), ("first", R::Name), ("last", R::Argument)]),
    node("unary_expression", K::Unary, VALUE),
    node("range_expression", K::Range, OPERANDS),
    node("as_expression", K::Cast, &[("left", R::Value), ("right", R::Type)]),
    node("spread_expression", K::Spread, VALUE),
    node("string_literal", K::String, &[]),
    node("multiline_string_literal", K::String, &[]).with(Flag::Raw),
    node("collection_literal multi_variable_declaration", K::List, &[]),
    leaf("identifier", K::Name),
    leaf("label qualified_identifier", K::Word),
    leaf("user_type nullable_type", K::Type),
    leaf("this_expression super_expression", K::This),
    leaf("string_content escape_sequence", K::Text),
    leaf("number_literal float_literal character_literal", K::Number),
    parentheses("parenthesized_expression"),
    modifiers("modifiers parameter_modifiers", &[("*", R::Decorator)]),
    modifiers("class_modifier member_modifier function_modifier property_modifier inheritance_modifier \
               parameter_modifier platform_modifier visibility_modifier", &[]),
    splice("value_arguments value_argument function_value_parameters lambda_parameters function_body \
            annotated_lambda primary_constructor class_parameters delegation_specifiers delegation_specifier \
            finally_block when_subject interpolation", &[]),
    skip("shebang package_header file_annotation"),
];

fn refine(draft: &mut Draft, source: &str) {
    match draft.grammar {
        "identifier" => {
            draft.kind = match draft.text(source) {
                "null" => K::Null,
                "true" | "false" => K::Boolean,
                "break" => K::Break,
                "continue" => K::Continue,
                _ => K::Name,
            };
        }
        "function_declaration" | "getter" | "setter" => {
            draft.word(R::Name);
            draft.role_after(":", R::Type);
            // Unlike a lambda's, the last statement of a function is not its result.
            let body = draft.child(R::Body).filter(|body| body.kind == K::Block);
            body.into_iter()
                .flat_map(|it| it.children.last_mut())
                .for_each(|last| last.flags.set(Flag::Terminated));
        }
        "function_value_parameters" => parameters(draft),
        "lambda_literal" => draft.gather_role(K::Block, R::Body),
        "property_declaration" => draft.role_after("=", R::Value),
        "value_argument" if draft.has_token("=") => {
            (draft.kind, draft.fate) = (K::Pair, Fate::Node);
            draft.role_after("=", R::Value);
            draft.rename_role(R::Part, R::Key);
            draft.word(R::Key);
        }
        "if_expression" => {
            draft.role_after("else", R::Else);
            draft.rename_role(R::Part, R::Then);
        }
        "is_expression" => {
            draft.op = if draft.has_token("is") { Op::InstanceOf } else { Op::Other }
        }
        "range_expression" if draft.has_token("..") => draft.flags.set(Flag::Inclusive),
        "infix_expression" => draft.gather_callee(),
        // `f(a) { b }` parses as a call of the call `f(a)`.
        "call_expression"
            if draft.children.last().is_some_and(|it| it.grammar == "lambda_literal") =>
        {
            draft
                .all(R::Callee)
                .filter(|it| it.kind == K::Call)
                .for_each(|it| it.fate = Fate::Splice);
        }
        "string_literal" | "multiline_string_literal" => {
            draft.interpolate(source, interpolated_names)
        }
        "import" if !draft.has_role(R::Target) && !draft.has_token("*") => {
            let Some(path) = draft.child(R::Value) else { return };
            let length = path.text(source).rsplit('.').next().map_or(0, str::len) as u32;
            let name = Draft::leaf(K::Name, R::Target, path.span.end - length..path.span.end);
            draft.children.push(name);
        }
        _ => {}
    }
}

/// A default stands beside its parameter, and `vararg` has marked the whole list.
fn parameters(list: &mut Draft) {
    let is_variadic = std::mem::take(&mut list.flags).has(Flag::Variadic);
    list.children.retain(|child| !child.is_token() && child.role != R::Decorator);
    for mut child in std::mem::take(&mut list.children) {
        match list.children.last_mut() {
            Some(parameter) if child.kind != K::Parameter => {
                parameter.span.end = child.span.end;
                parameter.children.push(child.with_role(R::Default));
                parameter.measure();
            }
            _ => {
                if is_variadic {
                    child.flags.set(Flag::Variadic);
                }
                list.children.push(child);
            }
        }
    }
}

/// The grammar leaves `$name` as text.
fn interpolated_names(text: &str) -> Vec<(Range<usize>, Range<usize>)> {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    let name_after = |(dollar, _): (usize, &str)| {
        let rest = &text[dollar + 1..];
        let end = dollar + 1 + rest.find(|c| !is_part(c)).unwrap_or(rest.len());
        let is_name = rest.starts_with(|c: char| is_part(c) && !c.is_numeric());
        (is_name && !text[..dollar].ends_with('\\')).then_some((dollar..end, dollar + 1..end))
    };
    text.match_indices('$').filter_map(name_after).collect()
}
