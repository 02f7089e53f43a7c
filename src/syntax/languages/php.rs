use super::prelude::*;

pub(super) static SPEC: Spec = Spec {
    language: Language::Php,
    name: "PHP",
    files: ".php .phtml #!php",
    grammar: || tree_sitter_php::LANGUAGE_PHP.into(),
    rows: &[ROWS],
    prepare: as_written,
    refine,
    traits: Traits {
        assignment: Assignment::DeclaresIfNew,
        declarations_hoist: true,
        functions_are_closed: true,
        cases_fall_through: true,
        builtins: "$GLOBALS $_SERVER $_GET $_POST $_FILES $_COOKIE $_SESSION $_REQUEST $_ENV \
                   $http_response_header $php_errormsg $argc $argv",
        terminators: "die exit",
        ..Traits::PLAIN
    },
    table: OnceLock::new(),
};

const PARAMETER: Roles = &[
    ("attributes", R::Decorator),
    ("type", R::Type),
    ("name", R::Target),
    ("default_value", R::Default),
];
const METHOD_CALL: Roles =
    &[("object", R::Object), ("scope", R::Object), ("name", R::Name), ("arguments", R::Argument)];

#[rustfmt::skip]
const ROWS: &[Row] = &[
    node("compound_statement colon_block declaration_list enum_declaration_list", K::Block, &[]),
    node("function_definition method_declaration anonymous_function arrow_function property_hook", K::Function, &[("attributes", R::Decorator), ("name", R::Name), ("parameters", R::Parameter), ("@anonymous_function_use_clause", R::Init), ("return_type", R::Type), ("body", R::Body)]),
    node("class_declaration interface_declaration trait_declaration enum_declaration anonymous_class", K::Class, &[("attributes", R::Decorator), ("name", R::Name), ("@base_clause", R::Base), ("@class_interface_clause", R::Base), ("body", R::Body)]),
    node("attribute_list", K::Decorator, &[]),
    node("simple_parameter property_promotion_parameter", K::Parameter, PARAMETER),
    node("variadic_parameter", K::Parameter, PARAMETER).with(Flag::Variadic),
    splice("property_declaration const_declaration", &[("attributes", R::Decorator), ("type", R::Type)]),
    node("property_element const_element static_variable_declaration enum_case", K::Declare, &[("attributes", R::Decorator), ("first", R::Target), ("last", R::Value)]),
    node("assignment_expression augmented_assignment_expression reference_assignment_expression", K::Assign, ASSIGNMENT),
    node("namespace_use_clause", K::Import, &[("alias", R::Target), ("first", R::Value)]),
    node("global_declaration", K::Global, &[]),
    node("if_statement else_if_clause", K::If, &[("condition", R::Condition), ("body", R::Then), ("alternative", R::Else)]),
    node("conditional_expression", K::Ternary, &[("condition", R::Condition), ("body", R::Then), ("alternative", R::Else)]),
    node("switch_statement match_expression", K::Switch, &[("condition", R::Value), ("body", R::Case)]),
    node("case_statement default_statement match_conditional_expression match_default_expression", K::Case, &[("value", R::Pattern), ("conditional_expressions", R::Pattern), ("*", R::Body)]),
    node("while_statement", K::Loop, LOOP),
    node("do_statement", K::Loop, LOOP).with(Flag::BodyFirst),
    node("for_statement", K::Loop, &[("initialize", R::Init), ("condition", R::Condition), ("update", R::Update), ("*", R::Body)]),
    node("foreach_statement", K::ForEach, &[("first", R::Value), ("first", R::Target), ("*", R::Body)]),
    node("try_statement", K::Try, TRY),
    node("catch_clause", K::Catch, &[("type", R::Type), ("name", R::Target), ("body", R::Body)]),
    node("return_statement", K::Return, VALUE),
    node("throw_expression exit_statement", K::Throw, VALUE),
    node("break_statement", K::Break, &[("*", R::Name)]),
    node("continue_statement", K::Continue, &[("*", R::Name)]),
    node("goto_statement", K::Goto, &[("*", R::Name)]),
    leaf("named_label_statement", K::Label),
    node("yield_expression", K::Yield, VALUE),
    node("function_call_expression", K::Call, CALL),
    node("member_call_expression nullsafe_member_call_expression scoped_call_expression", K::Call, METHOD_CALL),
    node("object_creation_expression", K::Call, &[("@arguments", R::Argument), ("first", R::Callee)]),
    node("echo_statement print_intrinsic unset_statement include_expression include_once_expression \
          require_expression require_once_expression", K::Call, &[("*", R::Argument)]),
    splice("argument", &[("name", R::Key)]),
    node("member_access_expression nullsafe_member_access_expression scoped_property_access_expression \
          class_constant_access_expression", K::Member, &[("first", R::Object), ("last", R::Name)]),
    node("subscript_expression", K::Index, &[("first", R::Object), ("last", R::Key)]),
    node("binary_expression", K::Binary, OPERANDS),
    node("unary_op_expression update_expression error_suppression_expression", K::Unary, VALUE),
    node("cast_expression", K::Cast, &[("value", R::Value), ("type", R::Type)]),
    node("variadic_unpacking", K::Spread, VALUE),
    node("encapsed_string heredoc", K::String, &[]),
    node("string nowdoc", K::String, &[]).with(Flag::Raw),
    node("array_creation_expression list_literal pair", K::List, &[]),
    splice("array_element_initializer", &[]),
    splice("by_ref", &[]).with(Flag::Pointer),
    leaf("variable_name", K::Name),
    leaf("name", K::Word),
    leaf("primitive_type cast_type", K::Type),
    leaf("relative_scope", K::This),
    leaf("string_content escape_sequence nowdoc_string", K::Text),
    leaf("integer float", K::Number),
    leaf("boolean", K::Boolean),
    leaf("null", K::Null),
    parentheses("parenthesized_expression"),
    modifiers("static_modifier final_modifier readonly_modifier abstract_modifier visibility_modifier var_modifier", &[]),
    modifiers("reference_modifier", &[]).with(Flag::Pointer),
    splice("expression_statement arguments formal_parameters else_clause finally_clause switch_block match_block \
            match_condition_list type_list named_type base_clause class_interface_clause heredoc_body nowdoc_body \
            function_static_declaration namespace_use_group anonymous_function_use_clause sequence_expression", &[]),
    token("heredoc_start heredoc_end"),
    skip("php_tag php_end_tag empty_statement"),
];

