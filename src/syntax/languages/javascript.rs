//! JavaScript, and TypeScript, whose grammar extends it.

use std::borrow::Cow;

use super::prelude::*;

pub(super) static JAVASCRIPT: Spec = spec(
    Language::JavaScript,
    "JavaScript",
    ".js .jsx .mjs .cjs #!node #!nodejs #!bun",
    || tree_sitter_javascript::LANGUAGE.into(),
    as_written,
);

pub(super) static TYPESCRIPT: Spec = spec(
    Language::TypeScript,
    "TypeScript",
    ".ts .mts .cts #!ts-node #!tsx #!deno",
    || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    as_written,
);

pub(super) static TSX: Spec = spec(
    Language::TypeScript,
    "TypeScript",
    ".tsx",
    || tree_sitter_typescript::LANGUAGE_TSX.into(),
    as_written,
);

pub(super) const fn spec(
    language: Language,
    name: &'static str,
    files: &'static str,
    grammar: fn() -> tree_sitter::Language,
    prepare: fn(&str) -> Cow<'_, str>,
) -> Spec {
    let traits = Traits {
        declarations_hoist: true,
        cases_fall_through: true,
        builtins: BUILTINS,
        terminators: "process.exit Deno.exit",
        ..Traits::PLAIN
    };
    let rows = &[ROWS, TYPES];
    Spec { language, name, files, grammar, rows, prepare, refine, traits, table: OnceLock::new() }
}

const FUNCTION: Roles = &[
    ("decorator", R::Decorator),
    ("name", R::Name),
    ("parameter", R::Parameter),
    ("parameters", R::Parameter),
    ("return_type", R::Type),
    ("body", R::Body),
];
const CLASS: Roles = &[
    ("decorator", R::Decorator),
    ("name", R::Name),
    ("@class_heritage", R::Base),
    ("body", R::Body),
];
const DECLARATOR: Roles = &[
    ("decorator", R::Decorator),
    ("name", R::Target),
    ("property", R::Target),
    ("type", R::Type),
    ("value", R::Value),
];

#[rustfmt::skip]
const ROWS: &[Row] = &[
    node("statement_block class_body", K::Block, &[]),
    node("function_declaration function_expression generator_function generator_function_declaration \
          arrow_function method_definition class_static_block", K::Function, FUNCTION),
    node("class class_declaration", K::Class, CLASS),
    node("decorator", K::Decorator, VALUE),
    node("variable_declarator field_definition", K::Declare, DECLARATOR),
    splice("variable_declaration", &[]).with(Flag::Hoisted),
    node("assignment_expression augmented_assignment_expression", K::Assign, ASSIGNMENT),
    node("import_statement", K::Import, &[("source", R::Value), ("@import_attribute", R::Key), ("*", R::Target)]),
    splice("import_specifier", &[("last", R::Target), ("first", R::Key)]),
    node("if_statement", K::If, BRANCHES),
    node("ternary_expression", K::Ternary, BRANCHES),
    node("switch_statement", K::Switch, &[("value", R::Value), ("body", R::Case)]),
    node("switch_case switch_default", K::Case, &[("value", R::Pattern), ("body", R::Body)]),
    node("while_statement", K::Loop, LOOP),
    node("do_statement", K::Loop, LOOP).with(Flag::BodyFirst),
    node("for_statement", K::Loop, &[("initializer", R::Init), ("condition", R::Condition), ("increment", R::Update), ("body", R::Body)]),
    node("for_in_statement", K::ForEach, &[("left", R::Target), ("right", R::Value), ("body", R::Body)]),
    node("try_statement", K::Try, TRY),
    node("catch_clause", K::Catch, &[("parameter", R::Target), ("body", R::Body)]),
    node("return_statement", K::Return, VALUE),
    node("throw_statement", K::Throw, VALUE),
    node("break_statement", K::Break, &[("label", R::Name)]),
    node("continue_statement", K::Continue, &[("label", R::Name)]),
    node("await_expression", K::Await, VALUE),
    node("yield_expression", K::Yield, VALUE),
    node("call_expression", K::Call, CALL),
    node("new_expression", K::Call, &[("constructor", R::Callee), ("arguments", R::Argument)]),
    node("member_expression nested_identifier", K::Member, &[("first", R::Object), ("last", R::Name)]),
    node("subscript_expression", K::Index, &[("object", R::Object), ("index", R::Key)]),
    node("binary_expression", K::Binary, OPERANDS),
    node("unary_expression update_expression", K::Unary, VALUE),
    node("spread_element rest_pattern", K::Spread, VALUE),
    node("string template_string", K::String, &[]),
    node("regex", K::Regex, &[]),
    node("array array_pattern", K::List, &[]),
    node("object object_pattern", K::Map, &[]),
    node("pair pair_pattern jsx_attribute", K::Pair, KEY_VALUE),
    node("assignment_pattern object_assignment_pattern", K::Pattern, &[("right", R::Default)]),
    node("jsx_opening_element jsx_self_closing_element", K::Other, &[("name", R::Callee), ("attribute", R::Argument)]),
    leaf("identifier shorthand_property_identifier shorthand_property_identifier_pattern", K::Name),
    leaf("property_identifier private_property_identifier statement_identifier", K::Word),
    leaf("this super", K::This),
    leaf("string_fragment escape_sequence regex_pattern html_character_reference", K::Text),
    leaf("number", K::Number),
    leaf("true false", K::Boolean),
    leaf("null undefined", K::Null),
    parentheses("parenthesized_expression"),
    modifiers("optional_chain", &[]),
    splice("expression_statement lexical_declaration using_declaration arguments formal_parameters else_clause \
            finally_clause switch_body template_substitution jsx_expression class_heritage import_clause \
            named_imports namespace_import labeled_statement export_statement", &[]),
    token("regex_flags"),
    skip("hash_bang_line empty_statement jsx_closing_element"),
];

