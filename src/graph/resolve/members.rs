//! The members of types and objects, inherited ones included.

use super::{Certainty, Resolver, Scope, Target, Wanted};
use crate::graph::facts::{EXPORTS, Mark, Sort, chain};
use crate::graph::view::{Naming, Symbol};
use crate::paths;
use crate::syntax::{Language, is_listed};

const MOST_ANCESTORS: usize = 64;
/// Foreign bases that add nothing which code in a repository would also define.
const EMPTY_BASES: &str = "object Object ABC Generic Protocol Serializable Cloneable Closeable \
    AutoCloseable IDisposable Send Sync Sendable Exception RuntimeException StandardError";
/// What every object has in one language or another.
const UNIVERSAL: &str = "equals hashCode toString getClass wait notify clone finalize copy name \
    ordinal values valueOf Equals GetHashCode ToString GetType to_s inspect hash call apply bind \
    into from default fmt eq cmp";

/// A type with its other parts and its bases, nearest first.
#[derive(Clone)]
pub struct Lineage {
    pub parts: Vec<Symbol>,
    /// Some base is foreign or unknown.
    pub is_open: bool,
}

pub fn members_of(part: &Symbol, name: &str) -> Vec<Symbol> {
    let owner = part.full_name();
    part.unit.named(name, |it| it.owner == owner && it.sort != Sort::Extension)
}

impl Resolver<'_, '_> {
    pub(super) fn member(&self, target: Target, wanted: Wanted<'_>) -> Target {
        self.step(|| match &target {
            Target::Module(module) => self.module_member(module, wanted),
            Target::Instance(class) => self.type_member(class, wanted, true),
            Target::Super(class) => {
                let mut lineage = self.lineage(class);
                // A base from another module may have the same name.
                let own = self.other_parts(class);
                lineage.parts.retain(|it| it != class && !own.contains(it));
                // Of Python's bases the first is asked first, and it may be a foreign one.
                let is_first_foreign = class.unit.is(Language::Python)
                    && class.bases.len() > 1
                    && self
                        .chain(&Scope::beside(class), &class.bases[0], false)
                        .as_type()
                        .is_none();
                match is_first_foreign {
                    true => Target::Unknown,
                    false => self.inherited(class, &lineage, wanted, true),
                }
            }
            Target::Definitions { symbols, .. } => match (target.as_type(), symbols.first()) {
                (Some(module), _)
                    if module.sort == Sort::Module && module.unit.is(Language::Rust) =>
                {
                    self.rust_module_member(module, wanted)
                }
                (Some(class), _) if wanted.name == "new" && class.unit.is(Language::Ruby) => {
                    match self.type_member(class, wanted, false) {
                        Target::Absent(_) => target.clone(),
                        own => own,
                    }
                }
                (Some(class), _) => self.type_member(class, wanted, false),
                (None, Some(value)) => self.value_member(value, &target, wanted),
                (None, None) => Target::Unknown,
            },
            Target::Absent(_) | Target::Foreign => Target::Foreign,
            Target::Wrapped(_) | Target::Unknown => Target::Unknown,
        })
    }

    fn value_member(&self, value: &Symbol, target: &Target, wanted: Wanted<'_>) -> Target {
        let is_script = value.unit.language.is_some_and(Language::is_script);
        if let Some(own) = Target::of(members_of(value, wanted.name)).filter(|_| is_script) {
            return own;
        }
        match self.value(target.clone()) {
            Target::Unknown if is_script && value.signature.ends_with('=') => {
                Target::Absent(Certainty::Possible)
            }
            held if held.symbols().first() == Some(value) => Target::Unknown,
            held => self.member(held, wanted),
        }
    }

