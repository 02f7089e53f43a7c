//! Whether arguments fit parameters.

use crate::graph::facts::{Arguments, Definition, Mark, Parameter, Passing, Sort};
use crate::graph::resolve::Target;
use crate::syntax::Language;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Misfit {
    TooFew,
    TooMany,
    UnknownKeyword(String),
}

pub enum Fit {
    Yes,
    No(Misfit),
    Unknown,
}

/// `callees` are overloads, of which one must fit.
pub fn fit(callees: &Target, arguments: &Arguments, language: Language) -> Fit {
    let Target::Definitions { symbols, is_bound, .. } = callees else { return Fit::Unknown };
    let mut misfits = Vec::new();
    if symbols.is_empty() {
        misfits.push(misfit(&[], arguments, language));
    }
    for symbol in symbols {
        // A method may be named like the type that it makes.
        let is_namesake =
            arguments.constructs && symbol.sort == Sort::Function && !language.is_script();
        let Some(parameters) = symbol.parameters.as_ref().filter(|_| !is_namesake) else {
            return Fit::Unknown;
        };
        misfits.push(misfit(parameters, &without_receiver(symbol, arguments, *is_bound), language));
    }
    misfits
        .into_iter()
        .collect::<Option<Vec<_>>>()
        .and_then(|all| all.into_iter().next())
        .map_or(Fit::Yes, Fit::No)
}

fn without_receiver(callee: &Definition, arguments: &Arguments, is_bound: bool) -> Arguments {
    let receiver = usize::from(callee.has(Mark::Receiver) && !is_bound);
    Arguments { positional: arguments.positional.saturating_sub(receiver), ..arguments.clone() }
}

pub fn misfit(
    parameters: &[Parameter],
    arguments: &Arguments,
    language: Language,
) -> Option<Misfit> {
    let has = |passing| parameters.iter().any(|it| it.passing == passing);
    let (mut positional, mut keywords) = (arguments.positional, &arguments.keywords[..]);
    // Ruby gathers keywords that nothing asks for into one hash.
    if language == Language::Ruby
        && !keywords.is_empty()
        && !has(Passing::Keyword)
        && !has(Passing::KeywordRest)
    {
        (positional, keywords) = (positional + 1, &[]);
    }
    let is_named = |it: &Parameter| {
        keywords.contains(&it.name)
            && (it.passing == Passing::Keyword || language != Language::Ruby)
    };
    let takes_any_keyword = has(Passing::KeywordRest)
        || has(Passing::Rest) && matches!(language, Language::Php | Language::Ruby);
    let unknown =
        keywords.iter().find(|name| !parameters.iter().any(|it| it.name == **name && is_named(it)));
    if let Some(name) = unknown.filter(|_| !takes_any_keyword) {
        return Some(Misfit::UnknownKeyword(name.clone()));
    }
    let unnamed = parameters.iter().filter(|it| !is_named(it));
    let slots: Vec<_> = unnamed.clone().filter(|it| it.passing == Passing::Position).collect();
    if positional > slots.len() && !has(Passing::Rest) {
        return Some(Misfit::TooMany);
    }
    let lacks_position = match language {
        Language::Ruby => positional < slots.iter().filter(|it| !it.is_optional).count(),
        _ => slots.iter().skip(positional).any(|it| !it.is_optional),
    };
    let lacks_keyword =
        unnamed.into_iter().any(|it| it.passing == Passing::Keyword && !it.is_optional);
    (!arguments.is_open && (lacks_position || lacks_keyword)).then_some(Misfit::TooFew)
}

/// Whether an argument that still fits now lands on another parameter, because they were reordered
/// or one was put in or taken out before it.
pub fn shifts(before: &Target, after: &Target, arguments: &Arguments) -> bool {
    let (Target::Definitions { is_bound, .. }, [old], [new]) =
        (after, before.symbols(), after.symbols())
    else {
        return false;
    };
    let names = |it: &Definition| -> Vec<String> {
        let leading =
            it.parameters.iter().flatten().take_while(|it| it.passing == Passing::Position);
        leading.map(|it| it.name.trim_start_matches('_').to_owned()).collect()
    };
    let (old, passed, new) =
        (names(old), without_receiver(new, arguments, *is_bound).positional, names(new));
    let within = |some: &[String], all: &[String]| {
        some.iter().all(|name| !name.is_empty() && all.contains(name))
    };
    let moves = |(at, name): (usize, &String)| {
        new.contains(name) && new.get(at).is_some_and(|there| there != name)
    };
    // With renames among them, names say nothing about places.
    (within(&old, &new) || within(&new, &old)) && old.iter().take(passed).enumerate().any(moves)
}
