use crate::change::{FileChange, is_documentation};
use crate::checks::History;
use crate::checks::prelude::*;
use crate::finding::Side;

pub(super) const RULE: Rule = Rule {
    id: "conflict-marker",
    severity: Severity::Error,
    summary: "A merge conflict's marker is left in the file",
    reason: "The conflict was not resolved, so the file holds both versions. Any text file is read. \
        Not reported in a document's fenced code, in a patch, or in a file that had such lines \
        before; nor for a lone `=======`, which also underlines headings.",
    languages: &[],
    in_tests: true,
    bad: &[
        Example::new(
            "notes.txt",
            concat!("<<<<<<< HEAD\n", "ours\n=======\ntheirs\n", ">>>>>>> topic\n"),
        ),
        Example::new("a.py", concat!("a = 1\n", ">>>>>>> 1a2b3c4 (Set a)\n")),
    ],
    good: &[
        Example::new("notes.txt", "Heading\n=======\n"),
        Example::new("git.md", concat!("```\n", "<<<<<<< HEAD\n", "```\n")),
        Example::new("a.txt", concat!("<<<<<<< a\n", "<<<<<<< b\n")).was("<<<<<<< a\n"),
    ],
    check: Check::Text(check),
    ..Rule::DEFAULT
};

fn check(file: &FileChange, _: &dyn History) -> Vec<Report<'static>> {
    let is_marker = |line: &str| line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ");
    let is_patch = file.path.ends_with(".patch") || file.path.ends_with(".diff");
    if is_patch
        || !file.changed_lines(Side::New).any(|line| is_marker(file.new.line(line)))
        || file.old.as_str().lines().any(is_marker)
    {
        return Vec::new();
    }
    let (mut reports, mut in_fence, mut in_conflict) = (Vec::new(), false, false);
    let has_fences = is_documentation(&file.path);
    for (number, line) in (1..).zip(file.new.as_str().lines()) {
        in_fence ^= has_fences && (line.starts_with("```") || line.starts_with("~~~"));
        if is_marker(line) && !in_fence {
            reports.extend((!in_conflict).then(|| Report::at_line(Side::New, number)));
            in_conflict = line.starts_with('<');
        }
    }
    reports
}
