use std::collections::{HashMap, HashSet};

use crate::analysis::Piece;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "unsanitized-file-name",
    severity: Severity::Error,
    summary: "A name is no longer reduced to its base name before it is joined to a path",
    reason: "With `../` in it, or as an absolute path, the name leads out of the folder. Reported \
        when the same value reached a path through `basename` or its like before the change and \
        reaches one without it now, unless the function gains another check of the path.",
    is_security: true,
    aliases: "G304",
    bad: &[
        Example::new("upload.py", "import os\n\ndef target(folder, upload):\n    name = upload.filename\n    return os.path.join(folder, name)\n")
            .was("import os\n\ndef target(folder, upload):\n    name = os.path.basename(upload.filename)\n    return os.path.join(folder, name)\n")
            .fixed("name = os.path.basename(upload.filename)"),
        Example::new("a.py", "def f(d, n):\n    return open(d / n)\n").was("def f(d, n):\n    n = Path(n).name\n    return open(d / n)\n"),
        Example::new("a.py", "def f(d, n):\n    return open(f'{d}/{n}')\n").was("from w import secure_filename\ndef f(d, n):\n    return open(f'{d}/{secure_filename(n)}')\n"),
        Example::new("a.js", "f(path.join(d, req.params.n));").was("f(path.join(d, path.basename(req.params.n)));").fixed("f(path.join(d, path.basename(req.params.n)));"),
        Example::new("a.go", "package p\nfunc f(n string) {\ng(filepath.Join(d, filepath.Clean(n))) }").was("package p\nfunc f(n string) {\ng(filepath.Join(d, filepath.Base(n))) }")
            .fixed("g(filepath.Join(d, filepath.Base(n))) }"),
        Example::new("a.rs", "fn f(n: &str) {\nlet p = d.join(n); }").was("fn f(n: &str) {\nlet b = Path::new(n).file_name().unwrap();\nlet p = d.join(b); }"),
        Example::new("A.java", "class A { File f(String n) {\nreturn new File(d, n); } }").was("class A { File f(String n) {\nreturn new File(d, new File(n).getName()); } }")
            .fixed("return new File(d, new File(n).getName()); } }"),
        Example::new("a.php", "<?php\nreadfile($d . $_GET['n']);").was("<?php\nreadfile($d . basename($_GET['n']));").fixed("readfile($d . basename($_GET['n']));"),
    ],
    good: &[
        Example::new("upload.py", "import os\n\ndef target(folder, upload):\n    return os.path.join(folder, os.path.basename(upload.filename))\n")
            .was("import os\n\ndef target(folder, upload):\n    name = os.path.basename(upload.filename)\n    return os.path.join(folder, name)\n"),
        Example::new("a.py", "def f(d, n):\n    return os.path.join(d, n)\n"),
        Example::new("a.py", "def f(d, n):\n    return os.path.join(d, secure_filename(n))\n").was("def f(d, n):\n    return os.path.join(d, basename(n))\n"),
        Example::new("a.py", "def f(d, n):\n    p = (d / n).resolve()\n    if not p.is_relative_to(d):\n        raise E\n").was("def f(d, n):\n    p = d / basename(n)\n"),
        Example::new("a.py", "def f(n):\n    print('Saved ' + n)\n").was("def f(n):\n    print('Saved ' + basename(n))\n"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const REDUCERS: &str = "basename Base GetFileName getName getFileName file_name secure_filename \
    get_valid_filename sanitize_filename sanitize_file_name sanitizeFilename sanitizeFileName sanitize";
const JOINERS: &str = "join Join Combine resolve joinpath File Path Paths.get Path.of";
/// They leave `../` in place.
const WRAPPERS: &str = "str String Path File new get of from unwrap expect unwrap_or_default ok_or to_str toString \
    to_string to_owned to_string_lossy strip trim lower toLowerCase Clean normpath normalize unquote decodeURIComponent";
const OTHER_CHECKS: &str = "is_relative_to relative_to relative Rel commonpath commonprefix startswith startsWith \
    StartsWith starts_with start_with? str_starts_with HasPrefix IsLocal safe_join SecureJoin";
const MOST_STEPS: usize = 32;

/// One value on its way into a path.
struct Flow<'t> {
    join: Node<'t>,
    source: Node<'t>,
    /// The last whole operand or assigned expression that was followed.
    carrier: Node<'t>,
    reducer: Option<Node<'t>>,
}

impl<'t> Flow<'t> {
    fn key(&self) -> (Option<&'t str>, u64) {
        (self.join.ancestors().find_map(Node::defined_name), self.source.shape())
    }
}

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let mentions = |word| !change.old.mentions(word).is_empty();
    if !REDUCERS.split_whitespace().any(mentions)
        && !(mentions("name") && (mentions("Path") || mentions("PurePath")))
    {
        return Vec::new();
    }
    let (reduced, raw): (Vec<_>, Vec<_>) =
        flows(change.old).into_iter().partition(|it| it.reducer.is_some());
    let was_raw: HashSet<_> = raw.iter().map(Flow::key).collect();
    let was_reduced: HashMap<_, _> = reduced.iter().map(|it| (it.key(), it)).collect();
    let [old_checks, new_checks] = [change.old, change.new].map(other_checks);
    let report = |now: Flow<'t>| {
        let key = now.key();
        let before =
            was_reduced.get(&key).filter(|_| now.reducer.is_none() && !was_raw.contains(&key))?;
        if new_checks.get(&key.0) > old_checks.get(&key.0) {
            return None;
        }
        let reducer = before.reducer?;
        let report = Report::at(now.carrier).or_at(now.join).or_at(reducer);
        Some(
            report
                .quote("name", now.source)
                .quote("reducer", reducer)
                .fix_if(restore(change, before, &now)),
        )
    };
    flows(change.new).into_iter().filter_map(report).collect()
}

