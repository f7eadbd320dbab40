"""Time sqlscore beside its peers, and print a Markdown table. Linux only.

Each measurement is a fresh process. Imports are outside the time, except in CLI and whole-process cases.
Peak memory and AUC read "ours / theirs". The exit status is 1 if a case could not run.
"""

import argparse
import compileall
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from bench import COLUMNS, ROOT, Bench, print_row
from cases import GROUPS

CASES = {case.__name__: case for group in GROUPS.values() for case in group}
NAMES = {name: [case] for name, case in CASES.items()} | GROUPS | {"all": list(CASES.values())}


def parse():
    groups = "\n".join(f"{name}: {' '.join(case.__name__ for case in group)}" for name, group in GROUPS.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=groups, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("--peers", default=sys.executable, help="a Python with the packages that peers.py names")
    add(
        "--only",
        nargs="+",
        choices=NAMES,
        default=["peers", "corners"],
        metavar="CASE",
        help="cases, groups or all; by default peers corners",
    )
    add("--scale", type=float, default=1.0, help="multiplies every number of rows, down to 1,000")
    add("--folder", type=Path, default=Path(tempfile.gettempdir()) / "sqlscore-bench", help="keeps the generated files")
    add("--repeat", type=int, default=2, help="take the best of so many runs; slow peers and the largest fits run once")
    return parser.parse_args()


def print_setting(bench):
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    ours = bench.ours("versions", names=["sqlscore", "duckdb", "numpy", "pandas"])
    theirs = bench.theirs("versions", names=["optbinning", "imbalanced-learn", "scikit-learn", "polars", "pandas"])
    print(f"- {processor[1] if processor else platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GB")
    print(f"- Python {platform.python_version()}; load {os.getloadavg()[0]:.1f} at the start")
    for side, versions in (("Ours", ours), ("Peers", theirs)):
        print(f"- {side}: {', '.join(map(' '.join, versions.items()))}")
    print(f"- Scale {bench.scale:g}, best of {bench.repeat}\n")


def main():
    given = parse()
    given.folder.mkdir(parents=True, exist_ok=True)
    compileall.compile_dir(ROOT / "sqlscore", quiet=1)  # as pip does, and has done for the peers
    sys.path.insert(0, str(ROOT))  # for tests.engines
    with tempfile.TemporaryDirectory(dir=given.folder) as scratch:
        bench = Bench(given.peers, given.folder.resolve(), Path(scratch).resolve(), given.scale, max(1, given.repeat))
        print_setting(bench)
        print_row(*COLUMNS)
        print_row(*["---"] * len(COLUMNS))
        for case in dict.fromkeys(case for name in given.only for case in NAMES[name]):
            bench.attempt(case.__name__, case, bench)
    return bool(bench.failures)


if __name__ == "__main__":
    sys.exit(main())
