use std::collections::{HashMap, HashSet};

use super::edited::{Edited, added_nodes, is_touched, unless_announced};
use crate::checks::prelude::*;
use crate::checks::words::has_word;
use crate::finding::Side;

pub(super) const RULE: Rule = Rule {
    id: "removed-escape",
    summary: "A value is no longer escaped on its way to the same place",
    reason: "The call that escaped, quoted or sanitised it is gone and the line is otherwise the \
        same, so special characters in the value now take effect. Not reported when the value is \
        constant or has a new source, when the change escapes anything elsewhere in the file, or \
        when a commit's message speaks of escaping.",
    is_security: true,
    bad: &[
        Example::new("row.py", "def row(name):\n    return \"<td>\" + name + \"</td>\"\n").was("def row(name):\n    return \"<td>\" + html.escape(name) + \"</td>\"\n"),
        Example::new("a.js", "const f = (q) => `/find?q=${q}`;").was("const f = (q) => `/find?q=${encodeURIComponent(q)}`;"),
        Example::new("a.php", "<?php function f($a) {\n  run($a);\n}").was("<?php function f($a) {\n  $a = escapeshellarg($a);\n  run($a);\n}"),
        Example::new("a.go", "package a\nfunc f(s string) { re(regexp.MustCompile(s)) }").was("package a\nfunc f(s string) { re(regexp.MustCompile(regexp.QuoteMeta(s))) }"),
        Example::new("a.rb", "def f(a)\n  run \"ls #{a}\"\nend\n").was("def f(a)\n  run \"ls #{a.shellescape}\"\nend\n"),
        Example::new("a.php", "<b><?= $a['name'] ?></b>\n").was("<b><?= e($a['name']) ?></b>\n"),
        Example::new("a.js", "function f(a) {\n  send(`Name: ${a}`);\n}").was("function f(a) {\n  send(`Name: ${a.replace(/[\\r\\n]/g, '')}`);\n}"),
    ],
    good: &[
        Example::new("row.py", "def row(name):\n    name = html.escape(name)\n    return \"<td>\" + name + \"</td>\"\n").was("def row(name):\n    return \"<td>\" + html.escape(name) + \"</td>\"\n"),
        Example::new("a.js", "function f(a) { e.textContent = a; }").was("function f(a) { e.innerHTML = escapeHtml(a); }"),
        Example::new("a.js", "function f(a) {\n  login(\n    a,\n  );\n}").was("function f(a) {\n  open(\n    encodeURIComponent(a),\n  );\n}"),
        Example::new("a.py", "def f(a):\n    g(a)\n").was("def f(a):\n    g(a.replace('_', '-'))\n"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const ESCAPING: &str = "escape esc escapeshellarg shellescape addslashes htmlspecialchars htmlentities sanitize sanitise \
    quote urlencode rawurlencode";
const ENCODERS: &str = "encodeURIComponent HtmlEncode UrlEncode forHtml encodeForHTML";
/// A longer pattern stands for more than a few special characters.
const LONGEST_SET: usize = 8;
const TOPICS: &str = "escape escaped escaping encode encoded encoding quote quoted quoting sanitize sanitized sanitizing raw";

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let bare: Vec<_> =
        Edited::all(change).iter().flat_map(|edited| unescaped(change, edited)).collect();
    if bare.is_empty() || added_nodes(change).into_iter().any(|it| escaped(it).is_some()) {
        return Vec::new();
    }
    unless_announced(change, TOPICS, bare)
}

fn escaped(node: Node<'_>) -> Option<Node<'_>> {
    let is_view_helper = |name: &str| {
        matches!((node.language(), name), (Language::Php, "e") | (Language::Ruby, "h"))
    };
    let is_escape = |name: &&str| {
        (has_word(name, ESCAPING) || is_listed(name, ENCODERS) || is_view_helper(name))
            && !has_word(name, "is has needs set un decode")
    };
    if node.of(Kind::Call)?.is_named("replace replaceAll Replace gsub") {
        let special = |text: &str| text.contains(['<', '"', '\'']) || text.contains("\\r");
        let pattern = node.argument(0)?.children().next().map(Node::text);
        let is_short = |text: &&str| text.len() <= LONGEST_SET;
        let is_method = node.argument(2).is_none();
        return node
            .receiver()
            .filter(|_| is_method && pattern.filter(is_short).is_some_and(special));
    }
    node.name().filter(is_escape)?;
    node.argument(0).or(node.receiver())
}

fn unescaped<'t>(change: &Comparison<'_, 't>, edited: &Edited<'t>) -> Vec<Report<'t>> {
    let calls: Vec<_> = edited
        .before()
        .filter(|it| escaped(*it).is_some() && is_touched(change, Side::Old, *it))
        .collect();
    if calls.len()
        <= edited
            .after()
            .filter(|it| escaped(*it).is_some() && is_touched(change, Side::New, *it))
            .count()
    {
        return Vec::new();
    }
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let added = change
        .file
        .changed_lines(Side::New)
        .skip_while(|line| *line < edited.new.line())
        .take_while(|line| *line < edited.new.lines().end);
    let added: HashMap<_, _> =
        added.map(|line| (squeezed(change.file.new.line(line)), line)).collect();
    let (handled, kept): (_, HashSet<_>) =
        (edited.newly_handled(), edited.after().map(Node::shape).collect());
    let sources = |code: &Analysis<'t>, value, unit: Node| {
        let writes = crate::analysis::within(code.writes_to(value), unit.indices()).iter().take(16);
        writes
            .filter_map(|it| Some(crate::analysis::writer(*it)?.value()?.shape()))
            .collect::<Vec<_>>()
    };
    let report = |call: Node<'t>| {
        let value = escaped(call).filter(|it| !change.old.is_constant(*it))?;
        if call.passed_to().and_then(Node::callee).is_some_and(|it| !kept.contains(&it.shape())) {
            return None;
        }
        let line = change.file.old.line(call.line());
        let all_bare = || {
            calls
                .iter()
                .filter(|it| it.line() == call.line())
                .try_fold(line.to_owned(), |line, it| {
                    Some(line.replace(it.text(), escaped(*it)?.text()))
                })
        };
        let same_line = added
            .get(&squeezed(&line.replacen(call.text(), value.text(), 1)))
            .or_else(|| added.get(&squeezed(&all_bare()?)));
        let in_place = call
            .parent_as(Kind::Assign, Role::Value)
            .filter(|it| it.target().is_some_and(|it| it.same_as(value)));
        let report = match (same_line, in_place) {
            (Some(&line), _)
                if sources(change.old, value, edited.old)
                    == sources(change.new, value, edited.new) =>
            {
                Report::at_line(Side::New, line)
            }
            (None, Some(step))
                if !kept.contains(&step.shape()) && !handled.contains(&value.shape()) =>
            {
                step.later_siblings().take(50).find(|it| {
                    kept.contains(&it.shape()) && it.descendants().any(|it| it.same_as(value))
                })?;
                Report::at(step)
            }
            _ => return None,
        };
        Some(report.quote("value", value).quote("escape", call.callee()?))
    };
    calls.iter().take(MOST_CALLS).filter_map(|call| report(*call)).collect()
}

/// A function that loses more is being moved to another way of escaping.
const MOST_CALLS: usize = 20;
