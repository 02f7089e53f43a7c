use std::collections::{HashMap, HashSet};

use super::edited::{Edited, added_lines, added_nodes, has_moved, is_touched, unless_announced};
use crate::checks::prelude::*;
use crate::checks::security::decorator_name;
use crate::checks::words::{has_word, words};
use crate::finding::Side;

pub(super) const RULE: Rule = Rule {
    id: "removed-authorization",
    severity: Severity::Error,
    summary: "A check of who may do something is removed, and the action stays",
    reason: "The decorator, middleware, call or early exit that turned other users away is gone, and \
        the code behind it is still there. Not reported when the change adds any such check to the \
        file, moves this one, or says in a commit's message that access is meant to change.",
    is_security: true,
    bad: &[
        Example::new("views.py", "def delete_order(request, id):\n    Order.objects.get(id=id).delete()\n")
            .was("@login_required\ndef delete_order(request, id):\n    Order.objects.get(id=id).delete()\n"),
        Example::new("a.js", "app.post('/drop', drop);").was("app.post('/drop', requireAdmin, drop);"),
        Example::new("a.go", "package a\nfunc f(w W, r R) {\n\tdrop(r)\n}").was("package a\nfunc f(w W, r R) {\n\tif o.UserID != me(r) {\n\t\tw.WriteHeader(http.StatusForbidden)\n\t\treturn\n\t}\n\tdrop(r)\n}"),
        Example::new("a.go", "package a\nfunc f() {\n\tm.Handle(\"/a\", drop)\n}").was("package a\nfunc f() {\n\tm.Handle(\"/a\", requireAuth(drop))\n}"),
        Example::new("a.rb", "def destroy\n  @post.destroy\nend\n").was("def destroy\n  authorize @post\n  @post.destroy\nend\n"),
        Example::new("a.rb", "class A\n  def destroy; end\nend\n").was("class A\n  before_action :authenticate_user!\n  def destroy; end\nend\n"),
        Example::new("A.java", "class A {\n  void drop() { go(); }\n}").was("class A {\n  @PreAuthorize(\"hasRole('ADMIN')\")\n  void drop() { go(); }\n}"),
        Example::new("A.cs", "class A {\n  void Drop() { Go(); }\n}").was("[Authorize]\nclass A {\n  void Drop() { Go(); }\n}"),
        Example::new("a.php", "<?php function f($u) {\n  drop();\n}").was("<?php function f($u) {\n  if (!$u->isAdmin()) throw new E();\n  drop();\n}"),
        Example::new("a.py", "def f(request, post):\n    post.delete()\n").was("def f(request, post):\n    if post.author != request.user:\n        return None\n    post.delete()\n"),
    ],
    good: &[
        Example::new("views.py", "@permission_required(\"orders.delete\")\ndef delete_order(request, id):\n    Order.objects.get(id=id).delete()\n")
            .was("@login_required\ndef delete_order(request, id):\n    Order.objects.get(id=id).delete()\n"),
        Example::new("a.js", "app.get('/a', a);").was("app.get('/a', a);\napp.post('/drop', requireAdmin, drop);"),
        Example::new("a.py", "def f(u):\n    g()\n").was("def f(u):\n    if u.is_admin:\n        return h()\n    g()\n"),
        Example::new("a.js", "function f(a) {\n  if (!canEditReport(a)) return unauthorized();\n  g();\n}").was("function f(a) {\n  if (!canEditSite(a)) return unauthorized();\n  g();\n}"),
        Example::new("a.rb", "class A\n  before_action :admin_required, only: [:drop]\n  def drop; end\nend\n").was("class A\n  before_action :admin_required, :only => [:drop]\n  def drop; end\nend\n"),
        Example::new("a.rb", "class A\n  def index; end\nend\n").was("class A\n  before_action :require_admin, except: [:index]\n  def index; end\n  def drop; end\nend\n"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const DEMANDING: &str =
    "require requires required ensure check verify assert must enforce only guard guards";
const ASKING: &str = "is has can";
const ACCESS: &str = "auth authn authz authenticated authentication authorized authorization login logged signed admin \
    administrator superuser staff permission permissions perm role roles owner ownership jwt csrf access permitted";
const CHECKS: &str = "authorize authorize! Authorize PreAuthorize Secured RolesAllowed authenticate authenticate! \
    authenticate_user! denyAccessUnlessGranted authMiddleware user_passes_test current_user_can can?";
const REFUSALS: &str = "forbidden unauthorized denied 401 403";
const TOPICS: &str = "public anonymous unauthenticated guest guests auth authentication authorization login permission permissions access allow";

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let gone: Vec<_> = Edited::all(change).iter().flat_map(|edited| gone(change, edited)).collect();
    let is_about_access = |it: Node| {
        it.is_leaf()
            && (has_word(it.text(), ACCESS) || has_word(it.text(), REFUSALS) || it.is_named(CHECKS))
    };
    if gone.is_empty() || added_nodes(change).into_iter().any(is_about_access) {
        return Vec::new();
    }
    let lines = added_lines(change);
    let report = |check: Node<'t>| Report::at(check).quote("check", check);
    unless_announced(
        change,
        TOPICS,
        gone.into_iter().filter(|it| !has_moved(change, &lines, *it)).map(report).collect(),
    )
}

fn gone<'t>(change: &Comparison<'_, 't>, edited: &Edited<'t>) -> Vec<Node<'t>> {
    let mut checks: Vec<_> = edited
        .before()
        .filter(|it| is_check(change.old, *it) && is_touched(change, Side::Old, *it))
        .collect();
    if checks.is_empty() {
        return checks;
    }
    let (mut lost, kept) =
        (HashMap::<u64, isize>::new(), edited.after().map(Node::shape).collect::<HashSet<_>>());
    for (node, step) in edited.before().map(|it| (it, 1)).chain(edited.after().map(|it| (it, -1))) {
        *lost.entry(node.shape()).or_default() += step;
    }
    let is_kept = |node: Node| kept.contains(&node.shape());
    let is_lost = |node: Node| lost.get(&node.shape()) > Some(&0);
    // Where the refusal stays, the test was only replaced.
    let refusal = |check: Node<'t>| check.parent_as(Kind::If, Role::Condition)?.child(Role::Then);
    // A filter may only be spelled anew, or go together with the actions that it stood before.
    let filters: HashSet<_> = edited.after().filter_map(filter_name).collect();
    let is_needed = |check: Node| {
        let mut actions = check.later_siblings().filter_map(Node::defined_name);
        filter_name(check).is_none_or(|name| {
            !filters.contains(name) && actions.all(|it| !change.new.mentions(it).is_empty())
        })
    };
    checks.retain(|check| {
        is_lost(*check)
            && is_needed(*check)
            && refusal(*check).is_none_or(is_lost)
            && protects(*check, &is_kept)
    });
    checks
}

