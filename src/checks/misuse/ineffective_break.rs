use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "ineffective-break",
    summary: "A `break` leaves only its `select` or `switch`, where the loop is meant",
    reason: "In Go a case ends by itself, so a `break` at its end changes nothing and the loop goes on. \
        Reported in a `select`, and in a `switch` when the loop has no other way out.",
    languages: &[Language::Go],
    aliases: "SA4011",
    bad: &[
        Example::new(
            "worker.go",
            "package worker\n\nfunc run() {\n\tfor {\n\t\tselect {\n\t\tcase job := <-jobs:\n\t\t\thandle(job)\n\t\tcase <-done:\n\t\t\tbreak\n\t\t}\n\t}\n}\n",
        ),
        Example::new(
            "a.go",
            "package a\nfunc f() {\nfor {\nselect {\ncase _, ok := <-c:\nif !ok { break }\ncase <-d:\nreturn\n}\n}\n}",
        ),
    ],
    good: &[
        Example::new(
            "worker.go",
            "package worker\n\nfunc run() {\n\tfor {\n\t\tselect {\n\t\tcase job := <-jobs:\n\t\t\thandle(job)\n\t\tcase <-done:\n\t\t\treturn\n\t\t}\n\t}\n}\n",
        ),
        Example::new(
            "a.go",
            "package a\nfunc f() {\nfor {\nselect {\ncase <-c:\nif g() { break }\nh()\ncase <-d:\nbreak\ncase <-e:\nreturn\n}\n}\n}",
        ),
    ],
    check: Check::Node(&[Kind::Break], check),
    ..Rule::DEFAULT
};

/// A larger loop is not searched for other ways out.
const LARGEST_LOOP: usize = 2000;

fn check<'t>(code: &Analysis<'t>, jump: Node<'t>) -> Option<Report<'t>> {
    let block = jump.parent().filter(|_| jump.is_leaf() && jump.next_sibling().is_none())?;
    let branch = block.parent_as(Kind::If, Role::Then).filter(|it| it.next_sibling().is_none());
    let case = branch.map_or(Some(block), Node::parent)?.parent_as(Kind::Case, Role::Body)?;
    let choice = case.parent()?;
    let repeat = choice.parent()?.parent_as(Kind::Loop, Role::Body)?;
    let leaves = |it: Node<'t>| match it.kind() {
        Kind::Break => !it.is_leaf() || !choice.contains(it),
        Kind::Continue => false,
        _ => {
            it.is_statement()
                && code.always_exits(it)
                && !matches!(it.kind(), Kind::Block | Kind::If)
        }
    };
    let is_endless = repeat.condition().is_none()
        && repeat.indices().len() <= LARGEST_LOOP
        && !repeat.local_descendants().any(leaves);
    let does_nothing = branch.is_some_and(|it| it.child(Role::Else).is_none())
        && choice.grammar() == "select_statement";
    (is_endless || does_nothing).then(|| Report::at(jump).line("loop", repeat))
}
