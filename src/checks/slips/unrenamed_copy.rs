use std::collections::HashMap;

use crate::analysis::writer;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "unrenamed-copy",
    summary: "A copied block has a name replaced everywhere but once",
    reason: "Two neighbouring statements have the same form, and a name of the first is replaced in \
        the second at least twice, or in the test that guards it, yet stays in one place. Not \
        reported when the first already mentions the new name, as in a chain of steps.",
    bad: &[
        Example::new("clamp.js", "if (width > limit) {\n  width = width / 2;\n}\nif (height > limit) {\n  height = width / 2;\n}\n").fixed("height = height / 2;"),
        Example::new("A.java", "class A { void f() {\nif (in != null) in.close();\nif (out != null) in.close(); } }").fixed("if (out != null) out.close(); } }"),
        Example::new("a.py", "a.left = b.left + c.left\na.top = b.top + c.left\n").fixed("a.top = b.top + c.top"),
    ],
    good: &[
        Example::new("clamp.js", "if (width > limit) {\n  width = width / 2;\n}\nif (height > limit) {\n  height = height / 2;\n}\n"),
        Example::new("a.py", "a = f(a, b, a)\nb = f(b, a, b)\nx = m.a * p.a + q\ny = m.b * p.a + q\n"),
        Example::new("a.js", "if (!a) return a;\nif (!b) return a;"),
        Example::new("a.c", "void f(void) {\n  copy(&a->x, &b->x, sizeof a->x);\n  copy(&a->y, &b->x, sizeof a->y);\n}"),
        Example::new("a.js", "Socket.Socket = Socket;\nSocket.Server = Server;\n"),
        Example::new("a.js", "this.copy.part = this.part.part;\nthis.copy.kind = this.part.kind;\n"),
    ],
    check: Check::Node(&[Kind::If, Kind::Assign, Kind::Declare, Kind::Call, Kind::Loop, Kind::ForEach], check),
    ..Rule::DEFAULT
};

const LARGEST_COPY: usize = 120;

fn check<'t>(code: &Analysis<'t>, copy: Node<'t>) -> Option<Report<'t>> {
    let size = copy.indices().len();
    let original = copy
        .previous_sibling()
        .filter(|it| copy.is_statement() && size <= LARGEST_COPY && it.indices().len() == size)?;
    let pairs = || original.descendants().zip(copy.descendants());
    let form = |it: Node| (it.kind(), it.role(), it.op(), it.indices().len());
    if !pairs().all(|(one, other)| form(one) == form(other)) {
        return None;
    }
    let mut became: HashMap<&str, Vec<Node>> = HashMap::new();
    let is_identifier = |it: Node| matches!(it.kind(), Kind::Name | Kind::Word);
    pairs()
        .filter(|(one, _)| is_identifier(*one))
        .for_each(|(one, other)| became.entry(one.text()).or_default().push(other));
    let forgotten = |(&old, places): (&&'t str, &Vec<Node<'t>>)| {
        let (kept, renamed): (Vec<Node>, Vec<Node>) =
            places.iter().partition(|it| it.text() == old);
        let ([kept], [first, ..]) = (&kept[..], &renamed[..]) else { return None };
        let is_consistent = renamed.iter().all(|it| it.text() == first.text())
            && renamed.iter().any(|it| it.kind() == kept.kind());
        // A variable is not renamed to a type.
        let is_capital = |it: &Node| it.text().starts_with(char::is_uppercase);
        let is_consistent = is_consistent && is_capital(kept) == is_capital(first);
        let is_new = !became.contains_key(first.text());
        // What the first statement declares, the second may well build on.
        let builds_on = code.binding(*kept).is_some_and(|it| original.contains(it.declaration));
        let is_clear = renamed.iter().filter(|it| it.kind() == kept.kind()).count() > 1
            || guards_other(copy, *first, *kept);
        // An error message often names both things.
        let is_told = kept.outwards().any(|it| it.is(Kind::Throw));
        // The members of one object are filled from the same member of another.
        let owner = |it: &Node| it.place().object().map(Node::shape);
        let is_source = owner(first).is_some()
            && renamed.iter().all(|it| owner(it) == owner(first))
            && owner(kept) != owner(first);
        // In `this.item.item` the first is the owner of the fields, and the second is one of them.
        let is_source =
            is_source || renamed.iter().any(|it| it.place().object() == Some(kept.place()));
        (is_consistent && is_new && !is_told && is_clear && !builds_on && !is_source)
            .then_some((*kept, *first))
    };
    let (kept, renamed) =
        became.iter().filter_map(forgotten).min_by_key(|(kept, _)| kept.index())?;
    let report =
        Report::at(kept).quote("old", kept).quote("new", renamed).line("earlier", original);
    Some(report.fix(kept.span(), renamed.text()))
}

/// `if (b != null) a.close()`: the test is about one thing and the body works on the other.
fn guards_other(copy: Node, renamed: Node, kept: Node) -> bool {
    let holds = |role, node| {
        copy.of(Kind::If).and_then(|it| it.child(role)).is_some_and(|it| it.contains(node))
    };
    let place = kept.place();
    let is_worked_on = place.role() == Role::Object
        || place
            .passed_to()
            .is_some_and(|call| call.arguments().count() == 1 && call.is_statement());
    holds(Role::Condition, renamed)
        && holds(Role::Then, kept)
        && is_worked_on
        && writer(place).is_none()
}
