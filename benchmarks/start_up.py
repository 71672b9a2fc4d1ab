"""What a run costs before any work: the example config, through both commands."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import CORES, Options, Row, best, in_turns, measure, table

from tilewise.cli import init
from tilewise.config.location import WORKFLOW

HEADER = "Command", "Run", "Seconds", "An empty Snakefile", "Difference", "Target"
MAX_SECONDS = 0.5


@table("start_up", *HEADER)
def run(options: Options) -> Iterator[Row]:
    snakemake = [sys.executable, "-m", "snakemake", "--cores", str(CORES)]
    commands = {
        "tilewise": [sys.executable, "-m", "tilewise", "--cores", str(CORES)],
        "snakemake": [*snakemake, "--snakefile", WORKFLOW / "Snakefile"],
    }
    with TemporaryDirectory(dir=options.folder) as name:
        folder = Path(name)
        init(folder)
        (folder / "Empty.smk").touch()
        measure(commands["tilewise"], folder)  # Compiles the kernels
        empty = partial(measure, [*snakemake, "--snakefile", "Empty.smk"], folder)
        for command, words in commands.items():
            whole = measure([*words, "--forceall"], folder)
            yield Row([f"`{command}`", "the whole example", f"{whole.seconds:.1f}", "", "", ""])
            contenders = {"ours": partial(measure, words, folder), "empty": empty}
            ours, bare = map(best, in_turns(contenders, options.repeats + 2).values())
            cells = [f"{seconds:.2f}" for seconds in (ours, bare, ours - bare)]
            yield Row(
                [f"`{command}`", "nothing to do", *cells, MAX_SECONDS], ours - bare <= MAX_SECONDS
            )


@table("import", "Statement", "Seconds", "Target")
def importing(options: Options) -> Iterator[Row]:
    code = "from time import perf_counter as now; t = now(); import tilewise; print(now() - t)"
    taken = min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5))
    yield Row(["`import tilewise`", f"{taken:.3f}", 0.1], taken <= 0.1)