#[rustfmt::skip]
const TYPES: &[Row] = &[
    node("function_signature method_signature abstract_method_signature call_signature construct_signature \
          function_type constructor_type", K::Function, FUNCTION),
    node("abstract_class_declaration interface_declaration enum_declaration internal_module module", K::Class, CLASS),
    node("interface_body enum_body", K::Block, &[]),
    node("public_field_definition enum_assignment type_alias_declaration", K::Declare, DECLARATOR),
    node("required_parameter optional_parameter", K::Parameter, &[("decorator", R::Decorator), ("pattern", R::Target), ("name", R::Target), ("type", R::Type), ("value", R::Default)]),
    node("as_expression satisfies_expression", K::Cast, &[("first", R::Value), ("last", R::Type)]),
    node("type_assertion", K::Cast, &[("last", R::Value), ("first", R::Type)]),
    node("non_null_expression", K::Unary, VALUE),
    node("import_alias", K::Declare, &[("first", R::Target), ("last", R::Value)]),
    leaf("type_identifier predefined_type", K::Type),
    splice("import_require_clause", &[("source", R::Value)]),
    splice("type_annotation extends_clause implements_clause ambient_declaration", &[]),
    modifiers("accessibility_modifier override_modifier", &[]),
];

fn refine(draft: &mut Draft, _source: &str) {
    match draft.grammar {
        "formal_parameters" => {
            for default in draft.parts().filter(|it| it.grammar == "assignment_pattern") {
                default.kind = K::Parameter;
                default.rename_role(R::Part, R::Target);
            }
        }
        "optional_parameter" => draft.flags.set(Flag::Optional),
        "non_null_expression" => draft.op = Op::AssertNotNull,
        "import_specifier" => draft.word(R::Key),
        "export_specifier" => draft.parts().skip(1).for_each(|alias| alias.kind = K::Word),
        // What is passed on from another module is never a variable here.
        "export_statement" if draft.has_token("from") => {
            draft.children.retain(|child| child.field == "source");
            draft.rename_role(R::Part, R::Value);
            (draft.kind, draft.fate) = (K::Import, Fate::Node);
        }
        "labeled_statement" => draft.parts().take(1).for_each(|label| label.kind = K::Label),
        "call_expression"
            if draft.has_part(|it| it.grammar == "template_string" && it.field == "arguments") =>
        {
            draft.flags.set(Flag::Tagged);
        }
        // TypeScript's grammar takes this declaration for an assignment.
        "assignment_expression" if draft.has_token("using") => draft.kind = K::Declare,
        "for_in_statement" => {
            if draft.has_token("var") {
                draft.flags.set(Flag::Hoisted);
            } else if !["let", "const", "using"].iter().any(|keyword| draft.has_token(keyword)) {
                draft.flags.set(Flag::Shared);
            }
            if draft.has_token("in") {
                draft.op = Op::In;
            }
        }
        _ => {}
    }
}

const BUILTINS: &str = "\
    globalThis window self document navigator location history console process global require \
    module exports arguments fetch performance crypto localStorage sessionStorage \
    setTimeout clearTimeout setInterval clearInterval setImmediate clearImmediate queueMicrotask \
    requestAnimationFrame cancelAnimationFrame structuredClone atob btoa alert confirm prompt eval \
    parseInt parseFloat isNaN isFinite encodeURI encodeURIComponent decodeURI decodeURIComponent \
    escape unescape NaN Infinity Object Function Array String Number Boolean Symbol BigInt Math Date \
    RegExp JSON Promise Proxy Reflect Intl Map Set WeakMap WeakSet WeakRef Error TypeError \
    RangeError SyntaxError ReferenceError EvalError URIError AggregateError ArrayBuffer DataView \
    Uint8Array Uint16Array Uint32Array Int8Array Int16Array Int32Array Float32Array Float64Array \
    Buffer URL URLSearchParams TextEncoder TextDecoder AbortController AbortSignal Blob File \
    FormData Headers Request Response Event EventTarget CustomEvent WebSocket Worker Node Element \
    HTMLElement ReadableStream WritableStream TransformStream MessageChannel XMLHttpRequest \
    describe it test expect before after beforeEach afterEach beforeAll afterAll jest vi React JSX";
