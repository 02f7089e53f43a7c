//! Which conditions are known to have held or failed when a node runs.

use std::collections::HashMap;

use super::Analysis;
use crate::syntax::{Flag, Kind, Language, Node, Op, Role};

/// Early exits looked at in each enclosing block, nearest first.
const MOST_EARLY_EXITS: usize = 24;

/// A test and how it came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Guard<'t> {
    pub test: Node<'t>,
    pub holds: bool,
}

impl<'t> Guard<'t> {
    /// What follows for certain: `!(a || b)` gives `a` and `b`, both failed.
    pub fn split(test: Node<'t>, holds: bool) -> Vec<Self> {
        let (mut guards, mut rest) = (Vec::new(), vec![Self { test, holds }]);
        while let Some(Self { test, holds }) = rest.pop() {
            match (test.kind(), test.op(), holds) {
                (Kind::Unary, Op::Not, _) => {
                    rest.extend(test.value().map(|test| Self { test, holds: !holds }))
                }
                (Kind::Binary, Op::And, true) | (Kind::Binary, Op::Or, false) => {
                    rest.extend(test.children().map(|test| Self { test, holds }));
                }
                _ => guards.push(Self { test, holds }),
            }
        }
        guards
    }

    /// The comparison that is true, with a literal on the right if there is one.
    pub fn comparison(self) -> Option<(Node<'t>, Op, Node<'t>)> {
        let (left, right) = self.test.of(Kind::Binary)?.operands()?;
        let failed = self.test.op().negated()?;
        let op = if self.holds { self.test.op() } else { failed };
        let is_reversed = left.is_literal() && !right.is_literal() && op.is_comparison();
        Some(if is_reversed { (right, op.mirrored(), left) } else { (left, op, right) })
    }

    /// The value that is compared with null, and whether it is null. For `(p = f()) == NULL`, `p`.
    pub fn null_test(self) -> Option<(Node<'t>, bool)> {
        let (subject, is_null) = match self.comparison() {
            Some((subject, op @ (Op::Equal | Op::NotEqual), other)) if other.is(Kind::Null) => {
                (subject, op == Op::Equal)
            }
            Some(_) => return None,
            None if self.test.is(Kind::Call) && self.test.is_named("nil?") => {
                (self.test.receiver()?, self.holds)
            }
            None if self.test.is(Kind::Call) && self.test.is_named("is_null isNull") => {
                // Only a smart pointer can be asked. `p->is_null()` is about what `p` points to.
                let is_direct = matches!(self.test.language(), Language::Cpp | Language::Rust)
                    && self.test.callee()?.op() != Op::Dereference;
                (self.test.argument(0).or(self.test.receiver().filter(|_| is_direct))?, self.holds)
            }
            None => return None,
        };
        Some((assigned_place(subject), is_null))
    }

    /// Like [`Self::null_test`], but also for a bare `if (x)` where that rules out null.
    pub fn presence_test(self) -> Option<(Node<'t>, bool)> {
        let subject = assigned_place(self.test);
        let tests_booleans_only = matches!(
            subject.language(),
            Language::Go
                | Language::Rust
                | Language::Java
                | Language::CSharp
                | Language::Kotlin
                | Language::Shell
        );
        let is_place = matches!(subject.kind(), Kind::Name | Kind::Member | Kind::Index);
        self.null_test().or((is_place && !tests_booleans_only).then_some((subject, !self.holds)))
    }
}

fn assigned_place(node: Node<'_>) -> Node<'_> {
    node.target().filter(|_| matches!(node.kind(), Kind::Assign | Kind::Declare)).unwrap_or(node)
}

impl<'t> Analysis<'t> {
    /// The tests that were passed on every way to this node within its function, nearest first.
    /// What they tested may have changed since: see [`Self::is_unchanged`].
    pub fn guards(&self, node: Node<'t>) -> Vec<Guard<'t>> {
        let before = self.guard_before.get_or_init(|| self.link_early_exits());
        let mut guards = Vec::new();
        for inner in node.outwards() {
            let earlier =
                std::iter::successors(before.get(&inner), |statement| before.get(statement));
            let passed = earlier.take(MOST_EARLY_EXITS).flat_map(|it| self.passed_after(*it));
            for Guard { test, holds } in passed.chain(entered_by(inner)) {
                guards.extend(Guard::split(test, holds));
            }
        }
        guards
    }

    fn link_early_exits(&self) -> HashMap<Node<'t>, Node<'t>> {
        let mut links = HashMap::new();
        for block in self
            .tree
            .nodes()
            .filter(|it| matches!(it.kind(), Kind::Block | Kind::File | Kind::IfDefined))
        {
            let mut nearest = None;
            for statement in block.all(Role::Part) {
                if statement.is(Kind::Label) {
                    nearest = None;
                }
                links.extend(nearest.map(|guard| (statement, guard)));
                if !self.passed_after(statement).is_empty() {
                    nearest = Some(statement);
                }
            }
        }
        links
    }

    /// What is known of the code that follows this statement, because otherwise it leaves.
    fn passed_after(&self, statement: Node<'t>) -> Vec<Guard<'t>> {
        let exits = |node: Node<'t>, role| node.child(role).is_some_and(|it| self.always_exits(it));
        let guard = |test: Option<Node<'t>>, holds| test.map(|test| Guard { test, holds });
        let mut passed = Vec::new();
        match statement.kind() {
            Kind::Assert => passed.extend(guard(statement.condition(), true)),
            Kind::Binary if statement.op().is_logical() && exits(statement, Role::Right) => {
                passed.extend(guard(statement.child(Role::Left), statement.op() == Op::Or));
            }
            Kind::If => {
                let mut link = Some(statement);
                while let Some(branch) = link.take() {
                    if exits(branch, Role::Then) {
                        passed.extend(guard(branch.condition(), false));
                        link = branch.child(Role::Else).and_then(|it| it.of(Kind::If));
                    } else if exits(branch, Role::Else) {
                        passed.extend(guard(branch.condition(), true));
                    }
                }
            }
            _ => {}
        }
        passed
    }
}

/// The test of the parent that leads into this node.
fn entered_by(node: Node<'_>) -> Option<Guard<'_>> {
    let parent = node.parent()?;
    let (test, holds) = match (parent.kind(), node.role()) {
        // In a `switch` without a value, each case is a test.
        (Kind::Case, Role::Body)
            if parent.parent()?.value().is_none()
                && parent.all(Role::Pattern).count() == 1
                && parent.parent()?.grammar() != "select_statement" =>
        {
            (parent.child(Role::Pattern)?, true)
        }
        (Kind::If | Kind::Ternary, Role::Then)
        | (Kind::Case, Role::Body)
        | (Kind::Comprehension, Role::Value) => (parent.condition()?, true),
        (Kind::Loop, Role::Body | Role::Update) if !parent.has(Flag::BodyFirst) => {
            (parent.condition()?, true)
        }
        (Kind::If | Kind::Ternary, Role::Else) => (parent.condition()?, false),
        (Kind::Binary, Role::Right) if parent.op().is_logical() => {
            (parent.child(Role::Left)?, parent.op() == Op::And)
        }
        _ => return None,
    };
    Some(Guard { test, holds })
}
