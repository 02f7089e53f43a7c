use std::ops::Range;

use crate::analysis::{Binding, Origin, writer};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "effect-without-dependencies",
    summary: "A React effect without a dependency list sets state or fetches",
    reason: "Such an effect runs after every render, and setting state causes the next render. Not \
        reported when a condition guards the call, or when only an event handler or the clean-up \
        makes it. The suggested list holds the props and state that the effect reads.",
    languages: &[Language::JavaScript, Language::TypeScript],
    aliases: "exhaustive-deps useExhaustiveDependencies",
    bad: &[
        Example::new("Profile.jsx", "function Profile({ id }) {\n  const [user, setUser] = useState(null);\n  useEffect(() => {\n    loadUser(id).then(setUser);\n  });\n  return <Card user={user} />;\n}\n").fixed("}, [id]);"),
        Example::new("a.tsx", "const A = () => {\nconst [n, setN] = useState(0);\nReact.useEffect(() => { setN(n + 1); });\n};"),
        Example::new("a.js", "function A(props) {\nuseEffect(() => {\nasync function load() { await fetch(props.url); }\nload();\n});\n}").fixed("}, [props.url]);"),
        Example::new("a.js", "function A() {\nuseEffect(() => {\naxios.get('/a');\n});\n}").was("function A() {\nuseEffect(() => {\naxios.get('/a');\n}, []);\n}").fixed("}, []);"),
    ],
    good: &[
        Example::new("Profile.jsx", "function Profile({ id }) {\n  const [user, setUser] = useState(null);\n  useEffect(() => {\n    loadUser(id).then(setUser);\n  }, [id]);\n  return <Card user={user} />;\n}\n"),
        Example::new("a.js", "function A({ t }) { useEffect(() => { document.title = t; el.setAttribute('a', t); setTimeout(f, 1); }); }"),
        Example::new("a.js", "function A() { const [w, setW] = useState(0); useEffect(() => { if (w !== width()) setW(width()); }); }"),
        Example::new("a.js", "function A() { const [w, setW] = useState(0); useEffect(() => { const h = () => setW(1); on('a', h); return () => setW(0); }); }"),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

/// Functions followed from one effect.
const MOST_FUNCTIONS: usize = 16;

fn check<'t>(code: &Analysis<'t>, hook: Node<'t>) -> Option<Report<'t>> {
    if !hook.is_named("useEffect useLayoutEffect") || hook.argument(1).is_some() {
        return None;
    }
    let effect = function_behind(code, hook.argument(0)?)?;
    let calls = unconditional_calls(code, effect);
    let setter = calls.iter().find(|callee| is_setter(code, **callee));
    let fetcher =
        calls.iter().find(|callee| callee.is_named("fetch") || callee.base().is_named("axios ky"));
    let (variant, callee) = setter.map(|it| ("state", *it)).or(fetcher.map(|it| ("fetch", *it)))?;
    let report = Report::at(hook).or_at(callee).variant(variant).quote("call", callee);
    Some(report.fix_if(dependency_list(code, hook, effect, &calls)))
}

fn function_behind<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Node<'t>> {
    let declared = || writer(code.binding(node)?.declaration)?.of(Kind::Function);
    let value = code.resolve(node);
    let value = if value.is_named("useCallback") { value.argument(0)? } else { value };
    value.of(Kind::Function).or_else(declared)
}

/// What the effect calls each time it runs, at once or when a promise or timer is done.
fn unconditional_calls<'t>(code: &Analysis<'t>, effect: Node<'t>) -> Vec<Node<'t>> {
    let (mut functions, mut callees) = (vec![effect], Vec::new());
    for index in 0..MOST_FUNCTIONS {
        let Some(function) = functions.get(index).copied() else { break };
        for call in function.local_descendants().filter(|it| it.is(Kind::Call)) {
            // A flag that the clean-up lowers only stops an outdated answer.
            let is_own_flag = |test: Node<'t>| {
                code.binding(test).is_some_and(|it| it.escapes && effect.contains(it.declaration))
            };
            if code.guards(call).iter().any(|guard| !is_own_flag(guard.test)) {
                continue;
            }
            let continuations =
                call.arguments().filter(|_| call.is_named("then finally setTimeout"));
            for callee in call.callee().into_iter().chain(continuations) {
                match function_behind(code, callee) {
                    Some(inner) if !functions.contains(&inner) => functions.push(inner),
                    Some(_) => {}
                    None => callees.push(callee),
                }
            }
        }
    }
    callees
}

/// The hook whose result declares this variable, and the variable's place in that result.
fn hook_of<'t>(binding: &Binding<'t>) -> Option<(&'t str, usize)> {
    let hook = writer(binding.declaration)?.value()?.bare().of(Kind::Call)?.name()?;
    let in_list = binding.declaration.parent().filter(|it| it.is(Kind::List));
    let is_second = in_list.is_some_and(|list| {
        list.text()[..binding.declaration.span().start - list.span().start].contains(',')
    });
    Some((hook, usize::from(is_second)))
}

fn is_setter<'t>(code: &Analysis<'t>, callee: Node<'t>) -> bool {
    let is_named_so = callee.is(Kind::Name)
        && callee.text().strip_prefix("set").is_some_and(|it| it.starts_with(char::is_uppercase));
    match code.binding(callee) {
        Some(binding) if matches!(hook_of(binding), Some(("useState" | "useReducer", 1))) => true,
        Some(binding) => is_named_so && binding.is_local(),
        None => is_named_so && !callee.is_named("setTimeout setInterval setImmediate"),
    }
}

/// None when a list would not help: the effect reads state that it sets, or something that is
/// made anew in each render.
fn dependency_list<'t>(
    code: &Analysis<'t>,
    hook: Node<'t>,
    effect: Node<'t>,
    callees: &[Node<'t>],
) -> Option<(Range<usize>, String)> {
    let source = |name: Node<'t>| writer(code.binding(name)?.declaration);
    let own_state: Vec<_> =
        callees.iter().filter(|it| is_setter(code, **it)).filter_map(|it| source(*it)).collect();
    let mut list: Vec<&str> = Vec::new();
    for name in effect.descendants().filter(|_| hook.contains(effect)) {
        let Some(binding) =
            code.binding(name).filter(|it| it.is_local() && !effect.contains(it.declaration))
        else {
            continue;
        };
        let hook = hook_of(binding);
        if matches!(hook, Some(("useState" | "useReducer", 1) | ("useRef", _))) {
            continue;
        }
        let declared = source(name)?;
        let is_fresh = binding.origin == Origin::Function
            || declared.value().is_some_and(|it| {
                matches!(it.kind(), Kind::Function | Kind::Map | Kind::List)
                    || it.is(Kind::Call) && !hook.is_some_and(|(name, _)| name.starts_with("use"))
            });
        if is_fresh || binding.origin != Origin::Parameter && own_state.contains(&declared) {
            return None;
        }
        let read = name
            .parent_as(Kind::Member, Role::Object)
            .filter(|_| name.text() == "props")
            .unwrap_or(name);
        if !list.contains(&read.text()) {
            list.push(read.text());
        }
    }
    let end = hook.argument(0).filter(|it| *it == effect)?.span().end;
    Some((end..end, format!(", [{}]", list.join(", "))))
}
