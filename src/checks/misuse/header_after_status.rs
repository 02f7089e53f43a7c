use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "header-after-status",
    summary: "A response's header is set after the headers have gone out",
    reason: "In Go, `WriteHeader` sends the headers, and later changes to them are dropped without an \
        error. Not reported in a file that uses trailers.",
    languages: &[Language::Go],
    bad: &[Example::new(
        "reply.go",
        "package api\n\nfunc reply(w http.ResponseWriter) {\n\tw.WriteHeader(http.StatusCreated)\n\tw.Header().Set(\"Content-Type\", \"application/json\")\n}\n",
    )],
    good: &[
        Example::new(
            "reply.go",
            "package api\n\nfunc reply(w http.ResponseWriter) {\n\tw.Header().Set(\"Content-Type\", \"application/json\")\n\tw.WriteHeader(http.StatusCreated)\n}\n",
        ),
        Example::new(
            "a.go",
            "package a\nfunc f(w W) {\n\tw.Header().Set(\"Trailer\", \"Sum\")\n\tw.WriteHeader(200)\n\tw.Header().Set(\"Sum\", g())\n}",
        ),
        Example::new(
            "a.go",
            "package a\nfunc f(w W) {\n\tw.WriteHeader(http.StatusEarlyHints)\n\tw.Header().Set(\"A\", \"b\")\n}",
        ),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

/// Answers that are followed by another.
const INTERIM: &str = "StatusContinue StatusProcessing StatusEarlyHints";
const MOST_STATEMENTS: usize = 32;

fn check<'t>(code: &Analysis<'t>, status: Node<'t>) -> Option<Report<'t>> {
    let response = status.receiver().filter(|_| status.is_named("WriteHeader"))?;
    let is_final = |it: &Node| !it.is_named(INTERIM) && it.integer().is_none_or(|it| it >= 200);
    status.argument(0).filter(is_final)?;
    let sets_header = |call: &Node| {
        let headers = call.receiver().filter(|it| it.is(Kind::Call) && it.is_named("Header"));
        call.is_named("Set Add")
            && headers.and_then(Node::receiver).is_some_and(|it| it.same_as(response))
    };
    let later = status.later_siblings().take(MOST_STATEMENTS);
    let late = later.filter(|it| it.is(Kind::Call)).find(sets_header)?;
    let has_trailers = code.tree.text().as_str().contains("Trailer");
    (!has_trailers).then(|| Report::at(late).or_at(status).line("line", status))
}
