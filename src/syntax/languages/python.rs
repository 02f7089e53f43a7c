use super::prelude::*;

pub(super) static SPEC: Spec = Spec {
    language: Language::Python,
    name: "Python",
    files: ".py .pyw #!python #!pypy",
    grammar: || tree_sitter_python::LANGUAGE.into(),
    rows: &[ROWS],
    prepare: as_written,
    refine,
    traits: Traits {
        assignment: Assignment::Declares,
        declarations_hoist: true,
        patterns_bind: true,
        builtins: BUILTINS,
        terminators: "sys.exit os._exit os.abort",
        ..Traits::PLAIN
    },
    table: OnceLock::new(),
};

#[rustfmt::skip]
const ROWS: &[Row] = &[
    node("block", K::Block, &[("alternative", R::Case)]),
    node("function_definition lambda", K::Function, &[("name", R::Name), ("parameters", R::Parameter), ("return_type", R::Type), ("body", R::Body)]),
    node("class_definition", K::Class, &[("name", R::Name), ("superclasses", R::Base), ("body", R::Body)]),
    splice("decorated_definition", &[("@decorator", R::Decorator)]),
    node("decorator", K::Decorator, VALUE),
    node("default_parameter typed_default_parameter typed_parameter", K::Parameter, &[("type", R::Type), ("value", R::Default), ("first", R::Target)]),
    node("assignment augmented_assignment", K::Assign, &[("left", R::Target), ("type", R::Type), ("right", R::Value)]),
    node("named_expression", K::Assign, &[("name", R::Target), ("value", R::Value)]),
    node("type_alias_statement", K::Declare, ASSIGNMENT),
    node("import_statement import_from_statement future_import_statement", K::Import, &[("module_name", R::Value), ("name", R::Target)]),
    splice("aliased_import", &[("name", R::Key), ("alias", R::Target)]),
    node("global_statement nonlocal_statement", K::Global, &[]),
    node("if_statement elif_clause", K::If, BRANCHES),
    node("conditional_expression", K::Ternary, &[("first", R::Then), ("first", R::Condition), ("first", R::Else)]),
    node("match_statement", K::Switch, &[("subject", R::Value)]),
    node("case_clause", K::Case, &[("guard", R::Condition), ("consequence", R::Body), ("*", R::Pattern)]),
    node("class_pattern", K::Pattern, &[("first", R::Type)]),
    node("keyword_pattern", K::Pair, KEY_VALUE),
    node("union_pattern dict_pattern", K::Pattern, &[("key", R::Key)]),
    node("while_statement", K::Loop, &[("condition", R::Condition), ("body", R::Body), ("alternative", R::Else)]),
    node("for_statement for_in_clause", K::ForEach, &[("left", R::Target), ("right", R::Value), ("body", R::Body), ("alternative", R::Else)]),
    node("list_comprehension set_comprehension dictionary_comprehension generator_expression", K::Comprehension, &[("body", R::Value), ("@if_clause", R::Condition)]),
    node("try_statement", K::Try, &[("body", R::Body), ("@except_clause", R::Catch), ("@else_clause", R::Else), ("@finally_clause", R::Finally)]),
    node("except_clause", K::Catch, &[("value", R::Type), ("alias", R::Target), ("@block", R::Body)]),
    node("with_statement", K::With, &[("body", R::Body), ("*", R::Init)]),
    node("as_pattern", K::Declare, &[("first", R::Value), ("last", R::Target)]),
    node("return_statement", K::Return, VALUE),
    node("raise_statement", K::Throw, &[("first", R::Value)]),
    leaf("break_statement", K::Break),
    leaf("continue_statement", K::Continue),
    node("await", K::Await, VALUE),
    node("yield", K::Yield, VALUE),
    node("assert_statement", K::Assert, &[("first", R::Condition), ("first", R::Value)]),
    node("call", K::Call, CALL),
    node("keyword_argument pair", K::Pair, KEY_VALUE),
    node("attribute member_type", K::Member, &[("first", R::Object), ("last", R::Name)]),
    node("subscript", K::Index, &[("value", R::Object), ("*", R::Key)]),
    node("slice", K::Range, &[]),
    node("binary_operator boolean_operator comparison_operator", K::Binary, OPERANDS),
    node("not_operator unary_operator", K::Unary, VALUE),
    node("list_splat list_splat_pattern splat_pattern", K::Spread, VALUE),
    node("dictionary_splat dictionary_splat_pattern", K::Spread, VALUE).with(Flag::Keyword),
    node("string concatenated_string", K::String, &[]),
    splice("interpolation format_expression", &[]),
    node("list set tuple expression_list pattern_list list_pattern tuple_pattern", K::List, &[]),
    node("dictionary", K::Map, &[]),
    leaf("identifier", K::Name),
    leaf("string_content", K::Text),
    leaf("integer float", K::Number),
    leaf("true false", K::Boolean),
    leaf("none", K::Null),
    leaf("relative_import", K::Word),
    parentheses("parenthesized_expression"),
    group("expression_statement"),
    splice("argument_list parameters lambda_parameters else_clause finally_clause if_clause with_clause \
            with_item as_pattern_target case_pattern type format_specifier", &[]),
    token("string_start string_end type_conversion keyword_separator positional_separator"),
    skip("line_continuation"),
];

