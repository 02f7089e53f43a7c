//! What holds in every language once a node is lowered, so that no rule has to ask.

use super::draft::Draft;
use super::table::Fate;
use super::vocabulary::{Flag, Kind, Op, Role};
use super::{MAX_DEPTH, Unparsed};

pub(super) fn normalize(draft: &mut Draft) -> Result<(), Unparsed> {
    if draft.fate == Fate::Group {
        draft.fate = if draft.children.len() == 1 { Fate::Splice } else { Fate::Node };
    }
    match draft.kind {
        Kind::Function => function(draft),
        Kind::If => {
            chain_alternatives(draft)?;
            blocks(draft);
        }
        Kind::ForEach => {
            one_each(draft);
            blocks(draft);
        }
        Kind::Loop | Kind::Case | Kind::Try | Kind::Catch | Kind::With | Kind::Class => {
            blocks(draft)
        }
        Kind::Declare | Kind::Assign | Kind::Return => one_each(draft),
        Kind::Member => draft.word(Role::Name),
        Kind::Goto | Kind::Break | Kind::Continue => draft.word(Role::Name),
        Kind::String | Kind::Regex => draft.join_texts(),
        Kind::Unary if matches!(draft.op, Op::Add | Op::Subtract) => {
            draft.kind = Kind::Assign;
            draft.rename_role(Role::Value, Role::Target);
        }
        _ => {}
    }
    // Every node of a file is a draft at once, so spare room adds up.
    draft.children.shrink_to_fit();
    draft.measure();
    if draft.height > MAX_DEPTH { Err(Unparsed::TooDeep) } else { Ok(()) }
}

/// Every parameter is a `Parameter`, and a body that is an expression returns it from a block.
fn function(draft: &mut Draft) {
    for parameter in draft.all(Role::Parameter) {
        if parameter.kind != Kind::Parameter {
            parameter.wrap(Kind::Parameter, Role::Target);
        }
        if let Some(rest) = parameter.child(Role::Target).filter(|it| it.kind == Kind::Spread) {
            let flags = rest.flags;
            if let Some(name) = rest.children.pop() {
                *rest = name.with_role(Role::Target);
            }
            parameter.flags.add(flags);
            parameter.flags.set(Flag::Variadic);
        }
    }
    if let Some(body) = draft.child(Role::Body).filter(|body| body.kind != Kind::Block) {
        body.wrap(Kind::Return, Role::Value);
        body.wrap(Kind::Block, Role::Part);
    }
}

/// Each branch and body is one block. Only `else if` stays as it is.
fn blocks(draft: &mut Draft) {
    let is_if = draft.kind == Kind::If;
    for role in [Role::Then, Role::Else, Role::Body, Role::Finally] {
        let kinds: Vec<_> = draft.all(role).take(2).map(|child| child.kind).collect();
        let is_chain = is_if && role == Role::Else && kinds == [Kind::If];
        if kinds != [Kind::Block] && !is_chain {
            draft.gather_role(Kind::Block, role);
        }
    }
}

/// Several targets or values are one list.
fn one_each(draft: &mut Draft) {
    for role in [Role::Target, Role::Value] {
        if draft.all(role).nth(1).is_some() {
            draft.gather_role(Kind::List, role);
        }
    }
}

/// Where a grammar lists `elif` branches side by side, nests each in the one before.
fn chain_alternatives(draft: &mut Draft) -> Result<(), Unparsed> {
    let is_elif = |child: &Draft| matches!(child.grammar, "elif_clause" | "else_if_clause");
    while let [.., before, last] = &draft.children[..]
        && is_elif(before)
        && last.role == Role::Else
    {
        if last.height > MAX_DEPTH {
            return Err(Unparsed::TooDeep);
        }
        let last = draft.children.pop();
        if let (Some(last), Some(before)) = (last, draft.children.last_mut()) {
            before.span.end = last.span.end;
            before.children.push(last);
            blocks(before);
            before.measure();
        }
    }
    Ok(())
}
