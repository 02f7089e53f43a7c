use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "stale-exit-status",
    summary: "`$?` is read after another command has replaced it",
    reason: "It then holds the status of the test, the `!` or the `echo` just before, and so hides the \
        failure that it was meant to show or pass on.",
    languages: &[Language::Shell],
    aliases: "SC2319 SC2320",
    bad: &[
        Example::new("build.sh", "make\nif [ $? -ne 0 ]; then\n  exit $?\nfi\n"),
        Example::new("a.sh", "if ! make; then\n  rc=$?\nfi\n"),
        Example::new("a.sh", "make || {\n  echo failed\n  exit $?\n}\n"),
    ],
    good: &[
        Example::new(
            "build.sh",
            "make\nstatus=$?\nif [ $status -ne 0 ]; then\n  exit $status\nfi\n",
        ),
        Example::new(
            "a.sh",
            "if make; then\n  a\nelse\n  rc=$?\nfi\necho a > b\nrc=$?\nif [ -f a ]; then\n  b || exit $?\nfi\n",
        ),
    ],
    check: Check::Node(&[Kind::Expansion], check),
    ..Rule::DEFAULT
};

fn check<'t>(_: &Analysis<'t>, status: Node<'t>) -> Option<Report<'t>> {
    let statement = Some(status).filter(|it| it.text() == "$?")?.statement();
    let runs_a_command_first =
        |it: Node| it.grammar() == "list" || it.grammar() == "command_substitution";
    if statement.descendants().take_while(|it| *it != status).any(runs_a_command_first) {
        return None;
    }
    let is_simple = matches!(
        statement.kind(),
        Kind::Call | Kind::Assign | Kind::Declare | Kind::Throw | Kind::Return | Kind::Other
    );
    let cause = match statement.previous_sibling() {
        Some(before) => Some(before).filter(|it| {
            it.is(Kind::Call)
                && it.is_named("echo")
                && it.parent().and_then(Node::parent).is_some_and(is_failure_branch)
        }),
        None => statement
            .parent()?
            .parent_as(Kind::If, Role::Then)?
            .condition()
            .filter(|it| it.grammar() == "negated_command" || it.text().contains("$?")),
    };
    cause.filter(|_| is_simple).map(|it| Report::at(status).or_at(it).quote("cause", it))
}

fn is_failure_branch(owner: Node) -> bool {
    owner.op() == Op::Or
        || owner
            .condition()
            .is_some_and(|it| it.grammar() == "negated_command" || it.text().contains("$?"))
}
