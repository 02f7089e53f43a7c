use super::flow::report_remote;
use super::library::{JVM, SCRIPT, Sink, calls, sunk};
use crate::analysis::Piece;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "html-injection",
    severity: Severity::Error,
    summary: "Text from a request goes into HTML without being escaped",
    reason: "A link with `<script>` in it then runs that script for whoever opens it (cross-site \
        scripting). Reported where the text is joined to markup, marked as safe, or written to the \
        page as it is. Not reported when it went through any other call, or was tested first.",
    languages: &[
        Language::Python,
        Language::JavaScript,
        Language::TypeScript,
        Language::Go,
        Language::Rust,
        Language::Php,
        Language::Ruby,
        Language::Java,
        Language::Kotlin,
        Language::CSharp,
    ],
    is_security: true,
    aliases: "S308 S704 B308 B703 B704 G203 no-danger OutputSafety",
    bad: &[
        Example::new(
            "search.js",
            "app.get(\"/\", (req, res) => {\n  res.send(`<h1>Results for ${req.query.q}</h1>`);\n});\n",
        ),
        Example::new(
            "a.js",
            "const q = new URLSearchParams(location.search).get('q');\nbox.innerHTML = q;",
        ),
        Example::new(
            "a.tsx",
            "const A = () => <p dangerouslySetInnerHTML={{ __html: location.hash }} />;",
        ),
        Example::new(
            "a.py",
            "@app.route('/')\ndef f():\n    return '<p>Hi {}</p>'.format(request.args.get('n'))\n",
        ),
        Example::new("a.py", "def f(request):\n    return mark_safe(request.GET['n'])\n"),
        Example::new(
            "a.go",
            "package a\nfunc f(w W, r *R) { fmt.Fprintf(w, \"<p>%s</p>\", r.FormValue(\"n\")) }",
        ),
        Example::new("a.php", "<?php echo 'Hi ' . $_GET['n'];")
            .fixed("<?php echo 'Hi ' . htmlspecialchars($_GET['n']);"),
        Example::new("a.rb", "def f\n  params[:n].html_safe\nend\n"),
        Example::new(
            "A.java",
            "class A { void f(R request) { out.println(\"<b>\" + request.getParameter(\"n\")); } }",
        ),
        Example::new("A.cs", "class A { void F() { Html.Raw(Request.Query[\"n\"]); } }"),
        Example::new(
            "a.rs",
            "async fn f(Query(q): Query<Wanted>) -> Html<String> { Html(format!(\"<p>{}</p>\", q.name)) }",
        ),
    ],
    good: &[
        Example::new(
            "search.js",
            "app.get(\"/\", (req, res) => {\n  res.send(`<h1>Results for ${escapeHtml(req.query.q)}</h1>`);\n});\n",
        ),
        Example::new(
            "a.js",
            "function f(req, res) { res.send(req.body); log('<p>' + req.query.a); res.send(html`<p>${req.query.a}</p>`); }",
        ),
        Example::new(
            "a.py",
            "def f(request):\n    return format_html('<p>{}</p>', request.GET['n'])\n",
        ),
        Example::new("a.py", "def f(request):\n    return f'<Query {request.args}>'\n"),
        Example::new("a.php", "<?php echo (int) $_GET['n'], htmlspecialchars($_GET['m']);"),
    ],
    check: Check::Node(&[Kind::Call, Kind::Assign, Kind::Pair, Kind::Return], check),
    ..Rule::DEFAULT
};

/// Whatever goes in here is markup.
#[rustfmt::skip]
const MARKUP: &[Sink] = &[
    Sink(&[Language::Python], "Markup markupsafe.Markup flask.Markup mark_safe safestring.mark_safe HTMLResponse responses.HTMLResponse", 0..1),
    Sink(SCRIPT, "document.write document.writeln .html .bypassSecurityTrustHtml", 0..1),
    Sink(SCRIPT, ".insertAdjacentHTML", 1..2),
    Sink(&[Language::Go], "template.HTML", 0..1),
    Sink(&[Language::Php], "echo print", 0..8),
    Sink(&[Language::Ruby], "raw", 0..1),
    Sink(&[Language::CSharp], "Html.Raw HtmlString Response.Write", 0..1),
];

/// These send a response, which is markup if it has a tag.
#[rustfmt::skip]
const RESPONSES: &[Sink] = &[
    Sink(&[Language::Python], "HttpResponse http.HttpResponse Response flask.Response make_response flask.make_response self.write", 0..1),
    Sink(SCRIPT, ".send res.write res.end response.write response.end", 0..1),
    Sink(&[Language::Go], "w.Write io.WriteString fmt.Fprint fmt.Fprintln", 0..4),
    Sink(&[Language::Rust], "Html .body", 0..1),
    Sink(JVM, ".println .print .write .respondText ResponseEntity.ok", 0..1),
    Sink(&[Language::CSharp], "Content Response.WriteAsync", 0..1),
];

const TAGS: &str = "html head body title h1 h2 h3 h4 p a b i u em strong div span ul ol li table tr td th form input \
    img br pre code script label option textarea button small";

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Report<'t>> {
    let if_tagged = |values: Vec<Node<'t>>| {
        values.into_iter().filter(|it| has_tag(code, *it)).collect::<Vec<_>>()
    };
    let markup = match node.kind() {
        Kind::Assign if node.target()?.is_named("innerHTML outerHTML srcdoc") => {
            vec![node.value()?]
        }
        Kind::Pair if node.is_named("__html") => vec![node.value()?],
        Kind::Return if is_view(node) => if_tagged(vec![node.value()?]),
        Kind::Call if node.is_named("html_safe") => vec![node.receiver()?],
        Kind::Call if calls(code, node, "fmt.Fprintf") => if_tagged(vec![node]),
        Kind::Call => [sunk(code, node, MARKUP), if_tagged(sunk(code, node, RESPONSES))].concat(),
        _ => return None,
    };
    Some(report_remote(code, node, markup.iter().copied())?.fix_if(php_escape(code, &markup)))
}

/// A function whose result the framework sends as a page.
fn is_view(result: Node) -> bool {
    result.enclosing(Kind::Function).is_some_and(|it| {
        it.all(Role::Decorator).any(|it| super::decorator_name(it) == Some("route"))
    })
}

fn has_tag<'t>(code: &Analysis<'t>, value: Node<'t>) -> bool {
    let is_tag = |after: &str| {
        after
            .trim_start_matches('/')
            .split([' ', '>', '/'])
            .next()
            .is_some_and(|it| is_listed(it, TAGS))
    };
    let is_markup =
        |piece: &Piece| matches!(piece, Piece::Text(text) if text.split('<').skip(1).any(is_tag));
    code.pieces_through_variables(value).iter().any(is_markup)
}

/// For one `$_GET[...]` that is joined to plain text, where escaping for HTML is the whole fix.
fn php_escape<'t>(
    code: &Analysis<'t>,
    markup: &[Node<'t>],
) -> Option<(std::ops::Range<usize>, String)> {
    let (mut values, mut is_in_script) = (Vec::new(), false);
    for piece in markup.iter().flat_map(|it| code.pieces(*it)) {
        match piece {
            Piece::Text(text) => is_in_script |= text.contains('=') || text.contains("<script"),
            Piece::Value(value) | Piece::Number(value) => values.push(value),
        }
    }
    let [value] = values[..] else { return None };
    let is_plain = value.language() == Language::Php
        && value.is(Kind::Index)
        && !value.parent()?.is(Kind::String);
    (is_plain && !is_in_script)
        .then(|| (value.span(), format!("htmlspecialchars({})", value.text())))
}
