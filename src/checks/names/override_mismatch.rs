use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "override-mismatch",
    summary: "A method requires an argument that the method it overrides does not",
    reason: "Code that is written against the base class leaves the argument out, and fails on this \
        subclass. The base class must be in the same file. Constructors, private and decorated \
        methods are left alone.",
    languages: &[Language::Python],
    aliases: "W0221 W0222 arguments-differ signature-differs override",
    on_moved_code: true,
    bad: &[
        Example::new("shapes.py", "class Shape:\n    def draw(self, scale=1):\n        ...\n\nclass Circle(Shape):\n    def draw(self, scale):\n        ...\n").fixed("def draw(self, scale=1):"),
        Example::new("a.py", "class A:\n    def f(self): pass\nclass B(A): pass\nclass C(B):\n    def f(self, a): pass\n"),
    ],
    good: &[
        Example::new("shapes.py", "class Shape:\n    def draw(self, scale=1):\n        ...\n\nclass Circle(Shape):\n    def draw(self, scale=1, filled=False):\n        ...\n"),
        Example::new("a.py", "class A:\n    def __init__(self): pass\n    def f(self, *a): pass\nclass B(A):\n    def __init__(self, a): pass\n    def f(self, a): pass\n"),
    ],
    check: Check::Node(&[Kind::Function], check),
    ..Rule::DEFAULT
};

const MOST_ANCESTORS: usize = 8;

fn check<'t>(code: &Analysis<'t>, method: Node<'t>) -> Option<Report<'t>> {
    let class = method.parent()?.parent_as(Kind::Class, Role::Body)?;
    let name = method.name().filter(|it| !it.starts_with('_'))?;
    let base = |class: &Node<'t>| {
        code.binding(class.child(Role::Base)?)?
            .declaration
            .parent_as(Kind::Class, Role::Name)
            .filter(|it| it != class)
    };
    let overridden = std::iter::successors(base(&class), base)
        .take(MOST_ANCESTORS)
        .find_map(|it| code.method(it, name))?;
    let is_plain = |it: Node| {
        it.all(Role::Decorator)
            .all(|it| it.text().ends_with("abstractmethod") || it.text().ends_with("override"))
    };
    if !is_plain(method)
        || !is_plain(overridden)
        || overridden.parameters().any(|it| it.has(Flag::Variadic))
    {
        return None;
    }
    let required = |function: Node<'t>| {
        function
            .parameters()
            .filter(|it| it.child(Role::Default).is_none() && !it.has(Flag::Variadic))
    };
    let extra = required(method).nth(required(overridden).count())?;
    let default = overridden
        .parameters()
        .find(|it| it.name() == extra.name())
        .and_then(|it| it.child(Role::Default));
    let is_last = required(method).last() == Some(extra) && extra.child(Role::Type).is_none();
    let fix = default
        .filter(|it| it.is_literal() && is_last)
        .map(|it| (extra.span().end..extra.span().end, format!("={}", it.text())));
    let owner = overridden.enclosing(Kind::Class)?.name()?;
    Some(
        Report::at(extra)
            .or_at(overridden)
            .code("name", extra.name()?)
            .code("base", format!("{owner}.{name}"))
            .fix_if(fix),
    )
}
