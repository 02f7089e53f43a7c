use super::flow::{Origin, origins};
use super::library::{C_FAMILY, JVM, SCRIPT, Sink, calls, sunk};
use crate::analysis::Piece;
use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "shell-injection",
    severity: Severity::Error,
    summary: "A value becomes part of a shell command without being quoted",
    reason: "The shell reads `;`, `$(...)` and spaces in the value as its own syntax, so whoever \
        chooses the value chooses what runs. Reported for values from a request, and for a \
        function's parameter that is spliced in as an argument. Not reported when the value went \
        through any other call, such as `shlex.quote`, or was tested first; nor for a parameter \
        that is named as a command or its options, or that only gets constants in this file.",
    is_security: true,
    aliases: "S602 S604 S605 B602 B604 B605 G204 detect-child-process",
    bad: &[
        Example::new(
            "thumbs.py",
            "import os\n\ndef thumbnail(name):\n    os.system(f\"convert {name} thumb.png\")\n",
        ),
        Example::new(
            "a.py",
            "from subprocess import run\ndef f():\n    host = request.args.get('h')\n    run('ping %s' % host, shell=True)\n",
        ),
        Example::new(
            "a.js",
            "const { exec } = require('child_process');\napp.get('/', (req, res) => { const { dir } = req.query; exec(`ls ${dir}`); });",
        ),
        Example::new(
            "a.ts",
            "import * as cp from 'node:child_process';\nfunction f(req: R) { cp.spawn('ls ' + req.body.d, { shell: true }); }",
        ),
        Example::new(
            "a.go",
            "package a\nfunc f(r *http.Request) { exec.Command(\"sh\", \"-c\", fmt.Sprintf(\"ls %s\", r.FormValue(\"d\"))).Run() }",
        ),
        Example::new(
            "A.java",
            "class A { void f(@RequestParam String d) { new ProcessBuilder(\"bash\", \"-c\", \"ls \" + d).start(); } }",
        ),
        Example::new(
            "A.java",
            "class A { void f(R request) { Runtime.getRuntime().exec(request.getParameter(\"c\")); } }",
        ),
        Example::new(
            "a.kt",
            "fun f(dir: String) {\n    ProcessBuilder(\"sh\", \"-c\", \"ls $dir\").start()\n}\n",
        ),
        Example::new(
            "A.cs",
            "class A { void F() { Process.Start(\"cmd.exe\", \"/c dir \" + Request.Query[\"d\"]); } }",
        ),
        Example::new("a.php", "<?php system('ls ' . $_GET['d']);"),
        Example::new("a.php", "<?php function f($dir) { return `ls $dir`; }"),
        Example::new("a.rb", "def show\n  `ls #{params[:d]}`\nend\n"),
        Example::new("a.rb", "def show(dir)\n  system(\"ls #{dir}\")\nend\n"),
        Example::new(
            "a.rs",
            "fn f(dir: &str) { Command::new(\"sh\").arg(\"-c\").arg(format!(\"ls {dir}\")).status(); }",
        ),
        Example::new(
            "a.c",
            "void f(const char *dir) { char line[99]; snprintf(line, 99, \"ls %s\", dir); system(line); }",
        ),
    ],
    good: &[
        Example::new(
            "thumbs.py",
            "import subprocess\n\ndef thumbnail(name):\n    subprocess.run([\"convert\", name, \"thumb.png\"])\n",
        ),
        Example::new(
            "a.py",
            "def f(name, pid: int, args):\n    os.system(f'ls {shlex.quote(name)} {pid} {args}')\n",
        ),
        Example::new(
            "a.py",
            "def f(name):\n    if not re.fullmatch('[a-z]+', name):\n        abort(400)\n    os.system('ls ' + name)\n",
        ),
        Example::new("a.py", "def f(name):\n    os.system('ls ' + name)\nf('a')\n"),
        Example::new(
            "a.py",
            "def f(editor):\n    os.system(editor + ' notes')\n    subprocess.run('ls ' + editor)\n",
        ),
        Example::new(
            "a.js",
            "function f(req) { /a/.exec(req.query.a); db.exec('x ' + req.query.a); }",
        ),
        Example::new("a.rb", "def show\n  system('ls', params[:d])\nend\n"),
        Example::new(
            "a.go",
            "package a\nfunc f(n int, d string) { exec.Command(\"sh\", \"-c\", fmt.Sprintf(\"ls %v \\\"$1\\\"\", n), \"sh\", d) }",
        ),
    ],
    check: Check::Node(&[Kind::Call, Kind::Other], check),
    ..Rule::DEFAULT
};

#[rustfmt::skip]
const SINKS: &[Sink] = &[
    Sink(&[Language::Python], "os.system os.popen subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell", 0..1),
    Sink(SCRIPT, "child_process.exec child_process.execSync shelljs.exec execAsync execPromise", 0..1),
    Sink(&[Language::Php], "system exec shell_exec passthru popen proc_open", 0..1),
    Sink(C_FAMILY, "system popen std.system", 0..1),
];
const RUBY_SINKS: &str = "system exec spawn Kernel.system IO.popen Open3.capture2 Open3.capture2e Open3.capture3 Open3.popen3";
const WITH_SHELL_OPTION: &str = "subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen \
    child_process.spawn child_process.spawnSync child_process.execFile child_process.execFileSync";
const SHELLS: &str = "sh bash zsh dash cmd cmd.exe";

/// Parameters that are meant to be read by the shell, or that hold a number.
const SHELL_TEXT: &str = "cmd command commands cmdline script args arguments argv flags options opts params extra \
    quoted escaped safe pid port count n num self cls";
