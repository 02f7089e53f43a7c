//! Swift, as far as the index needs it: definitions, calls and strings. No rule reads it.

use super::prelude::*;

pub(super) static SPEC: Spec = Spec {
    language: Language::Swift,
    name: "Swift",
    files: ".swift",
    grammar: || tree_sitter_swift::LANGUAGE.into(),
    rows: &[ROWS],
    prepare: as_written,
    refine,
    traits: Traits {
        members_are_in_scope: true,
        overloads: true,
        builtins: "print min max abs zip assert precondition newValue oldValue error",
        terminators: "fatalError preconditionFailure exit",
        ..Traits::PLAIN
    },
    table: OnceLock::new(),
};

const FUNCTION: Roles = &[
    ("default_value", R::Default),
    ("@simple_identifier", R::Name),
    ("@parameter", R::Parameter),
    ("body", R::Body),
];

#[rustfmt::skip]
const ROWS: &[Row] = &[
    node("class_body enum_class_body protocol_body function_body", K::Block, &[]),
    node("function_declaration protocol_function_declaration init_declaration deinit_declaration", K::Function, FUNCTION),
    node("lambda_literal computed_property", K::Function, &[("type", R::Parameter), ("@statements", R::Body)]),
    splice("lambda_function_type", &[("@lambda_function_type_parameters", R::Parameter), ("*", R::Type)]),
    node("class_declaration protocol_declaration", K::Class, &[("name", R::Name), ("@inheritance_specifier", R::Base), ("body", R::Body)]),
    node("parameter lambda_parameter", K::Parameter, &[("external_name", R::Key), ("@simple_identifier", R::Target), ("last", R::Type)]),
    node("property_declaration protocol_property_declaration", K::Declare, &[("@pattern", R::Target), ("@type_annotation", R::Type), ("value", R::Value)]),
    splice("enum_entry", &[("@simple_identifier", R::Target)]),
    node("attribute", K::Decorator, &[]),
    node("assignment", K::Assign, &[("target", R::Target), ("result", R::Value)]),
    node("import_declaration", K::Import, VALUE),
    node("for_statement", K::ForEach, &[("item", R::Target), ("collection", R::Value), ("@statements", R::Body)]),
    node("switch_statement", K::Switch, &[("expr", R::Value), ("*", R::Case)]),
    node("switch_entry", K::Case, &[("@switch_pattern", R::Pattern), ("@statements", R::Body)]),
    node("await_expression", K::Await, VALUE),
    node("call_expression constructor_expression", K::Call, &[("first", R::Callee), ("*", R::Argument)]),
    node("navigation_expression", K::Member, &[("first", R::Object), ("last", R::Name)]),
    node("line_string_literal multi_line_string_literal", K::String, &[]),
    node("array_literal tuple_expression", K::List, &[]),
    leaf("simple_identifier", K::Name),
    leaf("identifier value_argument_label", K::Word),
    leaf("user_type type_identifier optional_type", K::Type),
    leaf("self_expression super_expression", K::This),
    leaf("line_str_text multi_line_str_text str_escaped_char", K::Text),
    leaf("integer_literal real_literal hex_literal", K::Number),
    leaf("boolean_literal", K::Boolean),
    leaf("nil_literal", K::Null),
    modifiers("modifiers parameter_modifiers", &[("*", R::Decorator)]),
    modifiers("member_modifier function_modifier property_modifier inheritance_modifier mutation_modifier \
               parameter_modifier ownership_modifier property_behavior_modifier visibility_modifier", &[]),
    splice("statements call_suffix constructor_suffix value_arguments value_argument navigation_suffix pattern \
            type_annotation inheritance_specifier directly_assignable_expression interpolated_expression \
            lambda_function_type_parameters try_expression", &[]),
    token("try_operator value_binding_pattern throws"),
    skip("shebang_line directive type_parameters type_constraints"),
];

fn refine(draft: &mut Draft, source: &str) {
    match draft.grammar {
        "function_declaration" | "protocol_function_declaration" | "init_declaration" => {
            function(draft)
        }
        "parameter" => {
            draft.word(R::Key);
            if draft.text(source).ends_with("...") {
                draft.flags.set(Flag::Variadic);
            }
        }
        "lambda_literal" | "computed_property" => draft.gather_role(K::Block, R::Body),
        "enum_entry" => draft.all(R::Target).for_each(|name| {
            name.role = R::Part;
            name.wrap(K::Declare, R::Target);
        }),
        "if_statement" | "guard_statement" | "while_statement" => {
            for name in draft.parts().filter(|it| it.field == "bound_identifier") {
                name.wrap(K::Declare, R::Target);
            }
        }
        "value_argument"
            if draft.children.iter().any(|it| it.grammar == "value_argument_label") =>
        {
            (draft.kind, draft.fate) = (K::Pair, Fate::Node);
            draft.parts().zip([R::Key, R::Value]).for_each(|(part, role)| part.role = role);
        }
        _ => {}
    }
}

/// A default stands beside its parameter, and `init` is a keyword.
fn function(draft: &mut Draft) {
    draft.word(R::Name);
    draft.role_after("->", R::Type);
    for child in std::mem::take(&mut draft.children) {
        let parameter = draft.children.iter_mut().rfind(|it| it.role == R::Parameter);
        match parameter.filter(|_| child.role == R::Default) {
            Some(parameter) => {
                parameter.span.end = child.span.end;
                parameter.children.push(child);
                parameter.measure();
            }
            None if child.grammar == "init" => {
                draft.children.push(Draft::leaf(K::Word, R::Name, child.span))
            }
            None => draft.children.push(child),
        }
    }
}
