#!/usr/bin/env python3
"""Recall of `broken-caller` on real commits that changed a signature together with its callers.

`mine` finds such commits with regular expressions alone, so the choice owes nothing to the product.
`score` puts one caller's file back as it was, and asks whether the review names that file.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import corpus

NAME = r"(?P<name>[A-Za-z_]\w{2,})"
MODIFIERS = r"(?:(?:public|private|protected|internal|static|final|async|export|abstract)\s+)"
TYPED = rf"^\s*(?:@\w+\s+)*(?!return |new |throw |else |await )\w[\w<>\[\],.? ]*[\w>\]?]\s+{NAME}(?:<[\w, ]+>)?\("
SCRIPT = rf"^\s*{MODIFIERS}*(?:function\s+|const\s+){NAME}\s*(?:=\s*(?:async\s*)?)?\("
DEFINITIONS = {
    ".py": rf"^\s*(?:async )?def {NAME}\(",
    ".go": rf"^func (?:\([^)]*\) )?{NAME}\(",
    ".rs": rf"^\s*(?:pub(?:\(\w+\))? )?(?:async )?fn {NAME}(?:<[^(]*>)?\(",
    ".rb": rf"^\s*def (?:self\.)?{NAME}\(",
    ".php": rf"^\s*{MODIFIERS}*function {NAME}\(",
    ".kt": rf"^\s*{MODIFIERS}*fun {NAME}\(",
    ".c": rf"^\w[\w *]*[ *]{NAME}\((?!.*;)",
    ".java": TYPED,
    ".cs": TYPED,
    ".js": SCRIPT,
    ".ts": SCRIPT,
    ".tsx": SCRIPT,
}
COMMENT = re.compile(r"^\s*(#|//|/\*|\*|>>>)")
STRING = re.compile(r"\"(?:\\.|[^\"])*\"|'(?:\\.|[^'])*'")
ANY = 99
Lines = dict[str, list[str]]


def listed(text: str, brackets: str) -> list[str] | None:
    """The items up to the closing parenthesis, if that is on this line."""
    items, depth = [""], 0
    for char in STRING.sub('""', text).replace("->", "").replace("=>", "="):
        if char == ")" and depth == 0:
            return [item.strip() for item in items if item.strip()]
        depth += (char in brackets[::2]) - (char in brackets[1::2])
        if char == "," and depth == 0:
            items.append("")
        else:
            items[-1] += char
    return None


def definitions(path: str, lines: list[str]) -> Iterator[tuple[str, range | None]]:
    """Each name, with the numbers of arguments that it takes."""
    for line in lines:
        if found := re.match(DEFINITIONS[Path(path).suffix], line):
            items = listed(line[found.end() :], "()[]{}<>")
            if items is None:
                yield found["name"], None
                continue
            items = [it for it in items if not re.fullmatch(r"(&(mut )?|mut )?self|cls|void|\*", it)]
            rest = [it for it in items if re.search(r"^[*&]\w|^\*\*|\.\.\.|^params ", it)]
            optional = r"=|: *\S" if path.endswith(".rb") else r"=|\?:"
            needed = [it for it in items if it not in rest and not re.search(optional, it)]
            yield found["name"], range(len(needed), ANY if rest else len(items) + 1)


def calls(name: str, path: str, lines: list[str]) -> Iterator[int]:
    for line in lines:
        if not COMMENT.match(line) and not any(definitions(path, [line])):
            code = STRING.sub('""', line)
            for found in re.finditer(rf"\b{name}\(", code):
                if (items := listed(code[found.end() :], "()[]{}")) is not None:
                    yield len(items)


def commits(repo: Path, count: int) -> Iterator[tuple[str, Lines, Lines]]:
    options = ["--no-merges", "--no-renames", "-pU0", "--diff-filter=M", "--format=%x00%H"]
    log = corpus.git(repo, "log", f"-{count}", *options, "--", *(f"*{it}" for it in DEFINITIONS), ":!dist")
    for entry in log.split("\n\0"):
        commit, *lines = entry.lstrip("\0").split("\n")
        sides: dict[str, Lines] = {"-": defaultdict(list), "+": defaultdict(list)}
        path = ""
        for line in lines:
            if line.startswith("--- a/"):
                path = line[6:].strip()
            elif line[:1] in sides and not line.startswith("+++ b/") and path:
                sides[line[0]][path].append(line[1:])
        yield commit, sides["-"], sides["+"]


def times_defined(repo: Path, commit: str, name: str, suffix: str) -> int:
    try:
        lines = corpus.git(repo, "grep", "-hwF", name, commit, "--", f"*{suffix}").split("\n")
    except subprocess.CalledProcessError:
        return 0
    return sum(own == name for own, _ in definitions(f"a{suffix}", lines))


def case(repo: Path, commit: str, removed: Lines, added: Lines) -> tuple[str, str, str] | None:
    """A name that was defined once, and a file whose old call cannot fit any more."""
    for path, lines in removed.items():
        if Path(path).suffix not in DEFINITIONS:
            continue
        suffix, now = Path(path).suffix, dict(definitions(path, added.get(path, [])))
        for name, before in definitions(path, lines):
            after = now.get(name, range(0))
            if before is None or after is None or after == before:
                continue
            for caller, old in removed.items():
                counts = calls(name, caller, old) if Path(caller).suffix == suffix else iter(())
                if caller == path or not any(it in before and it not in after for it in counts):
                    continue
                defined = [times_defined(repo, it, name, suffix) for it in (commit + "^", commit)]
                if defined == [1, int(name in now)]:
                    return "parameters" if name in now else "removed", name, caller
                break
    return None


def mine(args: argparse.Namespace) -> None:
    print("repo\tcommit\tkind\tname\tcaller")
    for name in args.repos:
        repo, found = corpus.clone(args, name), 0
        for commit, removed, added in commits(repo, args.commits):
            if found < args.each and len(removed) <= 20 and (it := case(repo, commit, removed, added)):
                print(name, commit, *it, sep="\t", flush=True)
                found += 1


def without_caller(source: Path, row: dict[str, str], folder: Path) -> corpus.Change:
    if not folder.exists():
        corpus.borrow_objects(source, folder)
    parent = row["commit"] + "^"
    mode, _, blob = corpus.git(source, "ls-tree", parent, row["caller"]).split()[:3]
    base = corpus.git(folder, "commit-tree", "-m", "Import", parent + "^{tree}")
    corpus.git(folder, "read-tree", row["commit"])
    corpus.git(folder, "update-index", "--cacheinfo", f"{mode},{blob},{row['caller']}")
    tree = corpus.git(folder, "write-tree", "--missing-ok")
    head = corpus.git(folder, "commit-tree", "-m", "Update", "-p", base, tree)
    return corpus.Change(f"{row['repo']}@{row['commit'][:10]}", folder, base, head)


def score(args: argparse.Namespace) -> None:
    tried: Counter[str] = Counter()
    found: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for row in corpus.rows(args, args.list):
            folder = Path(scratch, row["repo"].replace("/", "+"))
            change = without_caller(corpus.clone(args, row["repo"]), row, folder)
            report = corpus.review(args.binary, change, Path(scratch), "--no-model")
            said = [it["message"] for it in report["findings"] if it["rule"] == "broken-caller"]
            is_found = any(row["caller"] + ":" in message for message in said)
            tried[row["repo"]] += 1
            found[row["repo"]] += is_found
            if not is_found:
                print("missed", change.name, row["kind"], row["name"], row["caller"], flush=True)
    for repo, count in tried.items():
        print(f"{found[repo]:3} of {count:3}  {repo}")
    print(f"{found.total()} of {tried.total()}: {found.total() / tried.total():.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["mine", "score"])
    parser.add_argument("repos", nargs="*", help="for mine: OWNER/NAME")
    parser.add_argument("--commits", type=int, default=600, help="how far back to look")
    parser.add_argument("--each", type=int, default=8, help="the most cases from one project")
    parser.add_argument("--list", default="graph_callers.tsv", help="for score: what mine wrote")
    corpus.add_arguments(parser)
    arguments = parser.parse_args()
    (mine if arguments.step == "mine" else score)(arguments)
