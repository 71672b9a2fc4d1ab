"""Score and time tilewise beside LogMap.

The ontologies are other people's, and are found in $TILEWISE_DATA/ontologies.
"""

import gzip
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from timing import HERE, Options, Row, Timing, best, measure, peak, run_tilewise, shown, table

from tilewise.align.reference import compare, read_reference
from tilewise.align.store import count_entities

DATA = Path(os.environ.get("TILEWISE_DATA", "."), "ontologies").absolute()
LOGMAP = HERE / "peers/logmap"

HEADER = (
    *("Data", "P", "R", "F1", "Seconds", "Peak MB"),
    *("LogMap's F1", "Its seconds", "Speed-up", "Target"),
)

Pair = tuple[Path, Path, Path | None]  # Source, target, reference


@dataclass(frozen=True)
class Case:
    name: str
    pairs: list[Pair]
    settings: dict[str, object] = field(default_factory=dict)
    beside_logmap: bool = True
    target: str = ""
    f1: float = 0  # These three are the parts of the target that a row can be held to alone.
    speed_up: float = 0
    megabytes: float = float("inf")


def pair(source: str, target: str, reference: str = "") -> Pair:
    return DATA / source, DATA / target, DATA / reference if reference else None


def uberon_without_xrefs(folder: Path) -> Path:
    lines = (DATA / "background/uberon-2010.obo").read_bytes().splitlines(keepends=True)
    path = folder / "uberon-no-xrefs.obo"
    path.write_bytes(b"".join(line for line in lines if not line.startswith(b"xref")))
    return path


def list_cases(folder: Path, jar: Path) -> list[Case]:
    anatomy = [pair("anatomy/mouse.owl", "anatomy/human.owl", "anatomy/reference.rdf")]
    conferences = DATA / "conference/ontologies"
    conference: list[Pair] = [
        (conferences / f"{source}.owl", conferences / f"{target}.owl", reference)
        for reference in sorted((DATA / "conference/ra1").iterdir())
        for source, target in [reference.stem.split("-")]
    ]
    every_conference: list[Pair] = [
        (a, b, None) for a, b in combinations(sorted(conferences.iterdir()), 2)
    ]
    obo = {
        f"{a}-{b}": pair(
            f"obo-anatomy/{a}.owl", f"obo-anatomy/{b}.owl", f"obo-anatomy/{a}-{b}.silver.sssom.tsv"
        )
        for a, b in [("xao", "zfa"), ("ma", "ehdaa2")]
    }
    mondo = pair(
        "large/mondo.owl.gz", "large/doid-2016.owl.gz", "large/mondo-doid.silver.sssom.tsv"
    )
    skos = [
        pair(f"skos/{name}/source.rdf", f"skos/{name}/target.rdf", f"skos/{name}/reference.rdf")
        for name in ["de-de", "en-en", "de-en"]
    ]
    uberon, logmap = DATA / "background/uberon-2010.obo", {"matcher": "logmap", "jar": jar}
    return [
        Case("Anatomy", anatomy, target="F1 .90; 2x", f1=0.9, speed_up=2),
        Case("Anatomy with Uberon", anatomy, {"background": [uberon]}, False, "F1 .94", f1=0.94),
        Case(
            "Anatomy with Uberon, less its cross-references",
            anatomy,
            {"background": [uberon_without_xrefs(folder)]},
            False,
        ),
        Case("Conference, 21 pairs", conference, target="F1 .74; 4x", f1=0.74, speed_up=4),
        Case("Conference, 120 pairs", every_conference, beside_logmap=False),
        *(Case(name, [files], target="F1 above LogMap's") for name, files in obo.items()),
        Case(
            "mondo-doid",
            [mondo],
            target="F1 above LogMap's; 8x; 1,500 MB",
            speed_up=8,
            megabytes=1500,
        ),
        Case(
            "GO x ChEBI",
            [pair("large/go.owl.gz", "large/chebi-2013.owl.gz")],
            {},
            False,
            "2,000 MB",
            megabytes=2000,
        ),
        Case("Archaeology thesauri, 3 pairs", skos, beside_logmap=False),
        Case("Anatomy in 8 parts", anatomy, {"parts": 8}, False, "F1 within .005 of whole"),
        Case("Anatomy through LogMap, whole", anatomy, logmap | {"parts": 1}, False),
        Case(
            "Anatomy through LogMap, 8 parts",
            anatomy,
            logmap | {"parts": 8},
            False,
            "F1 within .02 of whole",
        ),
    ]


