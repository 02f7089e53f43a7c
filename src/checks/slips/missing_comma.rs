use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "missing-comma",
    summary: "Two strings in a list of words run together",
    reason: "Adjacent string literals are joined, so a forgotten comma turns two entries into one. \
        Reported only when the other entries are single words too.",
    languages: &[Language::Python, Language::C, Language::Cpp],
    in_tests: true,
    aliases: "ISC001 ISC002 ISC004 W1404 implicit-str-concat",
    bad: &[Example::new(
        "api.py",
        "__all__ = [\n    \"connect\",\n    \"close\"\n    \"query\",\n]\n",
    )
    .fixed("\"close\",")],
    good: &[
        Example::new(
            "api.py",
            "__all__ = [\n    \"connect\",\n    \"close\",\n    \"query\",\n]\n",
        ),
        Example::new(
            "a.py",
            "a = ['b', 'a long text '\n 'in two parts', ('c' 'd'), 'https://example.org/a/'\n 'b']\n",
        ),
    ],
    check: Check::Node(&[Kind::String], check),
    ..Rule::DEFAULT
};

const LONGEST_WORD: usize = 40;

fn check<'t>(_: &Analysis<'t>, joined: Node<'t>) -> Option<Report<'t>> {
    let first = joined.children().next()?.of(Kind::String)?;
    let second = first.next_sibling().filter(|it| it.next_sibling().is_none())?;
    let is_word = |it: Node| {
        it.plain_text().is_some_and(|text| {
            (1..=LONGEST_WORD).contains(&text.len())
                && text.ends_with(char::is_alphanumeric)
                && !text.contains([' ', '\\'])
        })
    };
    let neighbours: Vec<_> =
        joined.previous_sibling().into_iter().chain(joined.next_sibling()).collect();
    let is_slip = joined.parent()?.is(Kind::List)
        && !joined.has(Flag::Parenthesized)
        && !neighbours.is_empty()
        && [first, second].into_iter().chain(neighbours).all(is_word);
    let end = first.span().end;
    is_slip.then(|| {
        Report::at(joined).code("joined", joined.literal().unwrap_or_default()).fix(end..end, ",")
    })
}