fn refine(draft: &mut Draft, source: &str) {
    match draft.grammar {
        "decorated_definition" => decorate(draft),
        "parameters" | "lambda_parameters" => mark_keyword_only(draft),
        "keyword_argument" | "keyword_pattern" => draft.word(R::Key),
        "comparison_operator" if draft.part_count() > 2 => {
            (draft.kind, draft.op) = (K::Other, Op::None)
        }
        "assignment" if !draft.has_role(R::Value) => draft.kind = K::Declare,
        "assignment" => draft.op = Op::None,
        "format_specifier" if draft.part_count() == 0 => {
            (draft.kind, draft.fate) = (K::Text, Fate::Leaf);
            draft.children.clear();
        }
        "dotted_name" => dotted_name(draft),
        "import_statement" | "import_from_statement" | "future_import_statement" => import(draft),
        "slice" => {
            draft.role_after(":", R::Right);
            draft.rename_role(R::Part, R::Left);
        }
        "except_clause" => {
            if let Some(alias) = draft.child(R::Type).filter(|it| it.kind == K::Declare) {
                alias.rename_role(R::Value, R::Type);
                alias.fate = Fate::Splice;
            }
        }
        "match_statement" => {
            draft.parts().filter(|it| it.kind == K::Block).for_each(|it| it.fate = Fate::Splice)
        }
        "string" => {
            let prefix = draft.text(source).split(['"', '\'']).next().unwrap_or_default();
            for (letters, flag) in [(['r', 'R'], Flag::Raw), (['b', 'B'], Flag::Bytes)] {
                if prefix.contains(letters) {
                    draft.flags.set(flag);
                }
            }
        }
        _ => {}
    }
}

fn decorate(draft: &mut Draft) {
    let decorators: Vec<_> = draft.children.extract_if(.., |it| it.role == R::Decorator).collect();
    let start = draft.span.start;
    if let Some(definition) = draft.parts().next_back() {
        definition.span.start = start;
        definition.children.splice(0..0, decorators);
    }
}

fn mark_keyword_only(parameters: &mut Draft) {
    let mut after_star = false;
    for parameter in &mut parameters.children {
        let is_rest = |it: &Draft| it.kind == K::Spread && it.role != R::Default;
        let is_star = parameter.grammar == "keyword_separator"
            || is_rest(parameter)
            || parameter.children.first().is_some_and(is_rest);
        if after_star && !parameter.is_token() {
            if parameter.kind != K::Parameter {
                parameter.wrap(K::Parameter, R::Target);
            }
            parameter.flags.set(Flag::Keyword);
        }
        after_star |= is_star;
    }
}

/// A name when it has one part, and otherwise a member of its first.
fn dotted_name(draft: &mut Draft) {
    draft.drop_tokens();
    let last = draft.children.pop();
    draft.children.truncate(1);
    draft.rename_role(R::Part, R::Object);
    draft.kind = if draft.children.is_empty() { K::Name } else { K::Member };
    draft.children.extend(last.filter(|_| draft.kind == K::Member).map(|it| it.with_role(R::Name)));
}

/// `import a.b` binds `a`; what is named on the module's side is no variable here.
fn import(draft: &mut Draft) {
    for part in draft.parts() {
        if part.role != R::Target && part.grammar != "wildcard_import" {
            *part = Draft::leaf(K::Word, part.role, part.span.clone());
        } else if let Some(package) = part.take(R::Object) {
            *part = package.with_role(R::Target);
        }
    }
}

const BUILTINS: &str = "\
    abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod \
    compile complex copyright credits delattr dict dir divmod enumerate eval exec exit filter float \
    format frozenset getattr globals hasattr hash help hex id input int isinstance issubclass iter \
    len license list locals map max memoryview min next object oct open ord pow print property quit \
    range repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip \
    Ellipsis NotImplemented ArithmeticError AssertionError AttributeError BaseException \
    BaseExceptionGroup BlockingIOError BrokenPipeError BufferError BytesWarning ChildProcessError \
    ConnectionAbortedError ConnectionError ConnectionRefusedError ConnectionResetError \
    DeprecationWarning EOFError EncodingWarning EnvironmentError Exception ExceptionGroup \
    FileExistsError FileNotFoundError FloatingPointError FutureWarning GeneratorExit IOError \
    ImportError ImportWarning IndentationError IndexError InterruptedError IsADirectoryError KeyError \
    KeyboardInterrupt LookupError MemoryError ModuleNotFoundError NameError NotADirectoryError \
    NotImplementedError OSError OverflowError PendingDeprecationWarning PermissionError \
    ProcessLookupError PythonFinalizationError RecursionError ReferenceError ResourceWarning \
    RuntimeError RuntimeWarning StopAsyncIteration StopIteration SyntaxError SyntaxWarning \
    SystemError SystemExit TabError TimeoutError TypeError UnboundLocalError UnicodeDecodeError \
    UnicodeEncodeError UnicodeError UnicodeTranslateError UnicodeWarning UserWarning ValueError \
    Warning WindowsError ZeroDivisionError \
    apply basestring buffer cmp execfile file intern long raw_input reduce reload unichr unicode \
    xrange StandardError reveal_type get_ipython display _ ngettext pgettext npgettext";
