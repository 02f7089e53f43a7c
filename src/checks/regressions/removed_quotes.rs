use super::edited::Edited;
use super::replaced::judge_replacements;
use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "removed-quotes",
    summary: "A shell variable loses its quotes",
    reason: "The shell now splits its value at blanks and expands `*` in it, and an empty value \
        vanishes. Not reported for a variable that is named as a list of options, inside `[[ ]]`, or \
        when a commit's message speaks of quoting or splitting.",
    languages: &[Language::Shell],
    aliases: "SC2086",
    yields_to: "unquoted-shell-variable",
    bad: &[
        Example::new("backup.sh", "upload $archive offsite\n")
            .was("upload \"$archive\" offsite\n")
            .fixed("upload \"$archive\" offsite"),
        Example::new("a.sh", "if [ $a = b ]; then c; fi\n")
            .was("if [ \"$a\" = b ]; then c; fi\n")
            .fixed("if [ \"$a\" = b ]; then c; fi"),
    ],
    good: &[
        Example::new("backup.sh", "tar $tar_options data\n").was("tar \"$tar_options\" data\n"),
        Example::new("a.sh", "if [[ $a = b ]]; then c; fi\nd=$e\n")
            .was("if [[ \"$a\" = b ]]; then c; fi\nd=\"$e\"\n"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const TOPICS: &str =
    "quote quotes quoted quoting unquote split splitting glob globbing expand expansion";
const LISTS: &str = "arg opt option flag param cmd command list extra";

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let judge = |_: &Edited<'t>, old: Node<'t>, new: Node<'t>| {
        let name = new.of(Kind::Expansion)?.value()?.text();
        let before = change.file.new.line(new.line());
        let is_split = matches!(new.role(), Role::Argument | Role::Callee)
            || new.parent().is_some_and(|it| matches!(it.kind(), Kind::Binary | Kind::Unary))
                && before.contains("[ ")
                && !before.contains("[[");
        let is_list = name.ends_with(['s', 'S']) || has_word(name, LISTS);
        let report = Report::at(new).quote("variable", new).fix(new.span(), old.text());
        (is_split && !is_list && old.text() == format!("\"{}\"", new.text()))
            .then_some((new, report))
    };
    judge_replacements(change, TOPICS, judge)
}
