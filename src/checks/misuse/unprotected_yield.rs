use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "unprotected-yield",
    summary: "A context manager cleans up after `yield` without `finally`",
    reason: "An exception in the `with` block is raised at the `yield`, so the clean-up is skipped. \
        Reported when the next statement releases something, or sets back what was set before.",
    languages: &[Language::Python],
    bad: &[
        Example::new(
            "folders.py",
            "@contextmanager\ndef inside(folder):\n    start = os.getcwd()\n    os.chdir(folder)\n    yield\n    os.chdir(start)\n",
        ),
        Example::new(
            "a.py",
            "@contextmanager\ndef f(s):\n    s.busy = True\n    yield\n    s.busy = False\n",
        ),
        Example::new(
            "a.py",
            "@contextlib.contextmanager\ndef f():\n    s = g()\n    yield s\n    s.close()\n",
        ),
    ],
    good: &[
        Example::new(
            "folders.py",
            "@contextmanager\ndef inside(folder):\n    start = os.getcwd()\n    os.chdir(folder)\n    try:\n        yield\n    finally:\n        os.chdir(start)\n",
        ),
        Example::new("a.py", "@contextmanager\ndef f(s):\n    yield s\n    s.commit()\n"),
    ],
    check: Check::Node(&[Kind::Yield], check),
    ..Rule::DEFAULT
};

const UNDOING: &str =
    "close release unlock rmtree unlink restore reset chdir disconnect shutdown cleanup";
const MOST_EARLIER: usize = 32;

fn check<'t>(_: &Analysis<'t>, pause: Node<'t>) -> Option<Report<'t>> {
    let next = pause.next_sibling().filter(|_| pause.is_statement())?;
    let function = pause.enclosing(Kind::Function)?;
    let is_bare = function.all(Role::Decorator).any(|it| it.text().ends_with("contextmanager"))
        && !pause.outwards().any(|it| it.is(Kind::Try));
    let sets_back = next.target().is_some_and(|place| {
        let mut earlier = pause.earlier_siblings().take(MOST_EARLIER).filter_map(Node::target);
        !place.is(Kind::Name) && earlier.any(|it| it.same_as(place))
    });
    let call = next.bare().of(Kind::Call);
    let undoes = call.and_then(Node::name).is_some_and(|name| {
        has_word(name, UNDOING)
            || has_word(name, "set")
                && call.is_some_and(|it| it.arguments().any(|it| it.is(Kind::Null)))
    });
    (is_bare && (sets_back || undoes)).then(|| Report::at(pause).or_at(next).quote("cleanup", next))
}
