use super::prelude::*;

pub(super) static SPEC: Spec = Spec {
    language: Language::Ruby,
    name: "Ruby",
    files: ".rb .rake .gemspec .ru Gemfile Rakefile #!ruby",
    grammar: || tree_sitter_ruby::LANGUAGE.into(),
    rows: &[ROWS],
    prepare: as_written,
    refine,
    traits: Traits {
        assignment: Assignment::DeclaresIfNew,
        functions_are_closed: true,
        blocks_have_values: true,
        builtins: "puts print require raise ENV ARGV File String Array Hash Integer Time",
        terminators: "exit abort halt throw",
        ..Traits::PLAIN
    },
    table: OnceLock::new(),
};

const FUNCTION: Roles =
    &[("object", R::Object), ("name", R::Name), ("parameters", R::Parameter), ("body", R::Body)];
const PARAMETER: Roles = &[("name", R::Target), ("value", R::Default)];

#[rustfmt::skip]
const ROWS: &[Row] = &[
    node("body_statement block_body then else do ensure", K::Block, &[]),
    node("method singleton_method block do_block lambda", K::Function, FUNCTION),
    node("class module singleton_class", K::Class, &[("name", R::Name), ("superclass", R::Base), ("body", R::Body)]),
    node("optional_parameter", K::Parameter, PARAMETER),
    node("keyword_parameter block_parameter", K::Parameter, PARAMETER).with(Flag::Keyword),
    node("splat_parameter hash_splat_parameter forward_parameter", K::Parameter, PARAMETER).with(Flag::Variadic),
    node("assignment operator_assignment", K::Assign, ASSIGNMENT),
    node("if elsif unless", K::If, BRANCHES),
    node("if_modifier unless_modifier", K::If, &[("body", R::Then), ("condition", R::Condition)]),
    node("conditional", K::Ternary, BRANCHES),
    node("case case_match", K::Switch, &[("value", R::Value), ("*", R::Case)]),
    node("when", K::Case, &[("pattern", R::Pattern), ("body", R::Body)]),
    node("in_clause", K::Case, &[("pattern", R::Target), ("guard", R::Condition), ("body", R::Body)]),
    node("array_pattern hash_pattern find_pattern keyword_pattern as_pattern alternative_pattern", K::Pattern, &[("class", R::Type)]),
    node("while until while_modifier until_modifier", K::Loop, LOOP),
    node("for", K::ForEach, &[("pattern", R::Target), ("value", R::Value), ("body", R::Body)]),
    node("begin", K::Try, &[]),
    node("rescue", K::Catch, &[("exceptions", R::Type), ("variable", R::Target), ("body", R::Body)]),
    node("rescue_modifier", K::Try, &[("body", R::Body), ("handler", R::Catch)]),
    node("return", K::Return, VALUE),
    node("break", K::Break, VALUE),
    node("next redo retry", K::Continue, VALUE),
    node("yield", K::Yield, VALUE),
    node("call", K::Call, &[("receiver", R::Object), ("method", R::Name), ("*", R::Argument)]),
    node("scope_resolution", K::Member, &[("scope", R::Object), ("name", R::Name)]),
    node("element_reference", K::Index, &[("object", R::Object), ("*", R::Key)]),
    node("binary", K::Binary, OPERANDS),
    node("unary", K::Unary, VALUE),
    node("range", K::Range, &[("begin", R::Left), ("end", R::Right)]),
    node("splat_argument hash_splat_argument rest_assignment forward_argument", K::Spread, VALUE),
    node("string chained_string bare_string bare_symbol delimited_symbol", K::String, &[]),
    leaf("heredoc_beginning", K::String).with(Flag::Heredoc),
    detached("heredoc_body"),
    node("regex", K::Regex, &[]),
    node("array string_array symbol_array left_assignment_list right_assignment_list \
          destructured_left_assignment destructured_parameter", K::List, &[]),
    node("hash", K::Map, &[]),
    node("pair", K::Pair, &[("key", R::Key), ("value", R::Value)]),
    leaf("identifier constant", K::Name),
    leaf("instance_variable class_variable global_variable", K::Name).with(Flag::Shared),
    leaf("hash_key_symbol simple_symbol setter operator super", K::Word),
    leaf("self", K::This),
    leaf("string_content escape_sequence heredoc_content", K::Text),
    leaf("integer float", K::Number),
    leaf("true false", K::Boolean),
    leaf("nil", K::Null),
    parentheses("parenthesized_statements"),
    splice("argument_list method_parameters block_parameters lambda_parameters interpolation exceptions \
            exception_variable superclass pattern in if_guard", &[]),
    token("heredoc_end"),
    skip("empty_statement uninterpreted"),
];

fn refine(draft: &mut Draft, source: &str) {
    match draft.grammar {
        "method" | "singleton_method" => draft.word(R::Name),
        "unless" | "unless_modifier" | "until" | "until_modifier" => {
            draft.all(R::Condition).for_each(Draft::negate)
        }
        "call" => call(draft, source),
        "unary" if draft.has_token("defined?") => draft.op = Op::TypeOf,
        "range" if draft.has_token("..") => draft.flags.set(Flag::Inclusive),
        "string" if draft.text(source).starts_with('\'') => draft.flags.set(Flag::Raw),
        "assignment" | "operator_assignment" => {
            // `a.b = 1` sets a member; it does not call `a.b`.
            if let Some(setter) = draft.child(R::Target).filter(|it| it.kind == K::Call)
                && let Some(member) = setter.take(R::Callee)
            {
                *setter = member.with_role(R::Target);
            }
        }
        "case" | "case_match" => draft
            .all(R::Case)
            .filter(|it| it.kind == K::Block)
            .for_each(|it| it.wrap(K::Case, R::Body)),
        // `-> (a) { }` holds a block that has no parameters of its own.
        "lambda" => draft.all(R::Body).for_each(|block| block.fate = Fate::Splice),
        "begin" => handlers(draft),
        "body_statement" if draft.has_part(|it| matches!(it.grammar, "rescue" | "ensure")) => {
            handlers(draft);
            draft.gather(K::Try, R::Part, |_| true);
        }
        "rescue_modifier" => {
            for handler in draft.all(R::Catch) {
                handler.wrap(K::Block, R::Part);
                handler.wrap(K::Catch, R::Body);
            }
        }
        _ => {}
    }
}

fn call(draft: &mut Draft, source: &str) {
    draft.gather_callee();
    if draft.child(R::Callee).is_some_and(|it| matches!(it.text(source), "raise" | "fail")) {
        draft.kind = K::Throw;
        draft.take(R::Callee);
        draft.rename_role(R::Argument, R::Value);
    }
}

fn handlers(draft: &mut Draft) {
    for part in draft.parts() {
        part.role = match part.grammar {
            "rescue" => R::Catch,
            "else" => R::Else,
            "ensure" => R::Finally,
            _ => R::Body,
        };
    }
    draft.gather_role(K::Block, R::Body);
}
