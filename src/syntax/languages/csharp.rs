use super::prelude::*;

pub(super) static SPEC: Spec = Spec {
    language: Language::CSharp,
    name: "C#",
    files: ".cs .csx",
    grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
    rows: &[ROWS],
    prepare: as_written,
    refine,
    traits: Traits {
        members_are_in_scope: true,
        cases_fall_through: true,
        overloads: true,
        builtins: "System Console String Math Task Convert value nameof",
        terminators: "Environment.Exit Environment.FailFast",
        ..Traits::PLAIN
    },
    table: OnceLock::new(),
};

const DECLARATOR: Roles = &[("name", R::Target), ("type", R::Type), ("value", R::Value)];

#[rustfmt::skip]
const ROWS: &[Row] = &[
    node("block declaration_list enum_member_declaration_list", K::Block, &[]),
    node("method_declaration constructor_declaration destructor_declaration operator_declaration \
          conversion_operator_declaration local_function_statement lambda_expression accessor_declaration", K::Function,
         &[("returns", R::Type), ("type", R::Type), ("name", R::Name), ("parameters", R::Parameter), ("@constructor_initializer", R::Init), ("body", R::Body)]),
    node("anonymous_method_expression", K::Function, &[("parameters", R::Parameter), ("@block", R::Body)]),
    node("class_declaration struct_declaration interface_declaration enum_declaration record_declaration", K::Class, &[("name", R::Name), ("@base_list", R::Base), ("@parameter_list", R::Parameter), ("body", R::Body)]),
    node("namespace_declaration", K::Class, &[("name", R::Name), ("body", R::Body)]).with(Flag::Shared),
    node("attribute", K::Decorator, &[("name", R::Name), ("*", R::Argument)]),
    node("parameter", K::Parameter, &[("name", R::Target), ("type", R::Type), ("last", R::Default)]),
    splice("variable_declaration", &[("type", R::Type)]),
    node("variable_declarator", K::Declare, &[("name", R::Target), ("last", R::Value)]),
    node("property_declaration indexer_declaration event_declaration enum_member_declaration", K::Declare, DECLARATOR),
    node("declaration_expression declaration_pattern var_pattern", K::Declare, &[("type", R::Type), ("*", R::Target)]),
    node("recursive_pattern from_clause let_clause join_clause", K::Other, &[("name", R::Target)]),
    node("assignment_expression", K::Assign, ASSIGNMENT),
    leaf("using_directive", K::Import),
    node("if_statement", K::If, BRANCHES),
    node("conditional_expression", K::Ternary, BRANCHES),
    node("switch_statement switch_expression", K::Switch, &[("first", R::Value), ("*", R::Case)]),
    node("switch_section", K::Case, &[("@when_clause", R::Condition)]),
    node("switch_expression_arm", K::Case, &[("@when_clause", R::Condition), ("last", R::Body), ("*", R::Pattern)]),
    node("while_statement", K::Loop, LOOP),
    node("do_statement", K::Loop, LOOP).with(Flag::BodyFirst),
    node("for_statement", K::Loop, &[("initializer", R::Init), ("condition", R::Condition), ("update", R::Update), ("body", R::Body)]),
    node("foreach_statement", K::ForEach, &[("type", R::Type), ("left", R::Target), ("right", R::Value), ("body", R::Body)]),
    node("try_statement", K::Try, TRY),
    node("catch_clause", K::Catch, &[("body", R::Body), ("@catch_filter_clause", R::Condition)]),
    splice("catch_declaration", &[("name", R::Target), ("type", R::Type)]),
    node("using_statement lock_statement fixed_statement", K::With, &[("last", R::Body), ("*", R::Init)]),
    node("return_statement", K::Return, VALUE),
    node("throw_statement throw_expression", K::Throw, VALUE),
    leaf("break_statement", K::Break),
    leaf("continue_statement", K::Continue),
    node("goto_statement", K::Goto, &[("*", R::Name)]),
    node("await_expression", K::Await, VALUE),
    node("yield_statement", K::Yield, VALUE),
    node("invocation_expression", K::Call, CALL),
    node("object_creation_expression implicit_object_creation_expression", K::Call, &[("type", R::Callee), ("@argument_list", R::Argument), ("*", R::Init)]),
    splice("argument attribute_argument", &[("name", R::Key)]),
    node("member_access_expression qualified_name", K::Member, &[("last", R::Name), ("first", R::Object)]),
    node("member_binding_expression", K::Member, &[("name", R::Name)]).with(Flag::Optional),
    node("element_access_expression", K::Index, &[("expression", R::Object), ("subscript", R::Key)]),
    node("element_binding_expression", K::Index, &[("*", R::Key)]).with(Flag::Optional),
    splice("conditional_access_expression", &[("condition", R::Object)]),
    node("binary_expression is_expression is_pattern_expression", K::Binary, OPERANDS),
    node("prefix_unary_expression postfix_unary_expression unary_expression", K::Unary, VALUE),
    node("cast_expression", K::Cast, &[("value", R::Value), ("type", R::Type)]),
    node("as_expression", K::Cast, &[("left", R::Value), ("right", R::Type)]).with(Flag::Optional),
    node("string_literal interpolated_string_expression", K::String, &[]),
    node("verbatim_string_literal raw_string_literal", K::String, &[]).with(Flag::Raw),
    node("initializer_expression collection_expression tuple_expression parenthesized_variable_designation", K::List, &[]),
    leaf("identifier implicit_parameter", K::Name),
    leaf("discard", K::Word),
    leaf("predefined_type implicit_type", K::Type),
    leaf("string_content string_literal_content raw_string_content escape_sequence", K::Text),
    leaf("integer_literal real_literal character_literal", K::Number),
    leaf("boolean_literal", K::Boolean),
    leaf("null_literal", K::Null),
    parentheses("parenthesized_expression"),
    modifiers("modifier", &[]),
    modifiers("attribute_list", &[("*", R::Decorator)]),
    splice("generic_name", &[("@type_argument_list", R::Generic)]),
    splice("expression_statement global_statement local_declaration_statement field_declaration argument_list \
            bracketed_argument_list attribute_argument_list parameter_list base_list finally_clause switch_body \
            when_clause catch_filter_clause arrow_expression_clause constant_pattern interpolation \
            collection_element expression_element labeled_statement unsafe_statement checked_statement", &[]),
    token("interpolation_start interpolation_quote interpolation_brace raw_string_start raw_string_end string_literal_encoding"),
    leaf("interpolation_format_clause", K::Text),
    skip("empty_statement shebang_directive preproc_if preproc_else preproc_endif preproc_region preproc_endregion \
          preproc_pragma preproc_nullable preproc_define preproc_undef preproc_line preproc_error preproc_warning"),
];

