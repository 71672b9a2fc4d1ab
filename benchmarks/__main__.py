"""Time every feature beside its peers, and print the tables of docs/benchmarks.md."""

import argparse
import shutil
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from timing import HERE, TABLES, Options, start

MODULES = [
    *("correlate", "groups", "library", "largest", "report", "network", "start_up"),
    *("align", "tables", "optimize"),
]


def line(cells: Iterable[object]) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    for module in MODULES:
        import_module(module)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"only these of {', '.join(TABLES)}")
    parser.add_argument("--only", nargs="+", default=[], help="the rows that hold one of these")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, default=HERE / "work", help="needs 50 GB")
    arguments = parser.parse_args()
    if not (shutil.which("Rscript") and shutil.which("time")):
        sys.exit("The benchmarks need R and GNU time; docs/benchmarks.md lists the packages.")
    options, all_met = Options(start(arguments.folder), arguments.repeats, arguments.only), True
    for name in arguments.tables or TABLES:
        header, rows = TABLES[name]
        print(f"\n## {name}\n", line(header), "|---" * len(header) + "|", sep="\n")
        for row in rows(options):
            print(line(row.cells) + ("" if row.met else " MISSED"), flush=True)
            all_met &= row.met
    sys.exit(0 if all_met else 1)


main()
