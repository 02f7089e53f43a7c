use super::uses::later;
use crate::analysis::Guard;
use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "check-then-act",
    severity: Severity::Note,
    summary: "A file is tested and then opened, as if it could not change in between",
    reason: "Another process can create or replace the file after the test. Reported for `access` \
        followed by an open, and for a file that is created without an exclusive mode after a test \
        that it does not exist, if it is a lock, a secret or temporary, or its existence is an \
        error. Testing before a read or a delete is left alone.",
    languages: &[
        Language::Python,
        Language::JavaScript,
        Language::TypeScript,
        Language::C,
        Language::Cpp,
        Language::Php,
        Language::Ruby,
        Language::CSharp,
    ],
    is_security: true,
    bad: &[
        Example::new(
            "lock.py",
            "def take(path):\n    if os.path.exists(path):\n        raise Busy(path)\n    with open(path, \"w\") as lock:\n        lock.write(str(os.getpid()))\n",
        ),
        Example::new(
            "a.c",
            "void f(char *p) { if (access(p, W_OK) == 0) { fd = open(p, O_WRONLY); } }",
        ),
        Example::new(
            "a.js",
            "function f(lock) { if (!fs.existsSync(lock)) fs.writeFileSync(lock, pid); }",
        ),
    ],
    good: &[
        Example::new(
            "lock.py",
            "def take(path):\n    with open(path, \"x\") as lock:\n        lock.write(str(os.getpid()))\n",
        ),
        Example::new(
            "a.py",
            "def f(p):\n    if os.path.exists(p):\n        open(p, 'w')\n    if not os.path.exists(p):\n        open(p, 'x')\n",
        ),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

const CONTESTED: &str = "lock lockfile pid pidfile tmp temp secret key token";
const EXISTS: &str = "path.exists path.isfile existsSync file_exists File.exist? File.Exists";
const WRITES: &str =
    "writeFileSync writeFile file_put_contents File.write WriteAllText File.Create";

fn check<'t>(code: &Analysis<'t>, test: Node<'t>) -> Option<Report<'t>> {
    let asks_access = test.path().is_some_and(|it| is_listed(&it, "access os.access"))
        && test.argument(1).is_some_and(|it| it.is_named("R_OK W_OK"));
    let path = test.argument(0).filter(|_| asks_access || test.has_path(EXISTS))?;
    let branch = test
        .statement()
        .of(Kind::If)
        .filter(|it| it.condition().is_some_and(|it| it.contains(test)))?;
    // Writing a default where there is no file yet does no harm if two processes do it.
    let must_be_alone = code.always_exits(branch.child(Role::Then)?)
        && branch.child(Role::Then)?.last_child()?.is(Kind::Throw)
        || has_word(code.resolve(path).text(), CONTESTED)
        || has_word(path.text(), CONTESTED);
    if !asks_access && !must_be_alone {
        return None;
    }
    let is_allowed = |guard: &Guard<'t>| {
        if asks_access { guard.test.contains(test) } else { guard.test == test && !guard.holds }
    };
    let acts = |call: &Node<'t>| {
        let mode = call.argument(1).and_then(Node::plain_text).unwrap_or_default();
        let opens = call.is_named("open fopen");
        let creates = opens && mode.starts_with('w') && !mode.contains('x')
            || call.has_path(WRITES) && !call.text().contains("wx");
        (creates || asks_access && opens) && code.guards(*call).iter().any(is_allowed)
    };
    let action = later(code, path, test, branch.parent()?)
        .into_iter()
        .filter_map(Node::passed_to)
        .find(acts)?;
    let report = Report::at(action).or_at(test).quote("path", path).line("test", test);
    Some(report.variant(if asks_access { "access" } else { "create" }))
}