fn refine(draft: &mut Draft, source: &str) {
    match draft.grammar {
        "variable_name" if draft.text(source) == "$this" => draft.kind = K::This,
        "property_declaration" | "const_declaration" => draft.split_declaration(),
        "property_element" => draft.word(R::Target),
        "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression" => {
            draft.all(R::Name).for_each(keep_variable);
            draft.gather_callee();
        }
        "member_access_expression" | "nullsafe_member_access_expression" => {
            draft.all(R::Name).for_each(keep_variable)
        }
        // `\Foo\bar` goes by its last part.
        "qualified_name" | "relative_name" => {
            let last = draft.parts().next_back().map(|it| it.span.clone());
            if let Some(last) = last {
                draft.children.clear();
                (draft.kind, draft.span) = (K::Word, last);
                draft.flags.set(Flag::Shared);
            }
        }
        "namespace_use_clause" if !draft.has_role(R::Target) => {
            let name =
                draft.child(R::Value).map(|it| Draft::leaf(K::Word, R::Target, it.span.clone()));
            draft.children.extend(name);
        }
        "argument" | "array_element_initializer" if draft.part_count() == 2 => {
            (draft.kind, draft.fate) = (K::Pair, Fate::Node);
            draft.parts().zip([R::Key, R::Value]).for_each(|(part, role)| part.role = role);
        }
        "array_creation_expression" if draft.has_part(|it| it.kind == K::Pair) => {
            draft.kind = K::Map
        }
        // `echo` and its like are calls of their keyword.
        _ if draft.kind == K::Call && !draft.has_role(R::Callee) => {
            if let Some(keyword) = draft.children.first_mut() {
                *keyword = Draft::leaf(K::Word, R::Callee, keyword.span.clone());
            }
        }
        _ => {}
    }
}

/// In `$a->$b` the member's name is read from a variable.
fn keep_variable(name: &mut Draft) {
    if name.kind == K::Name {
        name.wrap(K::Other, R::Value);
    }
}
