#!/usr/bin/env python3
"""Compare the checks with Ruff, Bandit, ShellCheck and ESLint, line by line, where they have the same rule.

The four programs must be on the PATH. A project is read at its newest commit and without its tests; with
`:FOLDER` after its name, all of that folder is read instead. `eslint/eslint:cases` and
`koalaman/shellcheck:cases` are the fixtures inside those projects' tests.
"""

import argparse
import ast
import io
import json
import re
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import corpus

Mark = tuple[str, int, str]
Source = tuple[str, str, bytes]

COUNTERPARTS = {
    "ruff": {
        "mutable-default": "B006",
        "undefined-name used-before-assignment": "F821 F823",
        "repeated-key": "F601 F602",
        "compared-by-identity": "F632 PLW0177",
        "same-branches": "RUF034",
        "same-operand": "PLR0124",
        "self-assignment": "PLW0127",
        "repeated-condition": "B025",
        "repeated-definition": "F811",
        "jump-outside-loop": "F701 F702",
        "loop-variable-closure": "B023",
        "changed-while-iterated": "B909",
        "dropped-result": "B015 PLW0133",
        "format-mismatch": "F507 F522 F523 F524 PLE1205 PLE1206",
        "missing-interpolation": "RUF027",
        "strip-takes-characters": "B005 PLE1310",
        "debugger-statement": "T100",
    },
    "bandit": {
        "sql-from-values": "B608",
        "shell-injection": "B602 B605",
        "code-injection": "B102 B307",
        "unsafe-deserialization": "B301 B302 B506",
        "tls-verification-off": "B501 B323",
        "weak-random-secret": "B311",
        "insecure-temp-file": "B306",
        "swallowed-error": "B110",
    },
    "shellcheck": {
        "unquoted-shell-variable": "SC2086 SC2068 SC2048",
        "stale-exit-status": "SC2319 SC2320",
        "repeated-condition": "SC2222",
    },
    "eslint": {
        "loose-equality": "eqeqeq",
        "repeated-condition": "no-dupe-else-if no-duplicate-case",
        "repeated-key": "no-dupe-keys",
        "repeated-definition": "no-dupe-class-members",
        "unreachable-code": "no-unreachable",
        "self-assignment": "no-self-assign",
        "same-operand": "no-self-compare",
        "compared-by-identity": "use-isnan",
        "operator-precedence": "no-unsafe-negation",
        "wrong-loop-counter": "for-direction",
        "constant-condition": "no-constant-condition no-constant-binary-expression valid-typeof",
        "debugger-statement": "no-debugger",
    },
}
SUFFIXES = {"ruff": ".py", "bandit": ".py", "shellcheck": ".sh", "eslint": ".js"}
ASIDE = re.compile(r"test|spec|fixture|vendor|dist/|build/|\.min\.", re.IGNORECASE)
STRING = r'("(?:\\.|[^"\\\n])*")'
SHELLCHECK_CHECKS = (
    "checkSpacefulnessCfg|checkUnquotedDollarAt|checkDollarStar|checkOverwrittenExitCode|checkUnmatchable"
)


def cases_in_tests(repo: Path, name: str) -> Iterator[Source]:
    """ESLint and ShellCheck keep their fixtures as strings. Those that fit on one line are read."""
    if name == "eslint/eslint":
        paths = [f"tests/lib/rules/{it}.js" for it in " ".join(COUNTERPARTS["eslint"].values()).split()]
        pattern, file, head = rf"^(?:\t\t|.*\bcode: ){STRING}(?:,| }})", "case.js", ""
    else:
        paths = ["src/ShellCheck/Analytics.hs"]
        pattern, file, head = rf"^prop_(?:{SHELLCHECK_CHECKS})\w* *= .*? {STRING}$", "case.sh", "#!/bin/bash\n"
    for path in paths:
        for case in re.findall(pattern, corpus.git(repo, "show", f"HEAD:{path}"), re.MULTILINE):
            yield path, file, f"{head}{ast.literal_eval(case)}\n".encode()