    pub(super) fn type_member(&self, class: &Symbol, wanted: Wanted<'_>, is_bound: bool) -> Target {
        // Most members are found at once, without looking for the type's other parts and bases.
        let own = Lineage { parts: vec![class.clone()], is_open: false };
        let found = self.inherited(class, &own, wanted, is_bound);
        let has_overloads = class.unit.language.is_some_and(|it| it.traits().overloads);
        let is_final = |it: &Symbol| {
            !(it.has(Mark::Assigned)
                || it.has(Mark::Override)
                || has_overloads && it.sort.is_callable())
        };
        match found.symbols().first() {
            Some(first) if is_final(first) => found,
            _ => self.inherited(class, &self.lineage(class), wanted, is_bound),
        }
    }

    fn inherited(
        &self,
        class: &Symbol,
        lineage: &Lineage,
        wanted: Wanted<'_>,
        is_bound: bool,
    ) -> Target {
        use Language::*;
        let Some(language) = class.unit.language else { return Target::Unknown };
        let keeps_apart = matches!(language, Java | Rust | Php);
        let is_reached = |it: &Symbol, part: &Symbol| match language {
            _ if it.sort == Sort::Constructor && it.name == part.name => false,
            Ruby if it.sort == Sort::Function && part.sort != Sort::Module => {
                it.has(Mark::Static) != is_bound
            }
            Ruby if it.sort == Sort::Function && is_bound => !it.has(Mark::Static),
            JavaScript | TypeScript if part.sort == Sort::Type && it.has(Mark::Static) => !is_bound,
            _ if keeps_apart && wanted.is_called => {
                it.sort != Sort::Value || language == Rust && !is_bound
            }
            _ if keeps_apart && is_bound && language != Java => !it.sort.is_callable(),
            _ => true,
        };
        let mut symbols: Vec<Symbol> = Vec::new();
        for part in &lineage.parts {
            // A JavaScript interface or base shows what a caller may pass; Rust's impls are one type.
            let goes_on = language.traits().overloads
                || part.name == class.name
                || symbols.iter().all(|it| it.has(Mark::Assigned));
            let found = members_of(part, wanted.name).into_iter().filter(|it| is_reached(it, part));
            let found: Vec<_> = found.filter(|it| goes_on && !symbols.contains(it)).collect();
            symbols.extend(found);
        }
        let is_uncertain = lineage.parts.iter().any(|it| {
            it.has(Mark::Uncertain) || it.unit.facts.is_open && matches!(language, Ruby | Php)
        });
        let is_universal = is_listed(wanted.name, UNIVERSAL) || wanted.name.starts_with("__");
        if !symbols.is_empty() {
            let is_partial =
                language.traits().overloads && (lineage.is_open || is_universal || is_uncertain);
            // Inside its own class, a C# extension method takes its object as an argument.
            let is_bound = is_bound && language != CSharp;
            return Target::Definitions { symbols, is_bound, is_partial };
        }
        // A Rails mailer's methods are written for an object and called on the class.
        if language == Ruby && !is_bound && class.name.ends_with("Mailer") {
            return self.inherited(class, lineage, wanted, true);
        }
        if language == CSharp || language == Kotlin {
            let mut extensions = self.anywhere(wanted, Naming::Defining);
            extensions.retain(|it| {
                it.sort == Sort::Function && (it.has(Mark::Receiver) || it.owner.is_empty())
            });
            if !extensions.is_empty() && is_bound {
                return if language == CSharp {
                    Target::Definitions { symbols: extensions, is_bound, is_partial: true }
                } else {
                    Target::Unknown
                };
            }
        }
        // Where overriding is marked, a foreign base cannot have had what the repository defined.
        let marks_overrides = matches!(language, Java | Kotlin | CSharp | Swift | Rust);
        let has_magic = language == Python
            && lineage.parts.iter().any(|it| !members_of(it, "__getattr__").is_empty());
        let is_open =
            lineage.is_open && !marks_overrides || is_uncertain || is_universal || has_magic;
        let is_mixin =
            language == Ruby && class.sort == Sort::Module && is_bound || !class.sort.has_members();
        Target::Absent(if is_open || is_mixin { Certainty::Possible } else { Certainty::Likely })
    }

