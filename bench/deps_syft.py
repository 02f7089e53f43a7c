#!/usr/bin/env python3
"""Compares `proofmark audit` with Syft, which must be on the PATH.

deps_syft.py packages CLONE...   the packages that only one of the two lists
deps_syft.py speed [CLONE...]    seconds for generated lock files of 5,000 packages, and for clones
"""

import argparse
import base64
import hashlib
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

PACKAGES = 5000
RUNS = 3
TYPES = ("cargo", "composer", "gem", "golang", "maven", "npm", "nuget", "pypi")


def commands(binary: str, checkout: Path, out: Path) -> dict[str, list[str]]:
    syft = ["syft", "-q", f"dir:{checkout}", "-o", f"cyclonedx-json={out / 'syft.json'}"]
    return {
        "proofmark": [binary, "audit", "--repo", str(checkout), "--out", str(out / "pack")],
        "syft": syft,
    }


def run(command: list[str], out: Path) -> tuple[float, float]:
    """Seconds on the clock and of CPU. No advisories; Syft lists what development needs too."""
    settings = {
        "XDG_CACHE_HOME": str(out / "cache"),
        "SYFT_CHECK_FOR_APP_UPDATE": "false",
        "SYFT_JAVASCRIPT_INCLUDE_DEV_DEPENDENCIES": "true",
    }
    start, used = time.perf_counter(), sum(os.times()[2:4])
    environment = {"PATH": os.environ["PATH"], "HOME": str(out)} | settings
    subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, sum(os.times()[2:4]) - used


def releases(sbom: Path) -> set[str]:
    """Those with a version, by package URL without qualifiers."""
    found = set()
    for component in json.loads(sbom.read_text()).get("components", []):
        purl = re.split("[?]", component.get("purl", ""))[0]
        base, _, subpath = purl.partition("#")
        name, _, version = base.removeprefix("pkg:").rpartition("@")
        if name.startswith(TYPES):
            name = unquote(f"{name}/{subpath}".rstrip("/")).lower()
            name = re.sub("[-_.]+", "-", name) if name.startswith("pypi") else name
            found.add(f"{name}@{unquote(version)}")
    return found


def compare(name: str, binary: str, checkout: Path, out: Path) -> None:
    for command in commands(binary, checkout, out).values():
        run(command, out)
    ours, theirs = releases(out / "pack/sbom.cdx.json"), releases(out / "syft.json")
    print(f"{name}: {len(ours & theirs)} in both")
    for tool, only in (("proofmark", ours - theirs), ("syft", theirs - ours)):
        print(f"  only {tool}: {len(only)}", *sorted(only))


def time_both(name: str, binary: str, checkout: Path, out: Path) -> None:
    both = commands(binary, checkout, out).values()
    rounds = [[run(command, out) for command in both] for _ in range(RUNS)]
    print(f"{name}: {len(releases(out / 'pack/sbom.cdx.json'))} packages")
    for at, clock in enumerate(("clock", "CPU")):
        ours, theirs = (statistics.median(one[tool][at] for one in rounds) for tool in (0, 1))
        print(f"  {clock}: {ours:.2f} s, Syft {theirs:.2f} s, {theirs / ours:.1f} times", flush=True)


def generated() -> Iterator[tuple[str, str]]:
    """Each package has a hash and needs four others."""
    names = [f"package-{number}" for number in range(PACKAGES)]
    needs = {name: names[at + 1 :: 97][:4] for at, name in enumerate(names)}
    sha512 = {name: hashlib.sha512(name.encode()).digest() for name in names}
    integrity = {name: "sha512-" + base64.b64encode(sha512[name]).decode() for name in names}
    url = {name: f"https://registry.npmjs.org/{name}/-/{name}-1.2.3.tgz" for name in names}
    entries = {
        f"node_modules/{name}": {
            "version": "1.2.3",
            "resolved": url[name],
            "integrity": integrity[name],
            "license": "MIT",
            "dependencies": dict.fromkeys(needs[name], "^1.0.0"),
        }
        for name in names
    }
    yield "package-lock.json", json.dumps({"lockfileVersion": 3, "packages": entries}, indent=2)
    pnpm, snapshots = ["lockfileVersion: '9.0'", "packages:"], ["snapshots:"]
    yarn, cargo = ["# yarn lockfile v1"], ["version = 4"]
    for name in names:
        pnpm += [f"  {name}@1.2.3:", f"    resolution: {{integrity: {integrity[name]}}}"]
        snapshots += [f"  {name}@1.2.3:", "    dependencies:"]
        snapshots += [f"      {other}: 1.2.3" for other in needs[name]]
        yarn += ["", f"{name}@^1.0.0:", '  version "1.2.3"', f'  resolved "{url[name]}"']
        yarn += [f"  integrity {integrity[name]}"] + ["  dependencies:"] * bool(needs[name])
        yarn += [f'    {other} "^1.0.0"' for other in needs[name]]
        cargo += ["", "[[package]]", f'name = "{name}"', 'version = "1.2.3"']
        cargo += ['source = "registry+https://github.com/rust-lang/crates.io-index"']
        cargo += [f'checksum = "{sha512[name][:32].hex()}"']
        cargo += [f"dependencies = {json.dumps(needs[name])}"]
    yield "pnpm-lock.yaml", "\n".join(pnpm + snapshots) + "\n"
    yield "yarn.lock", "\n".join(yarn) + "\n"
    yield "Cargo.lock", "\n".join(cargo) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binary", default="target/release/proofmark")
    parser.add_argument("measure", choices=["packages", "speed"])
    parser.add_argument("clones", nargs="*", type=Path)
    args = parser.parse_args()
    for name, text in generated() if args.measure == "speed" else ():
        with tempfile.TemporaryDirectory() as folder:
            checkout = Path(folder, "checkout")
            subprocess.run(["git", "init", "-q", checkout], check=True)
            (checkout / name).write_text(text)
            time_both(name, args.binary, checkout, Path(folder))
    for clone in args.clones:
        with tempfile.TemporaryDirectory() as folder:
            checkout = Path(folder, "checkout")
            subprocess.run(["git", "clone", "-q", "--shared", clone, checkout], check=True)
            measure = time_both if args.measure == "speed" else compare
            measure(clone.parent.name, args.binary, checkout, Path(folder))


if __name__ == "__main__":
    main()