fn refine(draft: &mut Draft, source: &str) {
    match draft.grammar {
        "variable_declaration" => draft.split_declaration(),
        "local_declaration_statement" if draft.has_token("using") => draft.flags.set(Flag::Managed),
        "field_declaration" => draft.children.retain(|child| child.role != R::Decorator),
        "method_declaration" | "constructor_declaration" | "destructor_declaration" => {
            draft.word(R::Name)
        }
        "labeled_statement" => draft.parts().take(1).for_each(|label| label.kind = K::Label),
        "parameter_list" => rest_parameter(draft),
        "argument" | "attribute_argument" => argument(draft),
        "postfix_unary_expression" if draft.op == Op::Not => draft.op = Op::AssertNotNull,
        "yield_statement" if draft.has_token("break") => draft.kind = K::Return,
        "switch_section" => {
            draft.role_after(":", R::Body);
            draft.rename_role(R::Part, R::Pattern);
        }
        "is_expression" | "is_pattern_expression" => null_test(draft, source),
        "conditional_access_expression" => complete_access(draft),
        // In `new T { A = 1 }`, `A` is a member of the new object.
        "initializer_expression" | "with_initializer" => {
            for pair in draft.parts().filter(|it| it.kind == K::Assign) {
                pair.kind = K::Pair;
                pair.rename_role(R::Target, R::Key);
                pair.word(R::Key);
            }
        }
        _ => {}
    }
}

/// The grammar leaves the type and name after `params` loose in the list.
fn rest_parameter(list: &mut Draft) {
    let Some(rest) = list.gather(K::Parameter, R::Part, |it| matches!(it.field, "type" | "name"))
    else {
        return;
    };
    rest.parts().for_each(|it| it.role = if it.field == "name" { R::Target } else { R::Type });
    rest.flags.set(Flag::Variadic);
    list.flags = Default::default();
}

fn argument(draft: &mut Draft) {
    if draft.has_token("out") || draft.has_token("ref") {
        for place in draft.all(R::Part) {
            place.wrap(K::Unary, R::Value);
            place.op = Op::AddressOf;
        }
    }
    if draft.has_role(R::Key) {
        (draft.kind, draft.fate) = (K::Pair, Fate::Node);
        draft.rename_role(R::Part, R::Value);
        draft.word(R::Key);
    }
}

fn null_test(test: &mut Draft, source: &str) {
    let Some(pattern) = test.child(R::Right) else { return };
    test.op = match pattern.text(source) {
        "null" => Op::Equal,
        "not null" => {
            pattern.fate = Fate::Splice;
            Op::NotEqual
        }
        _ => Op::InstanceOf,
    };
}

/// `a?.b.c()` parses as `a` beside `.b.c()`; this puts `a` where the chain begins.
fn complete_access(access: &mut Draft) {
    let Some(object) = access.take(R::Object) else { return };
    let start = object.span.start;
    let mut link = access.parts().next_back();
    while let Some(node) = link {
        node.span.start = start;
        node.height += object.height + 1;
        let inner = node
            .children
            .iter()
            .position(|it| matches!(it.role, R::Object | R::Callee | R::Value | R::Target));
        let Some(inner) = inner else { return node.children.insert(0, object) };
        link = node.children.get_mut(inner);
    }
}