    pub fn lineage(&self, class: &Symbol) -> Lineage {
        let key = (class.unit.path.clone(), class.index);
        if let Some(known) = self.lineages.borrow().get(&key) {
            return known.clone();
        }
        let mut lineage = Lineage { parts: Vec::new(), is_open: false };
        self.add_to_lineage(class, &mut lineage);
        self.lineages.borrow_mut().insert(key, lineage.clone());
        lineage
    }

    /// Of the type that has this member.
    pub fn lineage_of(&self, member: &Symbol) -> Option<Lineage> {
        Some(self.lineage(&self.enclosing_type(&Scope::beside(member))?))
    }

    fn add_to_lineage(&self, class: &Symbol, lineage: &mut Lineage) {
        if lineage.parts.contains(class) || lineage.parts.len() > MOST_ANCESTORS {
            lineage.is_open |= lineage.parts.len() > MOST_ANCESTORS;
            return;
        }
        let mut parts = self.other_parts(class);
        parts.insert(0, class.clone());
        lineage.parts.extend(parts.iter().cloned());
        for part in &parts {
            for base in &part.bases {
                match self.chain(&Scope::beside(part), base, false).as_type() {
                    Some(base) => self.add_to_lineage(base, lineage),
                    None => lineage.is_open |= !is_listed(chain::last(base), EMPTY_BASES),
                }
            }
        }
    }

    /// Its `impl` blocks, extensions and partial declarations.
    fn other_parts(&self, class: &Symbol) -> Vec<Symbol> {
        let unit = &class.unit;
        let is_extended =
            matches!(unit.language, Some(Language::Rust | Language::Go | Language::Swift));
        let is_namespace = class.sort == Sort::Module && unit.is(Language::Cpp);
        if !is_extended && !is_namespace && !class.has(Mark::Partial)
            || class.sort == Sort::Extension
            || class.name == EXPORTS
        {
            return Vec::new();
        }
        let mut parts = if unit.is(Language::Go) {
            self.view.defining(&class.name, Naming::DefiningType, |path, file| {
                unit.is_akin(file.language) && paths::folder(path) == paths::folder(&unit.path)
            })
        } else {
            let wanted = Wanted { name: &class.name, is_called: false, from: unit };
            self.anywhere(wanted, Naming::DefiningType)
        };
        parts.retain(|part| match part.sort {
            _ if part == class => false,
            Sort::Extension => {
                self.chain(&Scope::beside(part), &part.name, false).as_type() == Some(class)
            }
            sort => {
                !is_extended
                    && sort.has_members()
                    && part.owner == class.owner
                    && part.unit.facts.package == unit.facts.package
            }
        });
        parts
    }

    pub(super) fn constructors(&self, class: &Symbol) -> Option<Target> {
        use Language::*;
        let language = class.unit.language?;
        let is_inherited = matches!(language, Python | JavaScript | TypeScript | Php | Ruby);
        if class.sort != Sort::Type
            || matches!(language, Go | C | Cpp | Swift)
            || class.has(Mark::Uncertain) && language != Rust
        {
            return None;
        }
        let lineage = self.lineage(class);
        let mut symbols = Vec::new();
        for part in &lineage.parts {
            if part.name != class.name && !(is_inherited && symbols.is_empty()) {
                break;
            }
            if language == Python
                && (part.has(Mark::Uncertain) || !members_of(part, "__new__").is_empty())
            {
                return None;
            }
            let owner = part.full_name();
            symbols
                .extend(part.unit.symbols(|it| it.sort == Sort::Constructor && it.owner == owner));
            symbols.extend(part.parameters.is_some().then(|| part.clone()));
        }
        let takes_none = matches!(language, Java | CSharp)
            || is_inherited
                && !lineage.is_open
                && lineage.parts.iter().all(|it| it.bases.is_empty());
        // A struct can always be made without arguments.
        let is_partial = language == CSharp && class.signature.contains("struct ")
            || is_inherited && lineage.is_open && class.bases.len() > 1;
        (takes_none || !symbols.is_empty()).then_some(Target::Definitions {
            symbols,
            is_bound: true,
            is_partial,
        })
    }
}