fn is_check<'t>(code: &Analysis<'t>, node: Node<'t>) -> bool {
    let is_route_argument = || {
        node.passed_to()
            .and_then(|call| call.argument(0)?.plain_text())
            .is_some_and(|it| it.starts_with('/'))
    };
    match node.kind() {
        Kind::Decorator => decorator_name(node).is_some_and(|name| names_check(name, DEMANDING)),
        _ if node.role() == Role::Condition => turns_away(code, node),
        Kind::Call if let Some(name) = filter_name(node) => names_check(name, DEMANDING),
        Kind::Call | Kind::Name | Kind::Member if is_route_argument() => {
            node.name().is_some_and(|name| {
                names_check(name, DEMANDING) || names_check(name, ASKING) || name == "auth"
            })
        }
        Kind::Call | Kind::Name => {
            node.statement().bare() == node
                && node.name().is_some_and(|name| names_check(name, DEMANDING))
        }
        _ => false,
    }
}

/// What the call puts before all handlers that follow.
fn filter_name(node: Node<'_>) -> Option<&str> {
    let call =
        node.of(Kind::Call).filter(|it| it.is_named("before_action before_filter use Use"))?;
    Some(call.argument(0)?.name()?.trim_start_matches(':'))
}

fn names_check(name: &str, verbs: &str) -> bool {
    is_listed(name, CHECKS)
        || has_word(name, verbs)
            && has_word(name, ACCESS)
            && !words(name).contains(&"skip".to_owned())
}

/// `if not user.is_admin: return`, or any test that answers with a refusal.
fn turns_away<'t>(code: &Analysis<'t>, test: Node<'t>) -> bool {
    let Some(exit) = test.parent_as(Kind::If, Role::Condition).and_then(|it| it.child(Role::Then))
    else {
        return false;
    };
    let is_word = |it: &Node| it.is_leaf() && !it.is(Kind::Text);
    let refuses = |node: Node| {
        node.descendants().take(60).filter(is_word).any(|it| has_word(it.text(), REFUSALS))
    };
    let lacks_right = test.op() == Op::Not
        && test
            .value()
            .and_then(|it| it.bare().name())
            .is_some_and(|name| names_check(name, ASKING));
    let passes_on_error = test
        .descendants()
        .take(20)
        .any(|it| it.is_named("err error e status status_code statusCode StatusCode"));
    let ends_in_macro = exit.last_child().is_some_and(|it| it.has(Flag::Macro));
    (lacks_right || test.chain(Op::Or).into_iter().chain(test.chain(Op::And)).any(tests_ownership))
        && (code.always_exits(exit) || ends_in_macro)
        || refuses(exit) && !passes_on_error && exit.children().count() <= 3
}

/// `post.user_id != current_user.id`
fn tests_ownership(test: Node) -> bool {
    let has = |side: Node, words| {
        side.descendants().take(12).filter_map(Node::name).any(|it| has_word(it, words))
    };
    let pairs = test
        .operands()
        .filter(|_| test.op() == Op::NotEqual)
        .into_iter()
        .flat_map(|(a, b)| [(a, b), (b, a)]);
    pairs.into_iter().any(|(owner, user)| {
        has(owner, "user owner author")
            && has(user, "user")
            && has(user, "session auth current logged request req")
    })
}

/// Whether what stood behind the check is still there.
fn protects(check: Node, is_kept: &dyn Fn(Node) -> bool) -> bool {
    let statement = check.statement();
    match check.passed_to() {
        _ if check.is(Kind::Decorator) => check
            .parent()
            .is_some_and(|owner| owner.is(Kind::Function) || owner.body().is_some_and(is_kept)),
        Some(route) => {
            let is_last = check.next_sibling().is_none();
            route.argument(0).is_some_and(is_kept)
                && (!is_last || check.argument(0).is_some_and(is_kept))
        }
        None => {
            let mut behind =
                statement.later_siblings().take(50).flat_map(|it| it.descendants().take(200));
            behind.any(|it| matches!(it.kind(), Kind::Call | Kind::Function) && is_kept(it))
        }
    }
}
