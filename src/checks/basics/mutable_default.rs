use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "mutable-default",
    summary: "A parameter's default is a list, dict or set that all calls share",
    reason: "Python makes a default once, when the function is defined, so what one call puts into \
        it is there for the next. Not reported for a parameter annotated as read-only, such as \
        `Sequence`, or named as a cache. A fix is offered only where the one line is all it takes.",
    languages: &[Language::Python],
    aliases: "B006 W0102 dangerous-default-value",
    bad: &[
        Example::new(
            "tags.py",
            "def tag(name, tags=[]):\n    tags.append(name)\n    return tags\n",
        ),
        Example::new("a.py", "def f(a, *, b: dict = dict()):\n    b[a] = 1\n"),
        Example::new("a.py", "def f(a=[]):\n    for b in a:\n        print(b, len(a))\n")
            .fixed("def f(a=()):"),
        Example::new("a.py", "def f(a={}):\n    if a is None:\n        a = {}\n    a[1] = 2\n")
            .fixed("def f(a=None):"),
        Example::new("a.py", "def f(a={}):\n    a = a or {}\n    a[1] = 2\n")
            .fixed("def f(a=None):"),
    ],
    good: &[
        Example::new(
            "tags.py",
            "def tag(name, tags=None):\n    tags = [] if tags is None else tags\n    tags.append(name)\n    return tags\n",
        ),
        Example::new(
            "a.py",
            "def f(a=(), b: Sequence[int] = [], _cache={}, c=frozenset()):\n    pass\n",
        ),
        Example::new("a.py", "def f(a=[], b=1):\n    a.append(b)\n")
            .was("def f(a=[]):\n    a.append(1)\n"),
        Example::new("a.py", "def f(a=[]):  # noqa: B006\n    a.append(1)\n"),
    ],
    check: Check::Node(&[Kind::Parameter], check),
    ..Rule::DEFAULT
};

const CONTAINERS: &str = "list dict set bytearray defaultdict OrderedDict deque Counter";
const READ_ONLY: &str = "Sequence Mapping Iterable Collection Container Sized AbstractSet";

fn check<'t>(code: &Analysis<'t>, parameter: Node<'t>) -> Option<Report<'t>> {
    let (name, default) = (parameter.target()?, parameter.child(Role::Default)?);
    let is_mutable = match default.kind() {
        Kind::List | Kind::Comprehension => {
            !is_listed(default.grammar(), "tuple generator_expression")
        }
        Kind::Map => true,
        Kind::Call => {
            default.is_named(CONTAINERS)
                && default.receiver().is_none_or(|it| it.is_named("collections"))
        }
        _ => false,
    };
    let annotation = parameter.child(Role::Type);
    let is_read_only =
        annotation.is_some_and(|it| it.descendants().any(|part| part.is_named(READ_ONLY)));
    let is_cache =
        name.text().starts_with('_') && ["cache", "memo"].iter().any(|it| name.text().contains(it));
    if !is_mutable || is_read_only || is_cache {
        return None;
    }
    let fix = complete_fix(code, name, default).filter(|_| annotation.is_none());
    Some(
        Report::at(parameter)
            .quote("name", name)
            .quote("default", default)
            .fix_if(fix.map(|it| (default.span(), it))),
    )
}

/// `None` where the body already expects it, and `()` for an empty list that is only read.
fn complete_fix<'t>(
    code: &Analysis<'t>,
    name: Node<'t>,
    default: Node<'t>,
) -> Option<&'static str> {
    let reads = &code.binding(name).filter(|_| default.is_leaf())?.reads;
    let first = *reads.first()?;
    let statement = first.statement();
    let replaces =
        |it: Node| it.is(Kind::Assign) && it.target().is_some_and(|target| target.same_as(name));
    let expects_none = match first.parent()?.op() {
        Op::Or => replaces(statement) && first.role() == Role::Left,
        Op::Equal | Op::Not => {
            statement.condition() == first.parent()
                && statement.child(Role::Then)?.children().any(replaces)
                && first.next_sibling().is_none_or(|it| it.is(Kind::Null))
        }
        _ => false,
    };
    let only_reads = |read: &Node| {
        read.parent_as(Kind::ForEach, Role::Value).is_some()
            || read.role() == Role::Condition
            || read.role() == Role::Right
                && read.parent().is_some_and(|it| matches!(it.op(), Op::In | Op::NotIn))
            || read
                .passed_to()
                .is_some_and(|call| call.is_named("len list set sorted enumerate join sum"))
    };
    if expects_none {
        return Some("None");
    }
    (default.is(Kind::List) && reads.iter().all(only_reads)).then_some("()")
}