def tilewise(case: Case, folder: Path) -> Timing:
    rows = [f"{source}\t{target}\t{i}\n" for i, (source, target, _) in enumerate(case.pairs)]
    (folder / "pairs.tsv").write_text("source\ttarget\tname\n" + "".join(rows))
    return run_tilewise({"align": {"a": {"pairs": "pairs.tsv", **case.settings}}}, folder)


def logmap(case: Case, folder: Path) -> Timing:
    timings = []
    for i, (*files, _) in enumerate(case.pairs):
        shutil.rmtree(folder / f"logmap-{i}", ignore_errors=True)
        plain = [uncompressed(file, folder) for file in files]
        timings.append(measure([LOGMAP, "logmap", *plain, f"logmap-{i}"], folder))
    return Timing(sum(timing.seconds for timing in timings), peak(timings))


def uncompressed(file: Path | None, folder: Path) -> Path:
    assert file
    if file.suffix != ".gz":
        return file
    (folder / file.stem).write_bytes(gzip.decompress(file.read_bytes()))
    return folder / file.stem


def scores(case: Case, alignments: list[list[list[str]]]) -> list[str]:
    """Precision, recall and F1, over all the case's pairs together."""
    tallies = [
        compare(found, reference)
        for found, (*_, reference) in zip(alignments, case.pairs, strict=True)
        if reference
    ]
    if not tallies:
        return ["", "", ""]
    correct = sum(len(found & expected) for found, expected in tallies)
    found, expected = (sum(map(len, sets)) for sets in zip(*tallies, strict=True))
    return [
        f"{x:.3f}" for x in (correct / found, correct / expected, 2 * correct / (found + expected))
    ]


def run_case(case: Case, folder: Path, repeats: int) -> Row:
    numbers = range(len(case.pairs))
    ours = [tilewise(case, folder) for _ in range(1 if "matcher" in case.settings else repeats)]
    results = [read_reference(folder / f"results/align/a/{i}/alignment.rdf") for i in numbers]
    cells = [
        case.name,
        *scores(case, [[list(m[:2]) for m in found] for found in results]),
        shown(ours),
        f"{peak(ours):.0f}",
    ]
    own_f1 = float(cells[3] or 0)
    met = own_f1 >= case.f1 and peak(ours) <= case.megabytes
    if case.beside_logmap:
        theirs = logmap(case, folder)
        texts = [(folder / f"logmap-{i}/logmap2_mappings.txt").read_text() for i in numbers]
        f1 = scores(case, [[line.split("|") for line in text.splitlines()] for text in texts])[2]
        cells += [f1, f"{theirs.seconds:.1f}", f"{theirs.seconds / best(ours):.1f}x"]
        met &= own_f1 > float(f1) and theirs.seconds >= case.speed_up * best(ours)
    else:
        cells += ["", "", ""]

    parts = folder / "results/cache/align/a/pairs/0/parts"
    if sizes := [
        sum(map(count_entities, parts.glob(f"{i}.*")))
        for i in range(len(list(parts.glob("*"))) // 2)
    ]:
        print(
            f"{case.name}: largest part / mean = {max(sizes) * len(sizes) / sum(sizes):.2f}",
            file=sys.stderr,
        )
    return Row([*cells, case.target], met)


@table("align", *HEADER)
def run(options: Options) -> Iterator[Row]:
    if not DATA.is_dir():
        print("Skipped: set TILEWISE_DATA to the folder that holds ontologies/.", file=sys.stderr)
        return
    folder = options.folder
    subprocess.run([LOGMAP, folder / "logmap"], check=True)  # Downloads it, the first time
    jar = next(folder.glob("logmap/**/logmap-matcher-*.jar"))
    for case in list_cases(folder, jar):
        if options.wants(case.name):
            yield run_case(case, folder, options.repeats)
