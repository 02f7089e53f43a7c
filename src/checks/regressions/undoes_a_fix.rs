use std::collections::{HashMap, HashSet};

use crate::change::{Hunk, is_documentation, is_manifest};
use crate::checks::history::without;
use crate::checks::prelude::*;
use crate::checks::words::has_word;
use crate::checks::{Edit, LineId, names_on};
use crate::finding::Side;
use crate::paths;

pub(super) const RULE: Rule = Rule {
    id: "undoes-a-fix",
    summary: "The change takes back what an earlier bug fix did",
    reason: "A stale branch, a bad merge or a tidy-up can restore code that was once changed to fix \
        a bug. The comment cites that commit. A fix is a small commit on the base side whose subject \
        says so, and most of what it did to the file must be reversed in place. Not reported when a \
        commit of the change announces a revert, cites the fix or is a bug fix itself, when the lines only move, when their \
        whole function goes, or when the change replaces the fix with new code that has the same names.",
    bad: &[
        Example::new("pages.py", "def page_count(rows, size):\n    return len(rows) // size\n")
            .was("def page_count(rows, size):\n    return (len(rows) + size - 1) // size\n"),
        Example::new("a.c", "void f(T *t) {\n  start(t);\n  run(t);\n}\n").was("void f(T *t) {\n  start(t);\n  t->count = 0;\n  run(t);\n}\n"),
    ],
    good: &[
        Example::new("pages.py", "def page_count(rows, size):\n    # Rounds up.\n    return (len(rows) + size - 1) // size\n")
            .was("def page_count(rows, size):\n    return (len(rows) + size - 1) // size\n"),
        Example::new("a.py", "def f():\n    return 1\n").was("def f():\n    return 1\ndef helper(a):\n    return a + 1\n"),
        Example::new("a.py", "def f():\n    raise E(a)\n").was("def f():\n    raise E(a)  # noqa\n"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const ANNOUNCING: &str =
    "revert reverts reverted reverting undo undoes rollback backout restore restores";
const RESTRUCTURING: &str =
    "move moves refactor refactoring remove removes drop drops replace replaces rework rewrite";
/// Hunks compared with one edit of a fix; there are more only where a line repeats endlessly.
const MOST_CANDIDATES: usize = 50;

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let file = change.file;
    let is_aside = is_manifest(&file.path)
        || is_documentation(&file.path)
        || file.path.ends_with(".kts")
        || paths::file_name(&file.path).starts_with('.');
    if file.old.as_str().is_empty() || is_aside {
        return Vec::new();
    }
    let edits = Edits::new(change);
    let fix = (!edits.all.is_empty())
        .then(|| change.history.find_fix(file, &|fix| edits.undo(fix).is_some()));
    let Some((hunk, fix)) = fix.flatten().and_then(|fix| Some((edits.undo(&fix.edits)?, fix)))
    else {
        return Vec::new();
    };
    // Whoever fixes the same lines again has seen what stands there.
    let is_superseded =
        change.history.is_fix() || fix.is_confined && is_edited_elsewhere(change, hunk);
    if edits.rework(&fix.edits) || is_superseded || drops_function(change, hunk) {
        return Vec::new();
    }
    let announces = |message: &String| {
        let cites = fix.commit.get(..7).is_some_and(|id| message.contains(id))
            || message.contains(&fix.subject)
            || references(message).any(|it| references(&fix.subject).any(|own| own == it));
        cites
            || has_word(message, RESTRUCTURING) && is_edited_elsewhere(change, hunk)
            || has_word(message, ANNOUNCING)
            || ["roll back", "back out"].iter().any(|it| message.to_lowercase().contains(it))
    };
    let first_code = |side| {
        hunk.lines(side).clone().find(|&line| LineId::of(file.text(side).line(line)).is_some())
    };
    let place = [Side::New, Side::Old].into_iter().find_map(|side| Some((side, first_code(side)?)));
    let report = |(side, line)| {
        Report::at_line(side, line)
            .code("commit", format!("{:.10}", fix.commit))
            .code("subject", &fix.subject)
    };
    Vec::from_iter(place.filter(|_| !change.history.messages().iter().any(announces)).map(report))
}

/// Whether the hunk lies in a function that is gone, and that nothing calls by convention.
fn drops_function(change: &Comparison, hunk: &Hunk) -> bool {
    let is_gone = |it: Node| {
        it.defined_name()
            .is_some_and(|name| !name.starts_with("__") && change.new.mentions(name).is_empty())
            && !it.has(Flag::Override)
    };
    let overlaps = |it: &Node| it.lines().start < hunk.old.end && hunk.old.start < it.lines().end;
    change.old.tree.nodes().filter(|it| it.is(Kind::Function)).filter(overlaps).any(is_gone)
}

/// Whether a telling name on the removed lines is on changed lines of other files too.
fn is_edited_elsewhere(change: &Comparison, hunk: &Hunk) -> bool {
    let names = hunk.old.clone().flat_map(|line| names_on(change.file.old.line(line)));
    let is_compound = |name: &&str| crate::checks::words::words(name).len() > 1;
    names.filter(is_compound).any(|name| change.history.edits_elsewhere(&change.file.path, name))
}

/// The `12` of each `#12`.
fn references(text: &str) -> impl Iterator<Item = &str> {
    let numbers =
        text.split('#').skip(1).filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
    numbers.filter(|number| !number.is_empty())
}

/// What the change does to this file.
struct Edits<'a, 't> {
    change: &'a Comparison<'a, 't>,
    all: Vec<(Edit, &'a Hunk)>,
    by_line: HashMap<LineId, Vec<usize>>,
    /// How many more of each line the new version has.
    gained: HashMap<LineId, isize>,
}

impl<'a, 't> Edits<'a, 't> {
    fn new(change: &'a Comparison<'a, 't>) -> Self {
        let file = change.file;
        let all: Vec<_> =
            file.hunks.iter().filter_map(|hunk| Some((Edit::of(file, hunk)?, hunk))).collect();
        let (mut by_line, mut gained) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for (index, (edit, _)) in all.iter().enumerate() {
            for (line, step) in
                edit.added.iter().map(|it| (*it, 1)).chain(edit.removed.iter().map(|it| (*it, -1)))
            {
                by_line.entry(line).or_default().push(index);
                *gained.entry(line).or_default() += step;
            }
        }
        Self { change, all, by_line, gained }
    }

    /// The hunk that does most to undo this fix, if the change undoes the greater part of it.
    fn undo(&self, fix: &[Edit]) -> Option<&'a Hunk> {
        let undone: Vec<_> =
            fix.iter().filter_map(|edit| Some((edit, self.reversing(edit)?))).collect();
        let size: usize = undone.iter().map(|(edit, _)| edit.size()).sum();
        if 3 * size <= 2 * fix.iter().map(Edit::size).sum::<usize>() {
            return None;
        }
        let [put_in, taken_out]: [Vec<_>; 2] = [
            undone.iter().flat_map(|(edit, _)| edit.added.clone()).collect(),
            undone.iter().flat_map(|(edit, _)| edit.removed.clone()).collect(),
        ];
        let lives_on = |line: &LineId| {
            self.gained.get(line) >= Some(&0)
                || self.change.history.adds_elsewhere(&self.change.file.path, *line)
        };
        let put_in = without(&put_in, &taken_out);
        let has_moved = !put_in.is_empty() && put_in.iter().all(lives_on);
        let largest =
            undone.iter().rev().max_by_key(|(edit, _)| (!edit.removed.is_empty(), edit.size()));
        largest.map(|(_, hunk)| *hunk).filter(|_| !has_moved)
    }

    /// Whether the change writes new code around the names that the fix used. It then replaces the
    /// fix, and only a reader can tell how well.
    fn rework(&self, fix: &[Edit]) -> bool {
        let file = self.change.file;
        let undone: Vec<&Hunk> = fix.iter().filter_map(|edit| self.reversing(edit)).collect();
        let is_undone = |line: u32| undone.iter().any(|hunk| hunk.new.contains(&line));
        let is_telling = |it: &Node| {
            it.is(Kind::Name) && it.text().len() > 2 && !it.is_named("self cls err ctx")
        };
        let put_in: HashSet<LineId> = fix.iter().flat_map(|edit| edit.added.clone()).collect();
        let is_from_fix = |line: u32| {
            file.is_changed(Side::Old, line)
                && LineId::of(file.old.line(line)).is_some_and(|id| put_in.contains(&id))
        };
        let used = self.change.old.tree.nodes().filter(is_telling);
        let used: HashSet<&str> =
            used.filter(|it| is_from_fix(it.line())).map(Node::text).collect();
        let restored: HashSet<LineId> = fix.iter().flat_map(|edit| edit.removed.clone()).collect();
        let is_new_use = |name: Node| {
            let line = name.line();
            let Some(hunk) = file.hunk_at(Side::New, line).filter(|_| !is_undone(line)) else {
                return false;
            };
            match LineId::of(file.new.line(line)) {
                Some(id) => !restored.contains(&id) && self.by_line.contains_key(&id),
                // An import counts if it is new.
                None => !hunk
                    .old
                    .clone()
                    .take(MOST_CANDIDATES)
                    .any(|old| file.old.line(old).contains(name.text())),
            }
        };
        // `case 403, 410` becomes `case 403` again, and `410` gets a line of its own.
        let is_split = |hunk: &&Hunk| {
            let is_restored =
                |line: &&str| LineId::of(line).is_none_or(|it| restored.contains(&it));
            let (back, spare): (Vec<_>, Vec<_>) =
                hunk.new.clone().map(|it| file.new.line(it)).partition(is_restored);
            let [back, spare] =
                [back, spare].map(|it| it.into_iter().flat_map(names_on).collect::<HashSet<_>>());
            let mut fixed = hunk.old.clone().flat_map(|it| names_on(file.old.line(it)));
            fixed.any(|it| spare.contains(it) && !back.contains(it))
        };
        let names = self.change.new.tree.nodes().filter(|it| it.is(Kind::Name));
        undone.iter().any(is_split) || names.filter(|it| used.contains(it.text())).any(is_new_use)
    }

    fn reversing(&self, fixed: &Edit) -> Option<&'a Hunk> {
        let candidates = self.by_line.get(fixed.added.first().or(fixed.removed.first())?)?;
        let is_in_place = |edit: &Edit| {
            let shared = fixed.around.len() - without(&fixed.around, &edit.around).len();
            // A single line may well turn up in a similar function.
            shared > if fixed.size() == 1 { fixed.around.len() / 2 } else { 0 }
        };
        let reverses = |edit: &Edit| {
            // Lines that only come or go say too little unless the hunk holds nothing else.
            let is_one_sided = fixed.added.is_empty() || fixed.removed.is_empty();
            let spare = edit.size().checked_sub(fixed.size());
            spare.is_some_and(|spare| spare <= if is_one_sided { 0 } else { fixed.size() })
                && without(&fixed.added, &edit.removed).is_empty()
                && without(&fixed.removed, &edit.added).is_empty()
                && is_in_place(edit)
        };
        candidates
            .iter()
            .take(MOST_CANDIDATES)
            .map(|&index| &self.all[index])
            .find(|(edit, _)| reverses(edit))
            .map(|(_, hunk)| *hunk)
    }
}
