//! A node while it is being lowered: still free to be rewritten by its language.

use std::ops::Range;

use super::table::Fate;
use super::vocabulary::{Flag, Flags, Kind, Op, Role};

#[derive(Debug, Clone)]
pub(super) struct Draft {
    pub grammar: &'static str,
    pub grammar_id: u16,
    pub field: &'static str,
    pub fate: Fate,
    pub kind: Kind,
    pub role: Role,
    pub op: Op,
    pub operator: Range<u32>,
    pub flags: Flags,
    pub span: Range<u32>,
    /// A digest of the keywords and punctuation that were dropped from among the children.
    pub tokens: u32,
    /// Levels below this node, so that rewriting cannot outgrow the limit on depth unseen.
    pub height: u32,
    pub children: Vec<Draft>,
}

impl Draft {
    /// A node that the grammar does not have.
    pub fn leaf(kind: Kind, role: Role, span: Range<u32>) -> Self {
        Self {
            grammar: "",
            grammar_id: u16::MAX,
            field: "",
            fate: Fate::Node,
            kind,
            role,
            op: Op::None,
            operator: span.start..span.start,
            flags: Flags::default(),
            span,
            tokens: 0,
            height: 0,
            children: Vec::new(),
        }
    }

    /// A new node that spans `children`.
    pub fn around(kind: Kind, role: Role, children: Vec<Self>) -> Self {
        let start = children.iter().map(|child| child.span.start).min().unwrap_or(0);
        let end = children.iter().map(|child| child.span.end).max().unwrap_or(0);
        let mut draft = Self { children, ..Self::leaf(kind, role, start..end) };
        draft.measure();
        draft
    }

    pub fn measure(&mut self) {
        self.height = self.children.iter().map(|child| child.height + 1).max().unwrap_or(0);
    }

