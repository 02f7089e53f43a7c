use super::prelude::*;

pub(super) static SPEC: Spec = Spec {
    language: Language::Java,
    name: "Java",
    files: ".java",
    grammar: || tree_sitter_java::LANGUAGE.into(),
    rows: &[ROWS],
    prepare: as_written,
    refine,
    traits: Traits {
        members_are_in_scope: true,
        cases_fall_through: true,
        overloads: true,
        builtins: "System String Math Object Integer Long Double Boolean Character Thread StringBuilder",
        terminators: "System.exit",
        ..Traits::PLAIN
    },
    table: OnceLock::new(),
};

const DECLARATOR: Roles = &[("name", R::Target), ("type", R::Type), ("value", R::Value)];

#[rustfmt::skip]
const ROWS: &[Row] = &[
    node("block class_body constructor_body interface_body enum_body annotation_type_body", K::Block, &[]),
    node("method_declaration constructor_declaration compact_constructor_declaration lambda_expression", K::Function, &[("type", R::Type), ("name", R::Name), ("parameters", R::Parameter), ("body", R::Body)]),
    node("static_initializer", K::Function, &[("*", R::Body)]),
    node("class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration", K::Class, &[("name", R::Name), ("superclass", R::Base), ("interfaces", R::Base), ("@extends_interfaces", R::Base), ("parameters", R::Parameter), ("body", R::Body)]),
    node("annotation marker_annotation", K::Decorator, &[("name", R::Name), ("arguments", R::Argument)]),
    node("formal_parameter", K::Parameter, DECLARATOR),
    node("spread_parameter", K::Parameter, &[("last", R::Target), ("last", R::Type)]).with(Flag::Variadic),
    splice("local_variable_declaration field_declaration constant_declaration", &[("type", R::Type)]),
    node("variable_declarator resource", K::Declare, DECLARATOR),
    node("enum_constant", K::Declare, &[("name", R::Target), ("arguments", R::Argument)]).with(Flag::Constant),
    node("type_pattern record_pattern_component", K::Declare, &[("@identifier", R::Target), ("first", R::Type)]),
    node("assignment_expression", K::Assign, ASSIGNMENT),
    node("import_declaration", K::Import, &[("first", R::Value)]),
    node("if_statement", K::If, BRANCHES),
    node("ternary_expression", K::Ternary, BRANCHES),
    node("switch_expression", K::Switch, &[("condition", R::Value), ("body", R::Case)]),
    node("switch_block_statement_group switch_rule", K::Case, &[("@switch_label", R::Pattern), ("*", R::Body)]),
    splice("switch_label", &[("@guard", R::Condition)]),
    node("while_statement", K::Loop, LOOP),
    node("do_statement", K::Loop, LOOP).with(Flag::BodyFirst),
    node("for_statement", K::Loop, &[("init", R::Init), ("condition", R::Condition), ("update", R::Update), ("body", R::Body)]),
    node("enhanced_for_statement", K::ForEach, &[("type", R::Type), ("name", R::Target), ("value", R::Value), ("body", R::Body)]),
    node("try_statement try_with_resources_statement", K::Try, TRY),
    node("catch_clause", K::Catch, &[("body", R::Body)]),
    splice("catch_formal_parameter", &[("name", R::Target), ("@catch_type", R::Type)]),
    node("synchronized_statement", K::With, &[("body", R::Body), ("*", R::Init)]),
    node("return_statement", K::Return, VALUE),
    node("throw_statement", K::Throw, VALUE),
    node("break_statement", K::Break, &[("*", R::Name)]),
    node("yield_statement", K::Break, VALUE),
    node("continue_statement", K::Continue, &[("*", R::Name)]),
    node("assert_statement", K::Assert, &[("first", R::Condition), ("first", R::Value)]),
    node("method_invocation", K::Call, &[("object", R::Object), ("name", R::Name), ("arguments", R::Argument)]),
    node("object_creation_expression", K::Call, &[("type", R::Callee), ("arguments", R::Argument)]),
    node("explicit_constructor_invocation", K::Call, &[("constructor", R::Callee), ("arguments", R::Argument)]),
    node("field_access scoped_identifier scoped_type_identifier method_reference", K::Member, &[("first", R::Object), ("last", R::Name)]),
    node("array_access", K::Index, &[("array", R::Object), ("index", R::Key)]),
    node("binary_expression", K::Binary, OPERANDS),
    node("instanceof_expression", K::Binary, &[("left", R::Left), ("name", R::Target), ("*", R::Right)]),
    node("unary_expression update_expression", K::Unary, VALUE),
    node("cast_expression", K::Cast, &[("value", R::Value), ("type", R::Type)]),
    node("string_literal", K::String, &[]),
    node("array_initializer element_value_array_initializer", K::List, &[]),
    node("element_value_pair", K::Pair, KEY_VALUE),
    leaf("identifier", K::Name),
    leaf("type_identifier integral_type floating_point_type boolean_type void_type", K::Type),
    leaf("this super", K::This),
    leaf("string_fragment multiline_string_fragment escape_sequence", K::Text),
    leaf("decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal \
          decimal_floating_point_literal hex_floating_point_literal character_literal", K::Number),
    leaf("true false", K::Boolean),
    leaf("null_literal", K::Null),
    parentheses("parenthesized_expression"),
    modifiers("modifiers", &[("*", R::Decorator)]),
    splice("expression_statement argument_list annotation_argument_list formal_parameters inferred_parameters \
            finally_clause switch_block catch_type resource_specification superclass super_interfaces \
            extends_interfaces type_list enum_body_declarations labeled_statement guard pattern", &[]),
    skip("package_declaration receiver_parameter"),
];

fn refine(draft: &mut Draft, source: &str) {
    match draft.grammar {
        "local_variable_declaration" | "field_declaration" | "constant_declaration" => {
            draft.split_declaration()
        }
        "method_invocation" => draft.gather_callee(),
        "method_declaration" | "constructor_declaration" | "compact_constructor_declaration" => {
            draft.word(R::Name);
            if draft.all(R::Decorator).any(|it| it.text(source) == "@Override") {
                draft.flags.set(Flag::Override);
            }
        }
        "element_value_pair" => draft.word(R::Key),
        "labeled_statement" => draft.parts().take(1).for_each(|label| label.kind = K::Label),
        "spread_parameter" => draft.all(R::Target).for_each(|name| name.fate = Fate::Splice),
        // `new ArrayList<>()` calls `ArrayList`.
        "object_creation_expression" => {
            if let Some(generic) = draft.child(R::Callee).filter(|it| it.grammar == "generic_type")
            {
                generic.parts().skip(1).for_each(|arguments| arguments.role = R::Generic);
                generic.fate = Fate::Splice;
            }
            draft
                .parts()
                .filter(|it| it.grammar == "class_body")
                .for_each(|it| it.wrap(K::Class, R::Body));
        }
        "import_declaration" => {
            let is_wildcard = draft.has_part(|it| it.grammar == "asterisk");
            let Some(path) = draft.child(R::Value) else { return };
            let name = path.take(R::Name).filter(|_| !is_wildcard);
            *path = Draft::leaf(K::Word, R::Value, path.span.clone());
            draft.children.extend(name.map(|name| Draft::leaf(K::Name, R::Target, name.span)));
        }
        _ => {}
    }
}