def files_in_tree(repo: Path, part: str) -> Iterator[Source]:
    archive = subprocess.run(["git", "-C", repo, "archive", f"HEAD:{part}"], capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        for member in tar:
            path = Path(member.name)
            is_wanted = path.suffix in SUFFIXES.values() and (part or not ASIDE.search(member.name))
            if is_wanted and member.isfile() and (content := tar.extractfile(member)):
                yield member.name, path.name, content.read()


def copy_sources(args: argparse.Namespace, folder: Path) -> dict[str, str]:
    """Give each file a path that says nothing about it, and return where each came from."""
    origins: dict[str, str] = {}
    for project in args.projects:
        name, _, part = project.partition(":")
        repo = corpus.clone(args, name)
        for origin, file, content in cases_in_tests(repo, name) if part == "cases" else files_in_tree(repo, part):
            copy = f"{len(origins)}/{file}"
            (folder / copy).parent.mkdir()
            (folder / copy).write_bytes(content)
            origins[copy] = f"{name} {origin}"
    return origins


def report_of(folder: Path, *command: str) -> Any:
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if not done.stdout:
        raise SystemExit(f"{command[0]}: {done.stderr.decode()[-300:]}")
    return json.loads(done.stdout)


def their_marks(tool: str, folder: Path, files: list[str]) -> Iterator[Mark]:
    codes = " ".join(COUNTERPARTS[tool].values()).split()
    listed = ",".join(codes)
    if tool == "ruff":
        options = ["--isolated", "--no-cache", "--preview", "--target-version=py314", "--output-format=json"]
        for it in report_of(folder, "ruff", "check", *options, "--select", listed, *files):
            yield it["filename"], it["location"]["row"], it["code"]
    elif tool == "bandit":
        for it in report_of(folder, "bandit", "--quiet", "--format=json", "--tests", listed, *files)["results"]:
            yield it["filename"], it["line_number"], it["test_id"]
    elif tool == "shellcheck":
        options = ["--norc", "--extended-analysis=false", "--format=json"]
        for it in report_of(folder, "shellcheck", *options, "--include", listed, *files):
            yield it["file"], it["line"], f"SC{it['code']}"
    else:
        rules = json.dumps(dict.fromkeys(codes, "error"))
        for file in report_of(folder, "eslint", "--no-config-lookup", "--format=json", "--rule", rules, *files):
            yield from ((file["filePath"], it.get("line", 0), it["ruleId"]) for it in file["messages"])


def our_marks(binary: str, folder: Path) -> list[Mark]:
    corpus.git(folder, "init", "-q")
    corpus.git(folder, "commit", "-q", "--allow-empty", "-m", "Start")
    corpus.git(folder, "add", ".")
    corpus.git(folder, "commit", "-q", "-m", "Import")
    report = corpus.review(binary, corpus.Change("sources", folder, "HEAD^", "HEAD"), folder / ".git", "--no-model")
    return [(it["path"], it["line"], it["rule"]) for it in report["findings"]]


def compare(args: argparse.Namespace, folder: Path) -> None:
    origins = copy_sources(args, folder)
    our_all = our_marks(args.binary, folder)
    for tool, counterparts in COUNTERPARTS.items():
        files = [path for path in origins if path.endswith(SUFFIXES[tool])]
        if not files:
            continue
        their_all = [("/".join(Path(it[0]).parts[-2:]), it[1], it[2]) for it in their_marks(tool, folder, files)]
        print(f"{tool} on {len(files)} files: both, only theirs, only ours")
        for rules, codes in counterparts.items():
            ours = {it[:2] for it in our_all if it[2] in rules.split() and it[0].endswith(SUFFIXES[tool])}
            theirs = {it[:2] for it in their_all if it[2] in codes.split()}
            print(f"  {rules} ({codes}): {len(ours & theirs)}, {len(theirs - ours)}, {len(ours - theirs)}")
            for side, places in (("theirs", theirs - ours), ("ours", ours - theirs)):
                for path, line in sorted(places)[: args.show]:
                    code = (folder / path).read_text(errors="replace").split("\n")[line - 1].strip()
                    print(f"    only {side}: {origins[path]}:{line} {code:.120}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", metavar="OWNER/NAME[:FOLDER]")
    corpus.add_arguments(parser)
    parser.add_argument("--show", type=int, default=0, help="print so many lines of each disagreement")
    with tempfile.TemporaryDirectory() as scratch:
        compare(parser.parse_args(), Path(scratch))


if __name__ == "__main__":
    main()
