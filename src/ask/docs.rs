//! A repository's overview as Markdown.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use super::diagram::diagram;
use crate::graph::{Named, Overview, Part};
use crate::model::{Failure, Reader};
use crate::report::{markdown_cell, markdown_code, markdown_prose};

const SYSTEM: &str = include_str!("../../templates/prompts/module.txt");
const SYMBOLS_SHOWN: usize = 40;
const SYMBOLS_FOR_MODEL: usize = 30;
const LONGEST_SENTENCE: u32 = 60;

/// Fills in a sentence for each module, until the model fails.
pub async fn describe_modules(
    reader: &Reader,
    overview: &Overview,
    sentences: &mut BTreeMap<String, String>,
    on_module: impl Fn(&str),
) -> Result<(), Failure> {
    for (name, part) in overview.modules.iter().filter(|(_, part)| !part.public.is_empty()) {
        on_module(name);
        let names: Vec<_> =
            most_telling(part, SYMBOLS_FOR_MODEL).map(|it| it.name.as_str()).collect();
        let mut text = String::new();
        let prompt = format!("Module: {name}\nIt offers: {}", names.join(", "));
        reader
            .answer(SYSTEM.trim_end(), &prompt, LONGEST_SENTENCE, &mut |more| text += more)
            .await?;
        let text = crate::secrets::mask(&text).replace('\n', " ") + " ";
        // A sentence that was cut off is left out.
        if let Some((sentence, _)) = text.split_once(". ") {
            sentences.insert(name.clone(), format!("{}.", sentence.trim()));
        }
    }
    Ok(())
}

/// Types and free functions before methods, and a few of every file before all of one.
fn most_telling(part: &Part, limit: usize) -> impl Iterator<Item = &crate::graph::Described> {
    let mut counts = BTreeMap::new();
    let mut turn = |key| *counts.entry(key).and_modify(|count| *count += 1).or_insert(0);
    let mut ranked: Vec<_> = part
        .public
        .iter()
        .enumerate()
        .map(|(at, it)| (it.name.contains('.'), turn((&it.path, it.name.contains('.'))), at))
        .collect();
    ranked.sort_unstable();
    ranked.truncate(limit);
    ranked.sort_by_key(|(.., at)| *at);
    ranked.into_iter().map(|(.., at)| &part.public[at])
}

pub fn markdown(
    name: &str,
    overview: &Overview,
    sentences: &BTreeMap<String, String>,
) -> Result<String, fmt::Error> {
    let mut page = format!("# {}\n", markdown_prose(name));
    if overview.modules.is_empty() {
        page += "\nThere is no source code in a language that is parsed.\n";
    } else {
        page += "\n## Modules\n";
        diagram(&mut page, overview)?;
    }
    if !sentences.is_empty() {
        page += "\nThe sentence under each heading was written by a model, from the names alone.\n";
    }
    for (name, part) in &overview.modules {
        writeln!(page, "\n### {}\n", markdown_code(name))?;
        sentences
            .get(name)
            .into_iter()
            .try_for_each(|sentence| writeln!(page, "{}\n", markdown_prose(sentence)))?;
        module(&mut page, part)?;
    }
    let lists = [
        ("Routes", "Route", &overview.routes),
        ("Topics", "Topic", &overview.topics),
        ("Environment variables", "Variable", &overview.variables),
        ("Services", "Service", &overview.services),
        ("Images", "Image", &overview.images),
    ];
    for (title, heading, list) in lists.into_iter().filter(|(.., list)| !list.is_empty()) {
        writeln!(page, "\n## {title}\n\n| {heading} | Place |\n|---|---|")?;
        list.iter().try_for_each(|Named { name, path, line }| row(&mut page, name, path, *line))?;
    }
    Ok(page)
}

fn module(page: &mut String, part: &Part) -> fmt::Result {
    let languages = Vec::from_iter(part.languages.iter().copied()).join(", ");
    write!(
        page,
        "{} {} ({languages}).",
        part.files,
        if part.files == 1 { "file" } else { "files" }
    )?;
    for (verb, names) in [
        ("Uses", Vec::from_iter(part.depends_on.keys())),
        ("Imports", Vec::from_iter(&part.imports)),
    ] {
        if !names.is_empty() {
            write!(
                page,
                " {verb} {}.",
                names.into_iter().map(|it| markdown_code(it)).collect::<Vec<_>>().join(", ")
            )?;
        }
    }
    page.push('\n');
    if !part.public.is_empty() {
        page.push_str("\n| Public symbol | Place |\n|---|---|\n");
    }
    most_telling(part, SYMBOLS_SHOWN)
        .try_for_each(|it| row(page, &it.signature, &it.path, it.line))?;
    if part.public.len() > SYMBOLS_SHOWN {
        writeln!(page, "\nAnd {} more.", part.public.len() - SYMBOLS_SHOWN)?;
    }
    Ok(())
}

fn row(page: &mut String, name: &str, path: &str, line: u32) -> fmt::Result {
    let [name, place] =
        [name, &format!("{path}:{line}")].map(|it| markdown_cell(&markdown_code(it)));
    writeln!(page, "| {name} | {place} |")
}
