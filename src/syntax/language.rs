//! Which language a file is in, and what the layers above may know about it.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::draft::Draft;
use super::languages::SPECS;
use super::table::{Row, Table};
use super::view::is_listed;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Go,
    Rust,
    Java,
    CSharp,
    C,
    Cpp,
    Php,
    Ruby,
    Kotlin,
    Shell,
    Swift,
    Yaml,
    Dockerfile,
    Hcl,
}

impl Language {
    /// Those in which programs are written.
    pub const CODE: &[Self] = &[
        Self::Python,
        Self::JavaScript,
        Self::TypeScript,
        Self::Go,
        Self::Rust,
        Self::Java,
        Self::CSharp,
        Self::C,
        Self::Cpp,
        Self::Php,
        Self::Ruby,
        Self::Kotlin,
        Self::Shell,
    ];

    pub fn of_file(path: &str, source: &str) -> Option<Self> {
        Spec::detect(path, source).map(|spec| spec.language)
    }

    fn specs(self) -> impl Iterator<Item = &'static Spec> {
        SPECS.iter().copied().filter(move |spec| spec.language == self)
    }

    pub fn name(self) -> &'static str {
        self.specs().next().map_or("", |spec| spec.name)
    }

    pub fn traits(self) -> &'static Traits {
        self.specs().next().map_or(&Traits::PLAIN, |spec| &spec.traits)
    }

    pub fn grammars(self) -> impl Iterator<Item = tree_sitter::Language> {
        self.specs().map(|spec| (spec.grammar)())
    }

    pub fn is_script(self) -> bool {
        matches!(self, Self::JavaScript | Self::TypeScript)
    }

    pub fn is_c(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }
}

/// What assigning to a name does when no declaration in the function has introduced it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Assignment {
    /// Writes to whatever outer declaration there is.
    Writes,
    /// Makes it a variable of the whole function.
    Declares,
    /// Writes to a variable that is in sight, and otherwise makes a new one.
    DeclaresIfNew,
    /// Makes it a variable of the file.
    DeclaresGlobally,
}

/// The differences in meaning that the common form does not level out.
#[derive(Debug)]
pub struct Traits {
    pub assignment: Assignment,
    /// A second declaration in the same block makes a second variable.
    pub redeclaring_shadows: bool,
    /// A variable is in sight all through its block, not only after its declaration.
    pub declarations_hoist: bool,
    /// A named function cannot see the variables around it.
    pub functions_are_closed: bool,
    /// A method reaches the members of its class without `this`.
    pub members_are_in_scope: bool,
    /// A lower-case name in a case's pattern declares a variable.
    pub patterns_bind: bool,
    /// A block's last statement is its value.
    pub blocks_have_values: bool,
    /// A case without `break` runs on into the next.
    pub cases_fall_through: bool,
    /// Several functions may share a name.
    pub overloads: bool,
    /// Names that are bound without any declaration, separated by spaces.
    pub builtins: &'static str,
    /// The paths of calls that never return, separated by spaces.
    pub terminators: &'static str,
}

impl Traits {
    pub(super) const PLAIN: Self = Self {
        assignment: Assignment::Writes,
        redeclaring_shadows: false,
        declarations_hoist: false,
        functions_are_closed: false,
        members_are_in_scope: false,
        patterns_bind: false,
        blocks_have_values: false,
        cases_fall_through: false,
        overloads: false,
        builtins: "",
        terminators: "",
    };
}

/// One grammar and how to lower it.
pub(super) struct Spec {
    pub language: Language,
    pub name: &'static str,
    /// Separated by spaces: `.ext`, a whole file name, a name's start with `*`, or `#!interpreter`.
    pub files: &'static str,
    pub grammar: fn() -> tree_sitter::Language,
    pub rows: &'static [&'static [Row]],
    /// What the parser is shown in place of the source. No byte may move.
    pub prepare: fn(&str) -> Cow<'_, str>,
    /// Rewrites a node where its row is not enough. Its children are done; its tokens are still there.
    pub refine: fn(&mut Draft, &str),
    pub traits: Traits,
    pub table: OnceLock<Table>,
}

pub(super) fn as_written(source: &str) -> Cow<'_, str> {
    Cow::Borrowed(source)
}

impl Spec {
    pub fn table(&self) -> &Table {
        self.table.get_or_init(|| Table::new((self.grammar)(), self.rows))
    }

    pub fn detect(path: &str, source: &str) -> Option<&'static Self> {
        let listing = |key: &str| SPECS.iter().copied().find(|spec| is_listed(key, spec.files));
        let name = crate::paths::file_name(path);
        let extension = name.rfind('.').map(|dot| name[dot..].to_ascii_lowercase());
        if extension.as_deref() == Some(".h") && looks_like_cpp(source) {
            return listing(".hpp");
        }
        listing(name)
            .or_else(|| listing(&extension?))
            .or_else(|| listing(&format!("{}.*", name.split('.').next()?)))
            .or_else(|| listing(&format!("#!{}", interpreter(source)?)))
    }
}

fn looks_like_cpp(header: &str) -> bool {
    let starts = ["class ", "namespace ", "template<", "template <", "public:", "using "];
    header.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
}

/// `python` for `#!/usr/bin/env -S python3.12 -u`.
fn interpreter(source: &str) -> Option<&str> {
    let words = source.lines().next()?.strip_prefix("#!")?.split_whitespace();
    let mut programs = words
        .filter(|word| !word.starts_with('-') && !word.contains('='))
        .filter_map(|word| word.rsplit('/').next());
    let program = programs.find(|program| !matches!(*program, "env" | "busybox"))?;
    Some(program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}
