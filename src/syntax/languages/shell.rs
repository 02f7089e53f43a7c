//! A command is a call, and a bare word is `Text`.

use super::prelude::*;

pub(super) static SPEC: Spec = Spec {
    language: Language::Shell,
    name: "shell",
    files: ".sh .bash .ksh .bats .bashrc .bash_profile .profile #!sh #!bash #!dash #!ash #!ksh #!bats",
    grammar: || tree_sitter_bash::LANGUAGE.into(),
    rows: &[ROWS],
    prepare: as_written,
    refine,
    traits: Traits {
        assignment: Assignment::DeclaresGlobally,
        builtins: "HOME PATH PWD OLDPWD USER UID EUID SHELL IFS RANDOM SECONDS LINENO PPID BASHPID \
                   OPTARG OPTIND REPLY TMPDIR BASH_SOURCE BASH_REMATCH PIPESTATUS",
        terminators: "die fatal",
        ..Traits::PLAIN
    },
    table: OnceLock::new(),
};

#[rustfmt::skip]
const ROWS: &[Row] = &[
    node("compound_statement do_group else_clause", K::Block, &[]),
    node("function_definition", K::Function, &[("name", R::Name), ("body", R::Body)]),
    node("variable_assignment", K::Assign, &[("name", R::Target), ("value", R::Value)]),
    node("if_statement elif_clause", K::If, &[("@elif_clause", R::Else), ("@else_clause", R::Else)]),
    node("ternary_expression", K::Ternary, BRANCHES),
    node("case_statement", K::Switch, &[("value", R::Value), ("*", R::Case)]),
    node("case_item", K::Case, &[("value", R::Pattern), ("*", R::Body)]),
    node("while_statement", K::Loop, LOOP),
    node("c_style_for_statement", K::Loop, &[("initializer", R::Init), ("condition", R::Condition), ("update", R::Update), ("body", R::Body)]),
    node("for_statement", K::ForEach, &[("variable", R::Target), ("value", R::Value), ("body", R::Body)]),
    node("command", K::Call, &[("name", R::Callee), ("argument", R::Argument), ("@variable_assignment", R::Init)]),
    node("redirected_statement", K::Other, &[("body", R::Value)]),
    node("subscript", K::Index, &[("name", R::Object), ("index", R::Key)]),
    node("list binary_expression", K::Binary, OPERANDS),
    node("negated_command unary_expression postfix_expression", K::Unary, VALUE),
    node("simple_expansion expansion", K::Expansion, &[("first", R::Value)]),
    node("string translated_string heredoc_body", K::String, &[]),
    leaf("raw_string ansi_c_string", K::String),
    node("concatenation", K::String, &[]).with(Flag::Unquoted),
    node("array", K::List, &[]),
    leaf("variable_name special_variable_name", K::Name),
    leaf("word string_content heredoc_content extglob_pattern regex", K::Text),
    node("number", K::Number, &[]),
    parentheses("parenthesized_expression"),
    splice("command_name declaration_command variable_assignments test_command", &[]),
    token("test_operator heredoc_start heredoc_end"),
];

fn refine(draft: &mut Draft, source: &str) {
    match draft.grammar {
        "command" => command(draft, source),
        "function_definition" => {
            draft.all(R::Name).for_each(|name| name.kind = K::Word);
            draft
                .all(R::Body)
                .filter(|it| it.kind != K::Block)
                .for_each(|it| it.wrap(K::Block, R::Part));
        }
        "declaration_command" => declaration(draft),
        "if_statement" | "elif_clause" => {
            draft.role_after("then", R::Then);
            draft.rename_role(R::Part, R::Condition);
            last_command_decides(draft);
        }
        "while_statement" => {
            last_command_decides(draft);
            if draft.has_token("until") {
                draft.all(R::Condition).for_each(Draft::negate);
            }
        }
        "subshell" | "command_substitution" | "process_substitution" => {
            draft.gather_role(K::Block, R::Part)
        }
        "compound_statement" if draft.has_token("((") => draft.kind = K::Other,
        "expansion" if draft.children.iter().any(|it| it.field == "operator") => {
            draft.op = Op::Other
        }
        "raw_string" => {
            draft.flags.set(Flag::Raw);
            draft.unquote(1);
        }
        "ansi_c_string" => draft.unquote(2),
        "string" | "heredoc_body" => fill_gaps(draft),
        _ => {}
    }
}

fn command(draft: &mut Draft, source: &str) {
    // `A=1 run` sets `A` for that command alone.
    for setting in draft.all(R::Init) {
        setting.kind = K::Pair;
        setting.rename_role(R::Target, R::Key);
        setting.word(R::Key);
    }
    let Some(name) = draft.child(R::Callee).filter(|name| name.kind == K::Text) else { return };
    name.kind = K::Word;
    let (kind, role) = match name.text(source) {
        "return" => (K::Return, R::Value),
        "exit" => (K::Throw, R::Value),
        "break" => (K::Break, R::Name),
        "continue" => (K::Continue, R::Name),
        _ => return,
    };
    draft.kind = kind;
    draft.take(R::Callee);
    draft.rename_role(R::Argument, role);
}

/// `local` and `declare` make variables of the function; `export` and `readonly` only assign.
fn declaration(draft: &mut Draft) {
    let declares = !draft.has_token("export") && !draft.has_token("readonly");
    let start = draft.span.start;
    draft.children.retain(|child| child.kind != K::Text);
    draft.parts().take(1).filter(|it| it.kind == K::Assign).for_each(|it| it.span.start = start);
    for part in draft.parts().filter(|_| declares) {
        match part.kind {
            K::Assign => part.kind = K::Declare,
            K::Name => part.wrap(K::Declare, R::Target),
            _ => {}
        }
    }
}

fn last_command_decides(draft: &mut Draft) {
    let count = draft.all(R::Condition).count();
    draft.all(R::Condition).take(count.saturating_sub(1)).for_each(|it| it.role = R::Init);
}

/// The grammar gives no node to blanks, line ends and a lone `$` between a string's parts.
fn fill_gaps(string: &mut Draft) {
    let quotes = u32::from(string.grammar == "string");
    let (mut done, end) = (string.span.start + quotes, string.span.end.saturating_sub(quotes));
    for part in std::mem::take(&mut string.children) {
        if !part.is_token() && part.kind != K::Text {
            string.children.push(Draft::leaf(K::Text, R::Part, done..part.span.start));
            done = part.span.end;
            string.children.push(part);
        }
    }
    string.children.push(Draft::leaf(K::Text, R::Part, done..end));
    string.children.retain(|part| !part.span.is_empty());
}