const TEXT_TYPES: &str = "str string char path";

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Report<'t>> {
    let mut before = String::new();
    for piece in script_of(code, node)? {
        match piece {
            Piece::Text(text) => before += &text,
            Piece::Value(value) => {
                let is_argument = before.trim_start().contains(' ')
                    && !before.trim_end().ends_with([';', '&', '|']);
                let is_unsafe = |it: &Origin<'t>| {
                    it.is_remote || is_argument && is_open_parameter(code, it.node, value)
                };
                if let Some(origin) = origins(code, value).into_iter().find(is_unsafe) {
                    let variant = if origin.is_remote { "request" } else { "parameter" };
                    return Some(
                        Report::at(node)
                            .or_at(value)
                            .variant(variant)
                            .quote("value", origin.shown()),
                    );
                }
                before.push('_');
            }
            Piece::Number(_) => {}
        }
    }
    None
}

/// What this node hands to a shell.
fn script_of<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Vec<Piece<'t>>> {
    let is_backticks = node.grammar() == "shell_command_expression"
        || node.language() == Language::Ruby && node.grammar() == "subshell";
    if is_backticks {
        return Some(node.children().flat_map(|part| code.pieces(part)).collect());
    }
    let call = node.of(Kind::Call)?;
    let script = sunk(code, call, SINKS)
        .pop()
        .or_else(|| implied_script(code, call))
        .or_else(|| script_after_option(call))?;
    Some(code.pieces_through_variables(printed_into(code, script).unwrap_or(script)))
}

fn implied_script<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<Node<'t>> {
    let asks_for_shell =
        |holder: Node| holder.entry_named("shell").and_then(Node::boolean) == Some(true);
    let runs_shell = match call.language() {
        Language::Ruby => {
            call.argument(1).is_none_or(|it| it.is(Kind::Function)) && calls(code, call, RUBY_SINKS)
        }
        language if JVM.contains(&language) => {
            // No shell here: the value is dangerous when it can name the program.
            let is_whole = || {
                matches!(code.pieces_through_variables(call.argument(0)?)[..], [Piece::Value(_)])
                    .then_some(())
            };
            call.is_named("exec")
                && call.receiver()?.is_named("getRuntime runtime")
                && is_whole().is_some()
        }
        _ => {
            calls(code, call, WITH_SHELL_OPTION)
                && (asks_for_shell(call) || call.arguments().any(asks_for_shell))
        }
    };
    call.argument(0).filter(|it| runs_shell && !code.resolve(*it).is(Kind::List))
}

/// The `script` of `sh -c script`, given as arguments, as a list, or by a chain of calls.
fn script_after_option(call: Node<'_>) -> Option<Node<'_>> {
    let starters = "Command CommandContext ProcessBuilder command exec execl execlp execFile spawn spawnSync run call \
        check_call check_output Popen system Start ProcessStartInfo arg args";
    if !call.is_named(starters) {
        return None;
    }
    let chain: Vec<_> =
        std::iter::successors(Some(call), |it| it.receiver()?.of(Kind::Call)).take(4).collect();
    let flat =
        |it: Node<'_>| it.bare().is(Kind::List) || it.grammar() == "array_creation_expression";
    let words = chain.iter().rev().flat_map(|it| it.arguments()).flat_map(|it| match flat(it) {
        true => it
            .descendants()
            .find(|it| it.is(Kind::List))
            .into_iter()
            .flat_map(Node::children)
            .collect(),
        false => vec![it],
    });
    let is_shell = |word: &Node| {
        word.plain_text()
            .and_then(|it| it.rsplit('/').next())
            .is_some_and(|it| is_listed(it, SHELLS))
    };
    let mut rest = words.skip_while(|word| !is_shell(word)).skip_while(is_shell);
    let option = rest.next()?;
    let text = option.descendants().find(|it| it.is(Kind::Text))?.text().to_ascii_lowercase();
    let script = match text.split_once(' ') {
        Some(("-c" | "/c", _)) => option,
        None if is_listed(&text, "-c -lc -ec /c") => rest.next()?,
        _ => return None,
    };
    call.arguments().any(|it| it.contains(script)).then_some(script)
}

/// C builds its command in a buffer.
fn printed_into<'t>(code: &Analysis<'t>, buffer: Node<'t>) -> Option<Node<'t>> {
    let earlier = crate::analysis::within(&code.binding(buffer)?.reads, 0..buffer.index());
    earlier
        .last()?
        .passed_to()
        .filter(|call| buffer.language().is_c() && call.is_named("sprintf snprintf"))
}

fn is_open_parameter<'t>(code: &Analysis<'t>, origin: Node<'t>, value: Node<'t>) -> bool {
    const MOST_CALLS: usize = 32;
    let Some(function) = origin.of(Kind::Parameter).and_then(Node::parent) else { return false };
    let Some((name, own)) = origin.name().zip(function.defined_name()) else { return false };
    let may_be_text = origin.child(Role::Type).is_none_or(|it| has_word(it.text(), TEXT_TYPES))
        && origin.child(Role::Default).is_none_or(|it| !it.is(Kind::Number));
    let mut callers = code
        .mentions(own)
        .iter()
        .take(MOST_CALLS)
        .filter_map(|it| {
            it.parent_as(Kind::Member, Role::Name)
                .unwrap_or(*it)
                .parent_as(Kind::Call, Role::Callee)
        })
        .peekable();
    let gets_constants = callers.peek().is_some()
        && callers.all(|call| call.arguments().all(|it| code.is_constant(it)));
    may_be_text && !gets_constants && !has_word(name, SHELL_TEXT) && value.bare().is(Kind::Name)
}
