use crate::checks::prelude::*;
use crate::checks::security::calls;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "debugger-statement",
    summary: "A breakpoint is left in the code",
    reason: "It halts the program, or hangs a test run, until someone attends to it. Not reported \
        under a condition, or in a function, that is named for debugging.",
    in_tests: true,
    aliases: "no-debugger noDebugger T100 forgotten-debug-statement Debugger",
    bad: &[
        Example::new("cart.py", "def total(cart):\n    breakpoint()\n    return sum(cart)\n"),
        Example::new("a.py", "import pdb; pdb.set_trace()\n"),
        Example::new("a.py", "from ipdb import set_trace\nset_trace()\n"),
        Example::new("a.ts", "function f() { debugger; }"),
        Example::new("a.rb", "def f\n  binding.pry\nend\n"),
        Example::new("a.rb", "def f\n  byebug\n  1\nend\n"),
        Example::new("A.cs", "class A { void F() { Debugger.Break(); } }"),
        Example::new("a.php", "<?php xdebug_break();"),
        Example::new("a.go", "package a\nfunc f() { runtime.Breakpoint() }"),
    ],
    good: &[
        Example::new("cart.py", "def total(cart):\n    return sum(cart)\n"),
        Example::new("a.py", "if options.debug:\n    pdb.set_trace()\nlayout.breakpoint()\n"),
        Example::new("a.py", "def breakpoint(): pass\nbreakpoint()\n"),
        Example::new("A.cs", "class A { void F() { if (Debugger.IsAttached) Debugger.Break(); } }"),
    ],
    check: Check::Node(&[Kind::Call, Kind::Name, Kind::Other], check),
    ..Rule::DEFAULT
};

const DEBUGGING: &str = "debug debugger debugging pdb breakpoint trace console";

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Report<'t>> {
    let breakpoints = match node.language() {
        Language::Python => {
            "breakpoint builtins.breakpoint pdb.set_trace ipdb.set_trace pudb.set_trace pytest.set_trace \
            rdb.set_trace debugpy.breakpoint debugpy.wait_for_client sys.breakpointhook"
        }
        Language::Ruby => "binding.pry binding.irb binding.break binding.remote_pry",
        Language::CSharp => "Debugger.Break",
        Language::Php => "xdebug_break",
        Language::Go => "runtime.Breakpoint",
        _ => "",
    };
    let is_bare_word = || {
        node.language() == Language::Ruby && node.is_named("byebug debugger") && node.is_discarded()
    };
    let halts = match node.kind() {
        Kind::Name => is_bare_word() && code.binding(node).is_none(),
        _ => node.grammar() == "debugger_statement" || calls(code, node, breakpoints),
    };
    let is_meant = || {
        let names = node.ancestors().filter_map(Node::defined_name);
        let tests = code.guards(node).into_iter().map(|guard| guard.test.text());
        names.chain(tests).any(|text| has_word(text, DEBUGGING))
    };
    (halts && !is_meant()).then(|| Report::at(node).quote("statement", node))
}
