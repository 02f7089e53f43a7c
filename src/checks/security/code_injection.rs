use super::flow::report_remote;
use super::library::{JVM, SCRIPT, Sink, sunk};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "code-injection",
    severity: Severity::Error,
    summary: "Text from a request is run as code or as a template",
    reason: "Whoever sends the request can run any code in this process. Parse the text as data, or \
        pass it to a fixed template as a value. `eval` of other values is not reported: \
        interpreters and build tools do that on purpose.",
    languages: &[
        Language::Python,
        Language::JavaScript,
        Language::TypeScript,
        Language::Php,
        Language::Ruby,
        Language::Java,
        Language::Kotlin,
        Language::CSharp,
    ],
    is_security: true,
    aliases: "S102 S307 B102 B307 eval-used exec-used no-eval no-new-func detect-eval-with-expression Eval",
    bad: &[
        Example::new(
            "calc.py",
            "def calculate():\n    return str(eval(request.args[\"formula\"]))\n",
        ),
        Example::new(
            "a.py",
            "from flask import render_template_string\n@app.route('/hi/<name>')\ndef hi(name):\n    return render_template_string('Hi ' + name)\n",
        ),
        Example::new(
            "a.js",
            "app.post('/', (req, res) => new Function('return ' + req.body.f)());",
        ),
        Example::new("a.php", "<?php $page = $_GET['p']; include \"pages/$page.php\";"),
        Example::new("a.rb", "def run\n  eval(params[:code])\nend\n"),
        Example::new(
            "A.java",
            "class A { Object f(@RequestParam String e) { return parser.parseExpression(e).getValue(); } }",
        ),
        Example::new(
            "A.cs",
            "class A { void F([FromBody] string s) { CSharpScript.EvaluateAsync(s); } }",
        ),
    ],
    good: &[
        Example::new(
            "calc.py",
            "def calculate():\n    return str(ast.literal_eval(request.args[\"formula\"]))\n",
        ),
        Example::new(
            "a.py",
            "def f(source):\n    model.eval(request.args['a'])\n    render_template_string('{{ a }}', a=request.args['a'])\n    exec(source)\n",
        ),
        Example::new(
            "a.php",
            "<?php $p = $_GET['p']; if (in_array($p, PAGES)) { include \"$p.php\"; }",
        ),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

#[rustfmt::skip]
const SINKS: &[Sink] = &[
    Sink(&[Language::Python], "eval exec render_template_string flask.render_template_string jinja2.Template .from_string", 0..1),
    Sink(SCRIPT, "eval window.eval vm.runInThisContext vm.runInNewContext vm.runInContext vm.Script ejs.render pug.render", 0..1),
    Sink(SCRIPT, "Function", 0..8),
    Sink(&[Language::Php], "eval include include_once require require_once", 0..1),
    Sink(&[Language::Ruby], "eval instance_eval class_eval .instance_eval .class_eval .module_eval ERB.new", 0..1),
    Sink(JVM, "engine.eval scriptEngine.eval .parseExpression shell.evaluate", 0..1),
    Sink(&[Language::CSharp], "CSharpScript.EvaluateAsync CSharpScript.RunAsync", 0..1),
];

fn check<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<Report<'t>> {
    Some(report_remote(code, call, sunk(code, call, SINKS))?.code("call", call.name()?))
}
