//! C, and C++, whose grammar extends it.

use super::prelude::*;

pub(super) static C: Spec = Spec {
    language: Language::C,
    name: "C",
    files: ".c .h",
    grammar: || tree_sitter_c::LANGUAGE.into(),
    rows: &[ROWS],
    prepare: as_written,
    refine,
    traits: TRAITS,
    table: OnceLock::new(),
};

pub(super) static CPP: Spec = Spec {
    language: Language::Cpp,
    name: "C++",
    files: ".cc .cpp .cxx .c++ .hh .hpp .hxx .ipp",
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    rows: &[ROWS, CPP_ROWS],
    prepare: as_written,
    refine,
    traits: Traits { members_are_in_scope: true, overloads: true, ..TRAITS },
    table: OnceLock::new(),
};

const TRAITS: Traits = Traits {
    cases_fall_through: true,
    builtins: "errno stdin stdout stderr std",
    terminators: "exit _exit _Exit abort longjmp siglongjmp __builtin_unreachable std.terminate \
                  die fatal panic err errx",
    ..Traits::PLAIN
};

const DECLARATION: Roles = &[
    ("type", R::Type),
    ("declarator", R::Target),
    ("default_value", R::Value),
    ("value", R::Value),
];

#[rustfmt::skip]
const ROWS: &[Row] = &[
    node("compound_statement field_declaration_list enumerator_list declaration_list", K::Block, &[]),
    node("function_definition", K::Function, &[("type", R::Type), ("declarator", R::Name), ("@field_initializer_list", R::Init), ("body", R::Body)]),
    node("struct_specifier union_specifier enum_specifier class_specifier", K::Class, &[("name", R::Name), ("@base_class_clause", R::Base), ("body", R::Body)]),
    node("parameter_declaration optional_parameter_declaration", K::Parameter, &[("type", R::Type), ("declarator", R::Target), ("default_value", R::Default)]),
    node("variadic_parameter variadic_parameter_declaration", K::Parameter, &[]).with(Flag::Variadic),
    splice("declaration field_declaration type_definition", DECLARATION),
    node("init_declarator", K::Declare, DECLARATION),
    splice("pointer_declarator abstract_pointer_declarator reference_declarator", &[]).with(Flag::Pointer),
    splice("array_declarator", &[("size", R::Size)]).with(Flag::Array),
    splice("function_declarator abstract_function_declarator", &[("parameters", R::Parameter)]).with(Flag::Callable),
    node("enumerator", K::Declare, &[("name", R::Target), ("value", R::Value)]).with(Flag::Constant),
    node("preproc_def preproc_function_def", K::Declare, &[("name", R::Target), ("value", R::Value)]).with(Flag::Macro),
    node("assignment_expression", K::Assign, ASSIGNMENT),
    node("preproc_include", K::Import, VALUE),
    node("preproc_if preproc_ifdef preproc_elif preproc_elifdef preproc_else", K::IfDefined, &[("condition", R::Condition), ("name", R::Condition), ("alternative", R::Else)]),
    node("if_statement", K::If, BRANCHES),
    node("conditional_expression", K::Ternary, BRANCHES),
    node("switch_statement", K::Switch, &[("condition", R::Value), ("body", R::Body)]),
    node("case_statement", K::Case, &[("value", R::Pattern), ("*", R::Body)]),
    node("while_statement", K::Loop, LOOP),
    node("do_statement", K::Loop, LOOP).with(Flag::BodyFirst),
    node("for_statement", K::Loop, &[("initializer", R::Init), ("condition", R::Condition), ("update", R::Update), ("body", R::Body)]),
    node("return_statement", K::Return, VALUE),
    leaf("break_statement", K::Break),
    leaf("continue_statement", K::Continue),
    node("goto_statement", K::Goto, &[("label", R::Name)]),
    node("call_expression", K::Call, CALL),
    node("field_expression", K::Member, &[("argument", R::Object), ("field", R::Name)]),
    node("subscript_expression", K::Index, &[("first", R::Object), ("*", R::Key)]),
    node("binary_expression", K::Binary, OPERANDS),
    node("unary_expression pointer_expression update_expression", K::Unary, VALUE),
    node("sizeof_expression", K::Unary, &[("value", R::Value), ("type", R::Type)]),
    node("cast_expression", K::Cast, &[("value", R::Value), ("type", R::Type)]),
    node("string_literal concatenated_string", K::String, &[]),
    node("initializer_list", K::List, &[]),
    node("initializer_pair", K::Pair, &[("designator", R::Key), ("value", R::Value)]),
    leaf("identifier", K::Name),
    leaf("field_identifier statement_identifier system_lib_string", K::Word),
    leaf("type_identifier primitive_type sized_type_specifier", K::Type),
    leaf("string_content escape_sequence", K::Text),
    leaf("number_literal char_literal", K::Number),
    leaf("true false", K::Boolean),
    leaf("null", K::Null),
    leaf("preproc_params preproc_call", K::Other),
    parentheses("parenthesized_expression parenthesized_declarator"),
    modifiers("storage_class_specifier type_qualifier", &[]),
    splice("expression_statement argument_list parameter_list else_clause labeled_statement field_designator \
            attributed_declarator attributed_statement", &[]),
    splice("linkage_specification", &[]),
    skip("attribute_specifier attribute_declaration ms_call_modifier ms_declspec_modifier gnu_asm_expression bitfield_clause"),
];

