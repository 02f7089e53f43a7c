use super::library::calls;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "insecure-temp-file",
    summary: "A temporary file's name is chosen before the file is made",
    reason: "Another user can create that path, or a link there, in between. `mkstemp` picks the name \
        and opens the file in one step.",
    languages: &[Language::Python, Language::C, Language::Cpp],
    is_security: true,
    aliases: "S306 B306",
    bad: &[
        Example::new("dump.py", "import tempfile\n\npath = tempfile.mktemp()\n"),
        Example::new("a.py", "from tempfile import mktemp\na = mktemp()\n"),
        Example::new("a.c", "void f(void) { fopen(tmpnam(0), \"w\"); }"),
    ],
    good: &[
        Example::new("dump.py", "import tempfile\n\nhandle, path = tempfile.mkstemp()\n"),
        Example::new("a.py", "a = factory.mktemp('b')\nc = tempfile.mktemp(dir=own)\n"),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<Report<'t>> {
    let functions =
        if call.language().is_c() { "tmpnam tempnam mktemp" } else { "tempfile.mktemp" };
    (calls(code, call, functions) && call.entry_named("dir").is_none())
        .then(|| Report::at(call).quote("call", call))
}