    pub fn text<'s>(&self, source: &'s str) -> &'s str {
        source.get(self.span.start as usize..self.span.end as usize).unwrap_or_default()
    }

    pub fn is_token(&self) -> bool {
        self.fate == Fate::Token
    }

    pub fn has_token(&self, token: &str) -> bool {
        self.children.iter().any(|child| child.is_token() && child.grammar == token)
    }

    pub fn has_part(&self, wanted: impl Fn(&Self) -> bool) -> bool {
        self.children.iter().any(|child| !child.is_token() && wanted(child))
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.has_part(|child| child.role == role)
    }

    pub fn part_count(&self) -> usize {
        self.children.iter().filter(|child| !child.is_token()).count()
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.flags.has(flag)
    }

    pub fn with_role(mut self, role: Role) -> Self {
        self.role = role;
        self
    }

    /// The children that are more than tokens.
    pub fn parts(&mut self) -> impl DoubleEndedIterator<Item = &mut Self> {
        self.children.iter_mut().filter(|child| !child.is_token())
    }

    pub fn all(&mut self, role: Role) -> impl Iterator<Item = &mut Self> {
        self.parts().filter(move |child| child.role == role)
    }

    pub fn child(&mut self, role: Role) -> Option<&mut Self> {
        self.all(role).next()
    }

    pub fn take(&mut self, role: Role) -> Option<Self> {
        let at = self.children.iter().position(|child| child.role == role && !child.is_token())?;
        Some(self.children.remove(at))
    }

    pub fn drop_tokens(&mut self) {
        let is_layout =
            |token: &str| matches!(token, "(" | ")" | "{" | "}" | "," | ";" | "'" | "\"" | "\n");
        for token in self.children.iter().filter(|child| child.is_token()) {
            if !is_layout(token.grammar) {
                self.tokens = self.tokens.wrapping_mul(1021).wrapping_add(token.grammar_id.into());
            }
        }
        self.children.retain(|child| !child.is_token());
    }

    pub fn rename_role(&mut self, from: Role, to: Role) {
        self.all(from).for_each(|child| child.role = to);
    }

    /// Gives `role` to the parts without one that follow `token`.
    pub fn role_after(&mut self, token: &str, role: Role) {
        let rest = self.children.iter_mut().skip_while(|c| !c.is_token() || c.grammar != token);
        rest.filter(|child| !child.is_token() && child.role == Role::Part)
            .for_each(|child| child.role = role);
    }

    /// Marks the identifier in this role as one that scopes say nothing about.
    pub fn word(&mut self, role: Role) {
        self.all(role).filter(|child| child.kind == Kind::Name).for_each(|c| c.kind = Kind::Word);
    }

    /// Puts a new node in this one's place, with this one as its child in `role`.
    pub fn wrap(&mut self, kind: Kind, role: Role) {
        let placeholder = Self::leaf(kind, self.role, self.span.clone());
        let inner = std::mem::replace(self, placeholder);
        self.field = inner.field;
        self.children = vec![inner.with_role(role)];
        self.measure();
    }

    pub fn negate(&mut self) {
        self.wrap(Kind::Unary, Role::Value);
        self.op = Op::Not;
    }

    /// Moves the children that `belongs` picks into one new node, where the first of them stood.
    pub fn gather(
        &mut self,
        kind: Kind,
        role: Role,
        belongs: impl Fn(&Self) -> bool,
    ) -> Option<&mut Self> {
        let belongs = |child: &Self| !child.is_token() && belongs(child);
        let at = self.children.iter().position(belongs)?;
        let members = self.children.extract_if(.., |child| belongs(child)).collect();
        self.children.insert(at, Self::around(kind, role, members));
        self.children.get_mut(at)
    }

    /// Makes the children in `role` the parts of one new node in that role.
    pub fn gather_role(&mut self, kind: Kind, role: Role) {
        if let Some(gathered) = self.gather(kind, role, |child| child.role == role) {
            gathered.rename_role(role, Role::Part);
        }
    }

    /// For grammars in which a call has its own `Object` and `Name`, and no callee.
    pub fn gather_callee(&mut self) {
        self.word(Role::Name);
        if self.child(Role::Object).is_none() {
            return self.rename_role(Role::Name, Role::Callee);
        }
        let optional = self.has(Flag::Optional);
        let in_callee = |child: &Self| matches!(child.role, Role::Object | Role::Name);
        if let Some(callee) = self.gather(Kind::Member, Role::Callee, in_callee)
            && optional
        {
            callee.flags.set(Flag::Optional);
        }
    }

    /// Turns `static int a, b` into one `Declare` each, with the type and modifiers of the whole.
    pub fn split_declaration(&mut self) {
        let shared_type = self.take(Role::Type);
        let decorators: Vec<_> =
            self.children.extract_if(.., |child| child.role == Role::Decorator).collect();
        let start = self.span.start;
        if let Some(first) = self.parts().next() {
            first.span.start = first.span.start.min(start);
            first.children.splice(0..0, decorators);
        }
        if let Some(shared) = shared_type {
            for declare in self.parts().filter(|child| child.kind == Kind::Declare) {
                declare.children.insert(0, Self::leaf(Kind::Type, Role::Type, shared.span.clone()));
            }
        }
        self.fate = Fate::Splice;
    }

    /// Splits the text of a string around the names that `find` reports in it, each as the range
    /// of its whole placeholder and the range of the name.
    pub fn interpolate(
        &mut self,
        source: &str,
        find: impl Fn(&str) -> Vec<(Range<usize>, Range<usize>)>,
    ) {
        self.join_texts();
        for child in std::mem::take(&mut self.children) {
            if child.kind != Kind::Text {
                self.children.push(child);
                continue;
            }
            let at = |offset: usize| child.span.start + offset as u32;
            let mut done = child.span.start;
            for (hole, name) in find(child.text(source)) {
                self.children.push(Self::leaf(Kind::Text, Role::Part, done..at(hole.start)));
                self.children.push(Self::leaf(
                    Kind::Name,
                    Role::Part,
                    at(name.start)..at(name.end),
                ));
                done = at(hole.end);
            }
            self.children.push(Self::leaf(Kind::Text, Role::Part, done..child.span.end));
        }
        self.children.retain(|child| !child.span.is_empty());
    }

    /// Makes one `Text` of those that touch.
    pub fn join_texts(&mut self) {
        self.children.dedup_by(|next, text| {
            let touch = (text.kind, next.kind) == (Kind::Text, Kind::Text)
                && text.span.end == next.span.start;
            if touch {
                text.span.end = next.span.end;
            }
            touch
        });
    }

    /// For a literal that the grammar leaves whole: its text is all but the quotes.
    pub fn unquote(&mut self, opening: u32) {
        let start = (self.span.start + opening).min(self.span.end);
        let inside = start..self.span.end.saturating_sub(1).max(start);
        self.children = vec![Self::leaf(Kind::Text, Role::Part, inside)];
    }
}
