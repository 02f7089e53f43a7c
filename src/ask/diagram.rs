//! The modules and their dependencies as a Mermaid flowchart that can still be read.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};

use crate::graph::Overview;
use crate::report::one_line;
use crate::syntax::is_listed;

/// More arrows than this are hard to follow.
const MOST_ARROWS: usize = 24;
/// Folders whose names say nothing by themselves.
const PLAIN_FOLDERS: &str = "src lib main java kotlin";

/// From one module to another, by their places in the overview.
type Arrow = (usize, usize);

/// Writes nothing where no module uses another.
pub(super) fn diagram(page: &mut String, overview: &Overview) -> fmt::Result {
    let names: Vec<_> = overview.modules.keys().map(String::as_str).collect();
    let all = arrows(overview, &names);
    let shown = thinned(&all);
    if shown.is_empty() {
        return Ok(());
    }
    page.push_str("\nAn arrow points from a module to one that it uses.");
    if shown.len() < all.len() {
        let count = all.len() - shown.len();
        write!(
            page,
            " Of the {} arrows, {count} that a longer path implies are left out.",
            all.len()
        )?;
    }
    page.push_str("\n\n```mermaid\nflowchart TD\n");
    let drawn: BTreeSet<_> = shown.iter().flat_map(|(from, to)| [*from, *to]).collect();
    let rivals: Vec<_> = drawn.iter().map(|id| names[*id]).collect();
    for id in drawn {
        writeln!(page, "    m{id}[\"{}\"]", escaped(label(names[id], &rivals)))?;
    }
    shown.iter().try_for_each(|(from, to)| writeln!(page, "    m{from} --> m{to}"))?;
    page.write_str("```\n")
}

/// Those that the fewest files stand behind come first.
fn arrows(overview: &Overview, names: &[&str]) -> Vec<Arrow> {
    let mut by_files = BTreeMap::<usize, Vec<Arrow>>::new();
    for (from, part) in overview.modules.values().enumerate() {
        for (name, files) in &part.depends_on {
            let to = names.binary_search(&name.as_str());
            by_files.entry(*files).or_default().extend(to.map(|to| (from, to)));
        }
    }
    by_files.into_values().flatten().collect()
}

/// Every module still leads to all that it led to.
fn thinned(all: &[Arrow]) -> BTreeSet<Arrow> {
    let mut kept: BTreeSet<_> = all.iter().copied().collect();
    for arrow in all {
        if kept.len() > MOST_ARROWS && kept.remove(arrow) && !has_path(&kept, *arrow) {
            kept.insert(*arrow);
        }
    }
    kept
}

fn has_path(arrows: &BTreeSet<Arrow>, (from, to): Arrow) -> bool {
    let (mut reached, mut open) = (BTreeSet::new(), vec![from]);
    while let Some(module) = open.pop() {
        let next = arrows.range((module, 0)..(module + 1, 0)).map(|(_, next)| *next);
        open.extend(next.filter(|next| reached.insert(*next)));
    }
    reached.contains(&to)
}

/// The shortest end of the path that tells it from the others.
fn label<'n>(name: &'n str, all: &[&str]) -> &'n str {
    let is_telling = |end: &&str| {
        !is_listed(end.split('/').next().unwrap_or_default(), PLAIN_FOLDERS)
            && !all.iter().any(|it| *it != name && format!("/{it}").ends_with(&format!("/{end}")))
    };
    let mut ends = name.rmatch_indices('/').map(|(at, _)| &name[at + 1..]);
    if name == "." { "top folder" } else { ends.find(is_telling).unwrap_or(name) }
}

/// Mermaid's own escapes keep a folder's name from closing the label or the fence.
fn escaped(label: &str) -> String {
    let escaped = |c: char| match c.is_alphanumeric() || "/._- ".contains(c) {
        true => c.to_string(),
        false => format!("#{};", u32::from(c)),
    };
    one_line(label).chars().map(escaped).collect()
}
