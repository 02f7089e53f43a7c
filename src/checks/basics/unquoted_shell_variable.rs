use crate::analysis::writer;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "unquoted-shell-variable",
    summary: "A command that changes files gets a variable without quotes",
    reason: "The shell splits the value at spaces and expands `*` in it, so the command acts on \
        other files than were meant. Not reported for a variable that the script sets only to \
        plain words, or that holds a list or options meant to be split.",
    languages: &[Language::Shell],
    is_security: true,
    folds_repeats: true,
    aliases: "SC2086 SC2068 SC2048 2086",
    bad: &[
        Example::new("clean.sh", "target=$1\nrm -rf $target/*\n").fixed("rm -rf \"$target\"/*"),
        Example::new("a.sh", "ls | grep a && sudo -u b cp $a ${b:-c}/d || true")
            .fixed("ls | grep a && sudo -u b cp \"$a\" \"${b:-c}\"/d || true"),
        Example::new("a.sh", "a=$(echo b | tee $1)").fixed("a=$(echo b | tee \"$1\")"),
        Example::new("a.sh", "f() { find $d -name '*.o' -delete; }")
            .fixed("f() { find \"$d\" -name '*.o' -delete; }"),
        Example::new("a.sh", "/bin/sed -i s/a/b/ $@ 2>/dev/null")
            .fixed("/bin/sed -i s/a/b/ \"$@\" 2>/dev/null"),
        Example::new("run", "#!/usr/bin/env bash\nfor f in *.txt; do mv $f old; done\n")
            .fixed("for f in *.txt; do mv \"$f\" old; done"),
    ],
    good: &[
        Example::new("clean.sh", "target=$1\nrm -rf \"$target\"/*\n"),
        Example::new(
            "a.sh",
            "echo $a; sed s/a/b/ $a; find $a; echo 'rm $a'; rm \"a $b\" /tmp/a.$$ ${v:+-v}",
        ),
        Example::new("a.sh", "mode=755\nobjects='a.o b.o'\nchmod $mode a; rm $RM_FLAGS $objects"),
        Example::new("a.sh", "true\n# shellcheck disable=SC2086\nif a; then\n  rm $a\nfi\n"),
    ],
    check: Check::Nodes(&[Kind::Call], check),
    ..Rule::DEFAULT
};

const CHANGERS: &str = "rm rmdir mv cp ln mkdir touch chmod chown chgrp install rsync scp shred \
    truncate unlink dd tee mkfifo unzip gzip gunzip";
/// Commands that change files only with one of these options.
const WITH_OPTION: &[(&str, &[&str])] = &[
    ("sed", &["-i", "--in-place"]),
    ("perl", &["-i", "-pi"]),
    ("find", &["-delete", "rm", "chmod", "chown", "mv"]),
    ("tar", &["-x", "x", "-c", "c"]),
    ("git", &["rm", "mv", "clean"]),
];
const WRAPPERS: &str = "sudo doas command builtin exec env nice nohup time timeout xargs busybox";
const LIST_ENDINGS: [&str; 7] = ["flags", "opts", "options", "args", "params", "files", "list"];

fn check<'t>(code: &Analysis<'t>, command: Node<'t>) -> Vec<Report<'t>> {
    let Some((name, arguments)) = changing_command(command) else { return Vec::new() };
    let parts = |word: Node<'t>| {
        if word.has(Flag::Unquoted) { word.children().collect() } else { vec![word] }
    };
    let expansions = arguments.into_iter().flat_map(parts).filter(|it| it.is(Kind::Expansion));
    let report = |expansion: Node<'t>| {
        let quoted = if expansion.text() == "$*" { "$@" } else { expansion.text() };
        Report::at(expansion)
            .quote("variable", expansion)
            .code("command", name)
            .fix(expansion.span(), format!("\"{quoted}\""))
    };
    expansions.filter(|it| needs_quotes(code, *it)).map(report).collect()
}

fn changing_command(command: Node<'_>) -> Option<(&str, Vec<Node<'_>>)> {
    let words: Vec<_> = command.callee().into_iter().chain(command.arguments()).collect();
    let program = |word: &Node<'_>| {
        word.span().start + word.text().rfind(['/', '\\']).map_or(0, |at| at + 1)..word.span().end
    };
    let name = |word| command.tree().text().as_str().get(program(word)).unwrap_or_default();
    let is_wrapped = is_listed(name(words.first()?), WRAPPERS)
        || words[0].text().to_ascii_lowercase().contains("sudo");
    let mut start = 0;
    if is_wrapped {
        // What follows a wrapper's options, their values and its settings is the command.
        let is_aside = |at: usize| {
            words[at].text().starts_with('-')
                || words[at].text().contains('=')
                || !words[at].is(Kind::Text)
                || is_listed(words[at].text(), WRAPPERS)
                || is_listed(words[at - 1].text(), "-u -g -I")
        };
        start = (1..words.len()).find(|&at| !is_aside(at)).filter(|_| words[1].text() != "-v")?;
    }
    let (name, arguments) = (name(&words[start]), &words[start + 1..]);
    let has_option = |&(program, options): &(&str, &[&str])| {
        let is_option = |word: &Node, option: &&str| {
            word.text() == *option
                || word.text().starts_with(option) && (option.starts_with('-') || program == "tar")
        };
        program == name
            && arguments.iter().any(|word| options.iter().any(|option| is_option(word, option)))
    };
    (is_listed(name, CHANGERS) || WITH_OPTION.iter().any(has_option))
        .then(|| (name, arguments.to_vec()))
}

fn needs_quotes<'t>(code: &Analysis<'t>, expansion: Node<'t>) -> bool {
    let Some(variable) = expansion.value().map(Node::base) else { return false };
    let (name, text) = (variable.text(), expansion.text());
    let is_number =
        is_listed(name, "$ ? # ! RANDOM UID EUID PPID BASHPID") || text.starts_with("${#");
    let is_optional = text.contains(":+") || text.contains(&format!("{name}+"));
    let is_list = LIST_ENDINGS.iter().any(|ending| name.to_ascii_lowercase().ends_with(ending))
        && !text.contains("[@]");
    !(is_number || is_optional || is_list || is_settled(code, variable, 3))
}

/// Whether the script itself decides every value: then splitting either cannot happen or is meant.
fn is_settled<'t>(code: &Analysis<'t>, variable: Node<'t>, depth: u8) -> bool {
    let Some(binding) = code.binding(variable).filter(|it| (1..=8).contains(&it.writes.len()))
    else {
        return false;
    };
    binding.writes.iter().all(|write| {
        let Some(source) = writer(*write) else { return false };
        let Some(value) = source.value() else { return source.is(Kind::Assign) };
        let is_loop = source.is(Kind::ForEach);
        if is_loop && value.text().trim_start_matches(['$', '(', '`']).starts_with("seq ") {
            return true;
        }
        value.local_descendants().take(64).all(|part| match part.kind() {
            Kind::Text if is_loop => !part.text().contains(['*', '?', ' ']),
            Kind::Text => !is_unsafe_path(part.text()),
            Kind::Name => {
                part.text() == variable.text() && source.op() == Op::Add
                    || part.text() == "$"
                    || depth > 0 && is_settled(code, part, depth - 1)
            }
            Kind::String | Kind::Number | Kind::Expansion => true,
            Kind::List => is_loop,
            _ => part.grammar() == "arithmetic_expansion" || part.is(Kind::Binary),
        })
    })
}

/// A path with a space in it is the very case; a list of patterns is not.
fn is_unsafe_path(text: &str) -> bool {
    text.starts_with('~') || text.contains(' ') && text.contains('/') && !text.contains('*')
}
