//! ast-grep patterns. No other file knows that library.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use ast_grep_core::matcher::PatternBuilder;
use ast_grep_core::replacer::{Replacer, TemplateFix};
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{AstGrep, NodeMatch, PatternError};
use regex::{Captures, Regex};

use crate::syntax::{Language, safe_to_scan};

/// `$` cannot begin a name in most languages, and this letter can in all.
const STAND_IN: char = 'µ';

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\${1,3})([A-Z_][A-Z0-9_]*)(?-u:\b)|\$\$\$").expect("a constant pattern")
});

#[derive(Clone)]
struct Grammar(tree_sitter::Language);

impl ast_grep_core::Language for Grammar {
    fn expando_char(&self) -> char {
        STAND_IN
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.0.id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.0.field_id_for_name(field).map(u16::from)
    }

    fn build_pattern(
        &self,
        builder: &PatternBuilder<'_>,
    ) -> Result<ast_grep_core::Pattern, PatternError> {
        builder.build(|source| StrDoc::try_new(source, self.clone()))
    }
}

impl LanguageExt for Grammar {
    fn get_ts_language(&self) -> tree_sitter::Language {
        self.0.clone()
    }
}

pub(super) struct Source(AstGrep<StrDoc<Grammar>>);

impl Source {
    pub fn parse(text: &str, language: Language, grammar: &tree_sitter::Language) -> Option<Self> {
        AstGrep::try_new(&safe_to_scan(language, text).ok()?, Grammar(grammar.clone()))
            .ok()
            .map(Self)
    }
}

pub(super) struct Pattern(ast_grep_core::Pattern);

impl Pattern {
    /// Nothing unless `written` is one whole expression, statement or definition.
    pub fn new(written: &str, language: Language, grammar: &tree_sitter::Language) -> Option<Self> {
        let with_stand_in = |found: &Captures<'_>| {
            let is_superglobal =
                language == Language::Php && found[0].starts_with("$_") && found[0].len() > 2;
            if is_superglobal {
                found[0].to_owned()
            } else {
                found[0].replace('$', &STAND_IN.to_string())
            }
        };
        let code = VARIABLE.replace_all(written.trim(), with_stand_in);
        let places =
            surroundings(language).iter().flat_map(|place| ["", ";"].map(|end| (place, end)));
        places.into_iter().find_map(|((before, after), end)| {
            let source =
                Source::parse(&format!("{before}{code}{end}\n{after}"), language, grammar)?;
            let (root, span) = (source.0.root(), before.len()..before.len() + code.len());
            let is_sound = root.dfs().all(|node| !node.is_error() && !node.is_missing());
            let innermost = root
                .dfs()
                .skip(1)
                .filter(|node| is_sound && node.is_named() && node.range() == span)
                .last()?;
            Some(Self(innermost.into()))
        })
    }

    pub fn variables(&self) -> BTreeSet<&str> {
        self.0.defined_vars().into_iter().collect()
    }

    pub fn find<'a>(&'a self, source: &'a Source) -> Vec<Match<'a>> {
        source.0.root().find_all(&self.0).map(Match).collect()
    }
}

/// Where a pattern may stand, since some languages have no statements outside a function.
fn surroundings(language: Language) -> &'static [(&'static str, &'static str)] {
    match language {
        Language::Go => &[("func f() {\n", "}"), ("", "")],
        Language::Rust => &[("fn f() {\n", "}")],
        Language::C | Language::Cpp => &[("void f() {\n", "}"), ("", "")],
        Language::Java | Language::CSharp => {
            &[("class C { void f() {\n", "} }"), ("class C {\n", "}"), ("", "")]
        }
        Language::Php => &[("<?php\n", ""), ("<?php class C {\n", "}")],
        _ => &[("", "")],
    }
}

pub(super) struct Match<'a>(NodeMatch<'a, StrDoc<Grammar>>);

impl Match<'_> {
    pub fn span(&self) -> Range<usize> {
        self.0.range()
    }

    /// `template` with the matched code in place of its variables.
    pub fn fill(&self, template: &str) -> String {
        let filled = TemplateFix::try_new(template, self.0.lang())
            .map(|fix| fix.generate_replacement(&self.0));
        String::from_utf8_lossy(&filled.unwrap_or_default()).into_owned()
    }
}

/// The variables in a message or a fix, each as written and by name.
pub(super) fn variables_in(template: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let named = VARIABLE
        .captures_iter(template)
        .filter_map(|found| Some((found.get(0)?.range(), found.get(2)?.as_str())));
    named.filter(|(_, name)| !name.starts_with('_'))
}
