use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "wrong-delegate",
    summary: "A forwarding method calls its sibling's counterpart in place of its own",
    reason: "The methods around it each hand their arguments to a method of their own name. This one \
        hands them to one that is spelled almost the same and has a forwarder already, as happens when \
        a method is copied. Not reported for a deprecated method.",
    bad: &[
        Example::new("pool.py", "class Pool:\n    def get(self, key):\n        return self.client.get(key)\n\n    def ttl(self, key):\n        return self.client.ttl(key)\n\n    def incr(self, key):\n        return self.client.incr(key)\n\n    def pttl(self, key):\n        return self.client.ttl(key)\n")
            .fixed("return self.client.pttl(key)"),
    ],
    good: &[
        Example::new("pool.py", "class Pool:\n    def ttl(self, key):\n        return self.client.ttl(key)\n\n    def pttl(self, key):\n        return self.client.pttl(key)\n"),
        Example::new("a.py", "class A:\n    def get(self, a):\n        return self.b.get(a)\n    def mget(self, a):\n        return self.b.get(a)\n"),
    ],
    check: Check::Node(&[Kind::Function], check),
    ..Rule::DEFAULT
};

const LARGEST_FORWARDER: usize = 80;
const MOST_LETTERS_APART: usize = 3;
/// On each side.
const NEIGHBOURS: usize = 4;
const MOST_NAMESAKES: usize = 16;

fn check<'t>(code: &Analysis<'t>, method: Node<'t>) -> Option<Report<'t>> {
    let own = method.name()?;
    let call = forwarded(code, method)?;
    let called = call.name().filter(|called| is_near(own, called))?;
    let keeps_name =
        |other: &Node<'t>| forwarded(code, *other).is_some_and(|it| it.name() == other.name());
    let is_sibling = |other: &&Node<'t>| {
        other.parent() == method.parent()
            && keeps_name(other)
            && forwarded(code, **other)
                .and_then(Node::callee)
                .zip(call.callee())
                .is_some_and(|(a, b)| a.same_as(b))
    };
    let sibling = code.functions_named(called).iter().take(MOST_NAMESAKES).find(is_sibling)?;
    let around =
        method.earlier_siblings().take(NEIGHBOURS).chain(method.later_siblings().take(NEIGHBOURS));
    let is_alias =
        method.text().to_lowercase().contains("deprecated") || method.text().contains("Obsolete");
    let word = call.callee()?.child(Role::Name)?;
    (around.filter(keeps_name).count() >= 3 && !is_alias).then(|| {
        Report::at(call)
            .code("own", own)
            .code("called", called)
            .line("sibling", *sibling)
            .fix(word.span(), own)
    })
}

/// The call to which a short method gives exactly its own parameters, in any order.
pub(super) fn forwarded<'t>(code: &Analysis<'t>, method: Node<'t>) -> Option<Node<'t>> {
    let body =
        method.of(Kind::Function)?.body().filter(|it| it.indices().len() <= LARGEST_FORWARDER)?;
    let parameters = code.parameters_of(method);
    let takes_all = |call: &Node<'t>| {
        call.receiver().is_some_and(|it| !crate::analysis::is_self(it))
            && call.arguments().count() == parameters.len()
            && parameters.iter().all(|it| {
                call.arguments().any(|given| given.is(Kind::Name) && given.name() == it.name())
            })
    };
    parameters.first()?;
    body.descendants().filter(|it| it.is(Kind::Call)).rfind(takes_all)
}

/// Whether `own` is `called` with a few letters put in before its end.
fn is_near(own: &str, called: &str) -> bool {
    let shared = own.bytes().zip(called.bytes()).take_while(|(a, b)| a == b).count();
    (called.len() + 1..=called.len() + MOST_LETTERS_APART).contains(&own.len())
        && shared < called.len()
        && own.as_bytes().ends_with(&called.as_bytes()[shared..])
        && own.starts_with(char::is_alphabetic)
}
