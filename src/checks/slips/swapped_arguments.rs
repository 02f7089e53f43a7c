use super::wrong_delegate::forwarded;
use crate::analysis::within;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "swapped-arguments",
    summary: "Two arguments are each named as the other's parameter",
    reason: "Each value then ends up in the other's place. Reported for functions of the same file, \
        for one of the same name to which an overriding method forwards its parameters, \
        and a few of the libraries', such as `memset`, `isinstance` and `explode`. \
        Not reported in a recursive call, beside a call in the \
        usual order, or for symmetric names such as `left` and `right`.",
    aliases: "W1114 arguments-out-of-order",
    bad: &[
        Example::new("image.py", "def resize(width, height):\n    ...\n\ndef fit(frame):\n    resize(frame.height, frame.width)\n").fixed("resize(frame.width, frame.height)"),
        Example::new("A.java", "class A { void send(int to, int userId, int groupId) {}\nvoid f() { send(1, getGroupId(), user_id); } }").fixed("void f() { send(1, user_id, getGroupId()); } }"),
        Example::new("a.c", "void f(void) { memset(p, sizeof(*p), 0); }").fixed("void f(void) { memset(p, 0, sizeof(*p)); }"),
        Example::new("a.php", "<?php $a = explode($b, ',');").fixed("<?php $a = explode(',', $b);"),
        Example::new("a.py", "f(isinstance(str, a))").fixed("f(isinstance(a, str))"),
        Example::new("a.go", "package a\nvar a = strings.HasPrefix(\"ip:\", b)").fixed("var a = strings.HasPrefix(b, \"ip:\")"),
        Example::new("A.java", "class A { @Override void range(K key, int end, int start) {\nb.range(key, start, end); } }").fixed("b.range(key, end, start); } }"),
    ],
    good: &[
        Example::new("image.py", "def resize(width, height):\n    ...\n\ndef fit(frame):\n    resize(frame.width, frame.height)\n"),
        Example::new("a.js", "function r(width, height) { r(height, width); }\nfunction f() { turned ? r(height, width) : r(width, height); }"),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

const SYMMETRIC: &str = "left right lhs rhs first second one other this that";
const REVERSING: [&str; 6] = ["revers", "swap", "flip", "invert", "rotat", "transpos"];
const MOST_ARGUMENTS: usize = 12;

fn check<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<Report<'t>> {
    let (second, first) = (call.argument(1)?, call.argument(0)?);
    let (one, other) = match call.name()? {
        "memset" if call.argument(2)?.integer() == Some(0) && second.integer() != Some(0) => {
            (second, call.argument(2)?)
        }
        "memset" if first.is(Kind::Number) => (first, second),
        _ if is_literal_searched(call, first, second) => (first, second),
        "isinstance"
            if first.is_named("str int float list dict tuple bytes")
                && code.binding(first).is_none() =>
        {
            (first, second)
        }
        _ => crossed(code, call)?,
    };
    let report = Report::at(call)
        .or_at(one)
        .or_at(other)
        .quote("one", one)
        .quote("other", other)
        .code("function", call.name()?);
    Some(report.fix(one.span(), other.text()).fix(other.span(), one.text()))
}

/// A short literal stands where the library expects the text to look in, and a variable where it
/// expects the separator.
fn is_literal_searched(call: Node, first: Node, second: Node) -> bool {
    let (text, separator) = match call.language() {
        Language::Php if call.has_path("explode preg_split") => (second, first),
        Language::Python if call.has_path("re.split") => (second, first),
        Language::Go
            if call.has_path(
                "strings.HasPrefix strings.HasSuffix strings.TrimPrefix strings.TrimSuffix",
            ) =>
        {
            // A whole word may be tested for its abbreviation.
            let is_affix = |it: &str| {
                it.len() == 1 || it.starts_with(['.', '/']) || it.ends_with([':', '/', '_', '-'])
            };
            return first.plain_text().is_some_and(is_affix) && !second.is_literal();
        }
        Language::Go if call.has_path("strings.Split strings.SplitN") => (first, second),
        _ => return false,
    };
    text.plain_text().is_some_and(|it| it.len() == 1) && !separator.is_literal()
}

fn crossed<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
    let namesake = || {
        let caller = call
            .enclosing(Kind::Function)
            .filter(|it| it.name() == call.name() && it.has(Flag::Override))?;
        (forwarded(code, caller)? == call).then_some(caller)
    };
    let function = code.called(call).filter(|it| !it.contains(call)).or_else(namesake)?;
    let parameters: Vec<_> = code.parameters_of(function).into_iter().map(plain_name).collect();
    let arguments: Vec<_> = call
        .arguments()
        .take_while(|it| !matches!(it.kind(), Kind::Pair | Kind::Spread))
        .take(MOST_ARGUMENTS)
        .collect();
    let wanted_at = |index: usize| {
        let name = plain_name(arguments.get(index)?.bare())
            .filter(|it| it.len() > 2 && !is_listed(it, SYMMETRIC) && !it.ends_with(['1', '2']))?;
        parameters.iter().position(|it| it.as_ref() == Some(&name))
    };
    let (one, other) = (0..arguments.len()).find_map(|index| {
        Some((index, wanted_at(index).filter(|&it| it > index && wanted_at(it) == Some(index))?))
    })?;
    let caller = call.enclosing(Kind::Function).unwrap_or(code.tree.root());
    let calls_again = within(code.mentions(call.name()?), caller.indices())
        .iter()
        .filter(|it| !function.contains(**it))
        .count()
        > 1;
    let caller_name = caller.defined_name().unwrap_or_default().to_ascii_lowercase();
    let is_meant = calls_again || REVERSING.iter().any(|word| caller_name.contains(word));
    (!is_meant).then(|| (arguments[one], arguments[other]))
}

/// `userid` for `user_id`, `$userId` and `getUserId()`.
fn plain_name(node: Node) -> Option<String> {
    let name: String = node
        .name()?
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .collect::<String>()
        .to_ascii_lowercase();
    Some(
        name.strip_prefix("get")
            .filter(|_| node.is(Kind::Call))
            .map_or(name.clone(), str::to_owned),
    )
}