/// The old expression, if it stood in the same place and all its names still mean something.
fn restore<'t>(
    change: &Comparison<'_, 't>,
    before: &Flow<'t>,
    now: &Flow<'t>,
) -> Option<(std::ops::Range<usize>, &'t str)> {
    let is_lost = |name: Node<'t>| {
        change.old.binding(name).is_some()
            && change.new.binding_at(name.text(), now.carrier).is_none()
    };
    let fits = before.carrier.role() == now.carrier.role()
        && before.carrier.contains(before.reducer?)
        && before.carrier.contains(before.source)
        && now.carrier.contains(now.source);
    (fits && !before.carrier.descendants().any(is_lost))
        .then(|| (now.carrier.span(), before.carrier.text()))
}

/// How often each function tests a path in some other way.
fn other_checks<'t>(code: &Analysis<'t>) -> HashMap<Option<&'t str>, usize> {
    let is_check = |it: &Node| {
        let validates = it.name().is_some_and(|name| {
            ["valid", "safe"].iter().any(|word| name.to_ascii_lowercase().contains(word))
        });
        it.is(Kind::Call) && (it.is_named(OTHER_CHECKS) || validates)
            || it.is(Kind::Text) && it.text() == ".."
    };
    let mut counts = HashMap::new();
    for check in code.tree.nodes().filter(is_check) {
        *counts.entry(check.ancestors().find_map(Node::defined_name)).or_default() += 1;
    }
    counts
}

fn flows<'t>(code: &Analysis<'t>) -> Vec<Flow<'t>> {
    let from =
        |join| joined_parts(code, join).into_iter().flat_map(move |part| follow(code, join, part));
    code.tree.nodes().flat_map(from).collect()
}

/// What this node puts below a folder.
fn joined_parts<'t>(code: &Analysis<'t>, node: Node<'t>) -> Vec<Node<'t>> {
    if node.is(Kind::Binary) && node.op() == Op::Divide {
        return node.all(Role::Right).collect();
    }
    if node.is(Kind::Call) && node.has_path(JOINERS) {
        let has_own_folder = node.argument(1).is_none()
            && node.receiver().is_some_and(|it| !it.is(Kind::String))
            && !node.is_named("get of Path");
        return node.arguments().skip(usize::from(!has_own_folder)).collect();
    }
    if node.is_literal() || !code.builds_string(node) {
        return Vec::new();
    }
    let pieces = code.pieces(node);
    let below_folder = |pair: &[Piece<'t>]| match pair {
        [Piece::Text(text), Piece::Value(name)]
            if text.ends_with(['/', '\\']) && !text.contains("://") =>
        {
            Some(*name)
        }
        [Piece::Value(_), Piece::Value(name)] => Some(*name),
        _ => None,
    };
    pieces.windows(2).filter_map(below_folder).collect()
}

fn follow<'t>(code: &Analysis<'t>, join: Node<'t>, part: Node<'t>) -> Vec<Flow<'t>> {
    let (mut flows, mut rest) =
        (Vec::new(), vec![Flow { join, source: part, carrier: part, reducer: None }]);
    for _ in 0..MOST_STEPS {
        let Some(flow) = rest.pop() else { break };
        let node = flow.source.bare();
        let is_path_name = node.is(Kind::Member)
            && node.is_named("name")
            && node.object().is_some_and(|it| code.resolve(it).is_named("Path PurePath"));
        let reduces = is_path_name || node.is(Kind::Call) && node.is_named(REDUCERS);
        let inner = match node.kind() {
            Kind::Member if reduces => node.object(),
            Kind::Call if node.is_named("expect ok_or") => node.receiver(),
            Kind::Call if node.is_named("get") && !node.has_path("Paths.get") => None,
            Kind::Call if reduces || node.is_named(WRAPPERS) => {
                node.argument(0).or(node.receiver())
            }
            _ => None,
        };
        let writers = code.reaching(node).unwrap_or_default();
        let values: Vec<_> = writers
            .iter()
            .filter(|it| it.target().is_some_and(|it| it.is(Kind::Name)))
            .filter_map(|it| it.value())
            .collect();
        if let Some(source) = inner {
            rest.push(Flow { source, reducer: flow.reducer.or(reduces.then_some(node)), ..flow });
        } else if !values.is_empty() {
            let carrier = |value| if flow.reducer.is_some() { flow.carrier } else { value };
            rest.extend(values.into_iter().map(|source| Flow {
                source,
                carrier: carrier(source),
                ..flow
            }));
        } else if !node.is_literal() && code.builds_string(node) {
            let values = code
                .pieces(node)
                .into_iter()
                .filter_map(|it| if let Piece::Value(it) = it { Some(it) } else { None });
            rest.extend(values.filter(|it| *it != node).map(|source| Flow {
                source,
                carrier: source,
                ..flow
            }));
        } else if !node.is_literal() {
            flows.push(Flow { source: node, ..flow });
        }
    }
    flows
}