#[rustfmt::skip]
const CPP_ROWS: &[Row] = &[
    node("lambda_expression", K::Function, &[("declarator", R::Parameter), ("body", R::Body)]),
    splice("lambda_declarator", &[("parameters", R::Parameter), ("*", R::Generic)]),
    node("namespace_definition", K::Class, &[("name", R::Name), ("body", R::Body)]).with(Flag::Shared),
    splice("template_declaration", &[]),
    splice("condition_clause", &[("initializer", R::Init)]),
    node("for_range_loop", K::ForEach, &[("type", R::Type), ("declarator", R::Target), ("right", R::Value), ("body", R::Body)]),
    node("structured_binding_declarator", K::List, &[]),
    node("try_statement", K::Try, TRY),
    node("catch_clause", K::Catch, &[("parameters", R::Parameter), ("body", R::Body)]),
    node("throw_statement", K::Throw, VALUE),
    node("co_return_statement", K::Return, VALUE),
    node("co_await_expression", K::Await, VALUE),
    node("new_expression", K::Call, &[("type", R::Callee), ("arguments", R::Argument)]),
    node("delete_expression", K::Other, VALUE),
    node("qualified_identifier", K::Member, &[("scope", R::Object), ("name", R::Name)]),
    splice("template_function template_method", &[("arguments", R::Generic)]),
    node("raw_string_literal", K::String, &[]).with(Flag::Raw),
    leaf("raw_string_content", K::Text),
    leaf("namespace_identifier destructor_name operator_name", K::Word),
    leaf("this", K::This),
    modifiers("virtual_specifier", &[]),
    splice("init_statement subscript_argument_list base_class_clause", &[]),
    token("raw_string_delimiter"),
    skip("template_parameter_list access_specifier noexcept trailing_return_type ref_qualifier requires_clause"),
];

fn refine(draft: &mut Draft, source: &str) {
    match draft.grammar {
        "declaration" | "field_declaration" | "type_definition" => declaration(draft),
        "labeled_statement" => draft.parts().take(1).for_each(|label| label.kind = K::Label),
        "parameter_list" if draft.text(source) == "(void)" => draft.children.clear(),
        "parameter_list" if draft.has_token("...") => {
            let mut rest =
                Draft::leaf(K::Parameter, R::Part, draft.span.end - 1..draft.span.end - 1);
            rest.flags.set(Flag::Variadic);
            draft.children.push(rest);
        }
        // The parameters of a function pointer are no variables.
        "parameter_declaration" | "init_declarator" => {
            draft.children.retain(|it| it.role != R::Parameter)
        }
        _ if draft.kind == K::Class && !draft.has_role(R::Body) => {
            draft.kind = K::Type;
            draft.children.clear();
        }
        "qualified_identifier" => group_from_left(draft),
        "sizeof_expression" => draft.op = Op::TypeOf,
        "field_expression" if draft.has_token("->") => draft.op = Op::Dereference,
        "identifier" if draft.text(source) == "nullptr" => draft.kind = K::Null,
        "linkage_specification" => {
            draft.children.retain(|child| child.field == "body");
            draft.parts().filter(|it| it.kind == K::Block).for_each(|it| it.fate = Fate::Splice);
        }
        "switch_statement" => {
            if let Some(cases) = draft.child(R::Body).filter(|body| body.kind == K::Block) {
                (cases.role, cases.fate) = (R::Case, Fate::Splice);
            }
        }
        "call_expression"
            if draft.has_part(|it| it.role == R::Callee && it.text(source) == "assert") =>
        {
            draft.kind = K::Assert;
            draft.take(R::Callee);
            draft.rename_role(R::Argument, R::Condition);
        }
        _ => {}
    }
}

/// The grammar reads `a::b::c` as `a::(b::c)`.
fn group_from_left(name: &mut Draft) {
    let is_qualified = |it: &Draft| it.role == R::Name && it.kind == K::Member;
    if !name.has_role(R::Object) || !name.has_part(is_qualified) {
        return;
    }
    let (Some(scope), Some(rest)) = (name.take(R::Object), name.take(R::Name)) else { return };
    name.children = within_scope(scope, rest).children;
}

fn within_scope(scope: Draft, mut name: Draft) -> Draft {
    let Some(object) = name.take(R::Object).filter(|_| name.kind == K::Member) else {
        return Draft::around(K::Member, R::Object, vec![scope, name.with_role(R::Name)]);
    };
    name.span.start = scope.span.start;
    name.children.insert(0, within_scope(scope, object));
    name.measure();
    name
}

/// Each declarator becomes a `Declare`, or a function without a body, and takes along the sizes,
/// parameters and default that follow its name.
fn declaration(draft: &mut Draft) {
    draft.drop_tokens();
    let mut definition = None;
    for mut child in std::mem::take(&mut draft.children) {
        let last =
            draft.children.last_mut().filter(|it| matches!(it.kind, K::Declare | K::Function));
        match (child.role, last) {
            (R::Type, _) if child.kind == K::Class && child.child(R::Body).is_some() => {
                draft.children.push(Draft::leaf(
                    K::Type,
                    R::Type,
                    child.span.start..child.span.start,
                ));
                definition = Some(child.with_role(R::Part));
            }
            (R::Type, _) => draft.children.push(child),
            (R::Target, _) => {
                if child.has(Flag::Callable) && !child.has(Flag::Parenthesized) {
                    child.wrap(K::Function, R::Name);
                } else if child.kind != K::Declare {
                    child.wrap(K::Declare, R::Target);
                }
                draft.children.push(child.with_role(R::Part));
            }
            (_, Some(last)) => {
                last.span.end = last.span.end.max(child.span.end);
                last.children.push(child);
                last.measure();
            }
            (_, None) => {}
        }
    }
    draft.split_declaration();
    draft.children.splice(0..0, definition);
}
