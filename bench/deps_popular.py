#!/usr/bin/env python3
"""Writes a list for src/deps/popular from names on standard input, the most downloaded first.

usage: deps_popular.py POPULAR SAFE

The first POPULAR names are the popular ones. Of the rest, only those within one slip of a popular
name matter. They are kept as known if they are among the first SAFE, or if their rank is less than
RANK_RATIO times that of every name they resemble: mistyping alone brings a name that far up only
next to the most used packages.
"""

import sys
import textwrap

RANK_RATIO = 25


def shortened(name: str) -> set[str]:
    """Two names that are one slip apart have one of these in common."""
    return {name} | {name[:at] + name[at + 1 :] for at in range(len(name))}


def main() -> None:
    popular, safe = map(int, sys.argv[1:])
    names = list(dict.fromkeys(sys.stdin.read().lower().split()))
    best: dict[str, int] = {}
    for rank, name in enumerate(names[:popular], 1):
        for key in shortened(name):
            best.setdefault(key, rank)
    known = []
    for rank, name in enumerate(names[popular:], popular + 1):
        near = [best[key] for key in shortened(name) if key in best]
        if near and (rank <= safe or rank < RANK_RATIO * min(near)):
            known.append(name)
    wrapper = textwrap.TextWrapper(100, break_long_words=False, break_on_hyphens=False)
    print("\n\n".join(wrapper.fill(" ".join(part)) for part in (names[:popular], sorted(known))))


if __name__ == "__main__":
    main()
