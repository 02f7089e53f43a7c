use regex::regex;

use crate::checks::prelude::*;
use crate::checks::security::pattern_of;

pub(super) const RULE: Rule = Rule {
    id: "mistaken-regex",
    summary: "A regular expression matches more, or captures less, than it appears to",
    reason: "`[A-z]` takes in the six signs between `Z` and `a`. In `[a|b|c]` the bar is one more \
        character. A bare dot between two runs of digits matches anything. `(\\d)+` captures only the \
        last digit, which is reported when the function reads that group. In JavaScript and Go, `{,2}` is \
        plain text. In `^a|b|c` the anchor holds for `a` alone.",
    bad: &[
        Example::new("version.py", "VERSION = re.compile(r\"\\d+.\\d+\")\n"),
        Example::new("a.js", "const a = /^[a-zA-z]+$/;").fixed("const a = /^[a-zA-Z]+$/;"),
        Example::new("a.sh", "grep -o '[A-z]*' a\n").fixed("grep -o '[A-Za-z]*' a"),
        Example::new("a.go", "package a\nvar a = regexp.MustCompile(`\\.[png|jpg]$`)"),
        Example::new("a.py", "unit_re = '[y|m|d]'\n"),
        Example::new("a.py", "def f(a):\n    return re.search(r'-(\\d)+$', a).group(1)\n"),
        Example::new("a.js", "const a = /^a{,2}b/;"),
        Example::new("a.js", "const a = /^get|head$/;"),
    ],
    good: &[
        Example::new("version.py", "VERSION = re.compile(r\"\\d+\\.\\d+\")\n"),
        Example::new("a.js", "const a = /[&|;]|[\\w|-]|\\[a|b|c\\]|\\d+.*\\d|(\\d)+|[0-9.]\\d/;"),
    ],
    check: Check::Node(&[Kind::Regex, Kind::Call, Kind::String], check),
    ..Rule::DEFAULT
};

const DIGITS: [&str; 2] = [r"\d", "[0-9]"];
const LONGEST_PATTERN: usize = 2000;
const LARGEST_FUNCTION: usize = 4000;

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Report<'t>> {
    let (written, pattern) = match node.kind() {
        Kind::String => (node, named_pattern(code, node)?),
        _ => pattern_of(code, node).map(|it| (it.written, it.text))?,
    };
    let pattern = Some(pattern.as_str()).filter(|it| it.len() <= LONGEST_PATTERN)?;
    let report =
        |variant: &str, part: &str| Report::at(written).variant(variant).code("part", part);
    let classes = classes(pattern);
    if let Some(class) = classes.iter().find(|it| it.contains("A-z")) {
        let only = Some(written.text()).filter(|it| it.matches("A-z").count() == 1);
        let start = only.and_then(|it| it.find("A-z")).map(|at| written.span().start + at);
        let range = if class.contains("a-z") { "A-Z" } else { "A-Za-z" };
        return Some(report("range", class).fix_if(start.map(|at| (at..at + 3, range))));
    }
    if let Some(class) = classes.iter().find(|it| lists_alternatives(it)) {
        return Some(report("bar", class));
    }
    if DIGITS.iter().any(|digit| pattern.contains(&format!("{digit}+.{digit}"))) {
        return Some(report("dot", "."));
    }
    if anchors_one_alternative(pattern) {
        return Some(report("anchor", "^"));
    }
    // Python, Ruby and PHP read a missing lower bound as 0.
    let is_literal_brace = node.language().is_script() || node.language() == Language::Go;
    if let Some(bound) = regex!(r"[^\\]\{,[0-9]+\}").find(pattern).filter(|_| is_literal_brace) {
        return Some(report("bound", &bound.as_str()[bound.as_str().find("{,")?..]));
    }
    let first_group = &pattern[pattern.find('(')?..];
    let repeated =
        DIGITS.iter().map(|it| format!("({it})+")).find(|it| first_group.starts_with(it))?;
    let function = node.enclosing(Kind::Function)?.text();
    let is_read = function.len() <= LARGEST_FUNCTION
        && ["group(1)", "[1]", "$1"].iter().any(|it| function.contains(it));
    is_read.then(|| report("group", &repeated))
}

/// A string that is stored under a pattern's name, or given to `grep` or `sed`.
fn named_pattern<'t>(code: &Analysis<'t>, string: Node<'t>) -> Option<String> {
    let is_pattern = match string.language() {
        Language::Shell => {
            string.passed_to()?.name().is_some_and(|it| it.contains("grep") || it == "sed")
        }
        _ => {
            let holder =
                string.parent().filter(|_| string.role() == Role::Value)?.target()?.name()?;
            crate::checks::words::has_word(holder, "re regex regexp")
        }
    };
    match &code.pieces(is_pattern.then_some(string)?)[..] {
        [crate::analysis::Piece::Text(text)] => Some(text.replace(r"\\", r"\")),
        _ => None,
    }
}

/// Each `[...]`, with its brackets.
fn classes(pattern: &str) -> Vec<&str> {
    let (mut found, mut start, mut characters) = (Vec::new(), None, pattern.char_indices());
    while let Some((at, character)) = characters.next() {
        match (character, start) {
            ('\\', _) => drop(characters.next()),
            ('[', None) => start = Some(at),
            (']', Some(from)) => found.push(&pattern[start.take().unwrap_or(from)..=at]),
            _ => {}
        }
    }
    found
}

fn lists_alternatives(class: &str) -> bool {
    let options: Vec<_> = class.trim_matches(['[', ']']).split('|').collect();
    let is_word = |it: &&str| !it.is_empty() && it.chars().all(|c| c.is_ascii_alphanumeric());
    options.iter().all(is_word)
        && (options.len() > 2 || options.len() == 2 && options.iter().all(|it| it.len() > 1))
}

/// `^get|head|post`: several plain words, of which only the first is tied to the start.
fn anchors_one_alternative(pattern: &str) -> bool {
    regex!(r"^\^[A-Za-z][A-Za-z0-9:_-]+(\|[A-Za-z][A-Za-z0-9:_-]+)+\$?$").is_match(pattern)
}
