use super::prelude::*;

pub(super) static SPEC: Spec = Spec {
    language: Language::Go,
    name: "Go",
    files: ".go",
    grammar: || tree_sitter_go::LANGUAGE.into(),
    rows: &[ROWS],
    prepare: as_written,
    refine,
    traits: Traits {
        builtins: "append cap clear close complex copy delete imag len make max min new panic print \
                   println real recover iota string int int64 uint byte rune bool float64 error any",
        terminators: "panic os.Exit log.Fatal log.Fatalf log.Fatalln log.Panic log.Panicf \
                      Fatal Fatalf FailNow Skip Skipf",
        ..Traits::PLAIN
    },
    table: OnceLock::new(),
};

#[rustfmt::skip]
const ROWS: &[Row] = &[
    node("block field_declaration_list", K::Block, &[]),
    node("function_declaration method_declaration func_literal method_elem function_type", K::Function, &[("receiver", R::Object), ("name", R::Name), ("parameters", R::Parameter), ("result", R::Type), ("body", R::Body)]),
    node("type_spec type_alias", K::Class, &[("name", R::Name), ("type", R::Body)]),
    node("parameter_declaration", K::Parameter, &[("name", R::Target), ("type", R::Type)]),
    node("variadic_parameter_declaration", K::Parameter, &[("name", R::Target), ("type", R::Type)]).with(Flag::Variadic),
    node("var_spec const_spec field_declaration", K::Declare, &[("name", R::Target), ("type", R::Type), ("value", R::Value)]),
    node("short_var_declaration receive_statement", K::Declare, ASSIGNMENT),
    node("assignment_statement", K::Assign, ASSIGNMENT),
    node("import_spec", K::Import, &[("name", R::Target), ("path", R::Value)]),
    node("if_statement", K::If, BRANCHES),
    node("expression_switch_statement type_switch_statement select_statement", K::Switch, &[("initializer", R::Init), ("alias", R::Target), ("value", R::Value), ("*", R::Case)]),
    node("expression_case type_case default_case communication_case", K::Case, &[("@statement_list", R::Body), ("communication", R::Init), ("*", R::Pattern)]),
    node("for_statement", K::Loop, &[("body", R::Body), ("*", R::Condition)]),
    splice("for_clause", &[("initializer", R::Init), ("condition", R::Condition), ("update", R::Update)]),
    splice("range_clause", ASSIGNMENT),
    node("return_statement", K::Return, VALUE),
    node("break_statement", K::Break, &[("*", R::Name)]),
    node("continue_statement", K::Continue, &[("*", R::Name)]),
    node("goto_statement", K::Goto, &[("*", R::Name)]),
    node("defer_statement", K::Defer, VALUE),
    node("go_statement", K::Other, VALUE),
    node("call_expression", K::Call, CALL),
    node("selector_expression qualified_type", K::Member, &[("first", R::Object), ("last", R::Name)]),
    node("index_expression", K::Index, &[("operand", R::Object), ("index", R::Key)]),
    node("slice_expression", K::Index, &[("operand", R::Object), ("start", R::Left), ("end", R::Right)]),
    node("binary_expression", K::Binary, OPERANDS),
    node("unary_expression inc_statement dec_statement", K::Unary, VALUE),
    node("type_assertion_expression type_conversion_expression", K::Cast, &[("operand", R::Value), ("type", R::Type)]),
    node("variadic_argument", K::Spread, VALUE),
    node("interpreted_string_literal", K::String, &[]),
    node("raw_string_literal", K::String, &[]).with(Flag::Raw),
    node("composite_literal", K::List, &[("type", R::Type)]),
    node("literal_value", K::List, &[]),
    node("keyed_element", K::Pair, KEY_VALUE),
    leaf("identifier package_identifier iota", K::Name),
    leaf("field_identifier label_name blank_identifier", K::Word),
    leaf("type_identifier", K::Type),
    leaf("interpreted_string_literal_content raw_string_literal_content escape_sequence", K::Text),
    leaf("int_literal float_literal imaginary_literal rune_literal", K::Number),
    leaf("true false", K::Boolean),
    leaf("nil", K::Null),
    parentheses("parenthesized_expression"),
    group("expression_list"),
    splice("expression_statement statement_list argument_list parameter_list var_declaration var_spec_list \
            const_declaration type_declaration struct_type import_declaration import_spec_list \
            literal_element labeled_statement", &[]),
    skip("empty_statement package_clause"),
];

fn refine(draft: &mut Draft, source: &str) {
    match draft.grammar {
        "parameter_list" => one_name_each(draft),
        "import_spec" if !draft.has_role(R::Target) => bind_package(draft, source),
        "labeled_statement" => draft.parts().take(1).for_each(|label| label.kind = K::Label),
        "range_clause" if draft.has_token("=") => {
            draft.all(R::Target).for_each(|it| it.flags.set(Flag::Shared))
        }
        "for_statement" if draft.has_role(R::Value) => {
            draft.kind = K::ForEach;
            if draft.child(R::Target).is_some_and(|target| target.has(Flag::Shared)) {
                draft.flags.set(Flag::Shared);
            }
        }
        "receive_statement" if draft.has_token("=") => draft.kind = K::Assign,
        "expression_case" => draft
            .all(R::Pattern)
            .filter(|it| it.grammar == "expression_list")
            .for_each(|it| it.fate = Fate::Splice),
        "slice_expression" => {
            let end = draft.span.end;
            if draft.gather(K::Range, R::Key, |it| matches!(it.role, R::Left | R::Right)).is_none()
            {
                draft.children.push(Draft::leaf(K::Range, R::Key, end..end));
            }
        }
        "literal_value" | "composite_literal" => {
            if let Some(elements) = draft.children.iter_mut().find(|it| it.field == "body") {
                elements.fate = Fate::Splice;
                draft.kind = elements.kind;
            } else if draft.has_part(|it| it.kind == K::Pair) {
                draft.kind = K::Map;
            }
        }
        _ => {}
    }
}

/// `a, b int` is two parameters.
fn one_name_each(list: &mut Draft) {
    for mut parameter in std::mem::take(&mut list.children) {
        let names: Vec<_> = parameter.children.extract_if(.., |it| it.role == R::Target).collect();
        let shared_type = parameter.child(R::Type).map(|it| it.span.clone());
        let mut names = names.into_iter();
        let last = names.next_back();
        for name in names {
            let mut single = Draft::around(K::Parameter, R::Part, vec![name]);
            single.children.extend(shared_type.clone().map(|it| Draft::leaf(K::Type, R::Type, it)));
            list.children.push(single);
        }
        parameter.children.splice(0..0, last);
        list.children.push(parameter);
    }
}

/// By convention a package is named as the last part of its path, less a version.
fn bind_package(import: &mut Draft, source: &str) {
    let Some(path) = import.child(R::Value).and_then(|it| it.children.first()) else { return };
    let is_version = |part: &str| part.strip_prefix('v').is_some_and(|it| it.parse::<u8>().is_ok());
    let text = path.text(source);
    let text =
        text.rsplit_once(['/', '.']).filter(|(_, last)| is_version(last)).map_or(text, |it| it.0);
    let start = text.rfind(['/', '-']).map_or(0, |at| at + 1);
    let span = path.span.start + start as u32..path.span.start + text.len() as u32;
    import.children.push(Draft::leaf(K::Name, R::Target, span));
}
