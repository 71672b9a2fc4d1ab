"""The pipeline, through the library or through Snakemake, and slow answers to hold it to."""

import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.stats import kendalltau, rankdata

from scripts.correlate.build_tree import build_tree
from scripts.correlate.compute_tile import compute_tile
from scripts.correlate.cut_tree import cut_tree
from scripts.correlate.describe_values import describe_values
from scripts.correlate.group_vectors import group_vectors
from scripts.correlate.parse_part import parse_part
from scripts.correlate.rank_block import rank_block
from scripts.correlate.split_matrix import split_matrix
from scripts.correlate.write_matrix import write_matrix as write_matrix_step
from scripts.correlate.write_prepared import write_prepared
from tilewise.config.schema import resolve
from tilewise.correlate.measures import MEASURES
from tilewise.correlate.read.settings import DesignSettings
from tilewise.correlate.store.cohort import Cohort
from tilewise.correlate.store.designs import DesignRecord
from tilewise.correlate.store.settings import SplitSettings
from tilewise.workflow.section import count_parts

ROOT = Path(__file__).parents[1]
ANSWERS = ROOT / "tests/data/r-answers"
CASES = ROOT / "tests/data/cases"


def read_table(path, **options):
    separator = "\t" if path.suffix == ".tsv" else ","
    table = pd.read_csv(path, sep=separator, keep_default_na=False, na_values=["NA"], **options)
    if "id" in table:
        table["id"] = pd.read_csv(path, sep=separator, dtype=str, na_filter=False)["id"]
    return table


def write_matrix(path, values):
    """A CSV of rows g1, g2, ... and columns s1, s2, ..."""
    values = np.asarray(values, float)
    lines = [",".join(["gene", *(f"s{i + 1}" for i in range(values.shape[1]))])]
    lines += [",".join([f"g{i + 1}", *map(repr, row)]) for i, row in enumerate(values.tolist())]
    path.write_text("\n".join(lines).replace("nan", "NA") + "\n")
    return path


class Pipeline:
    """The workflow's steps as plain calls."""

    def __init__(self, folder, path, **settings):
        self.folder, paths = folder, path if isinstance(path, list) else [path]
        config = {"correlate": {"job": {"input": list(map(str, paths)), **settings}}}
        self.job = resolve(config, "test")["correlate"]["job"]
        self.blocks, how, parts = folder / "blocks", SplitSettings.of_job(self.job), []
        if len(paths) > 1 or "parts" in settings:
            for i, path in enumerate(paths):
                for part in range(count := count_parts(self.job["parts"], path)):
                    parts.append(folder / f"parts/{i}/{part}")
                    parse_part(path, how, len(paths), part, count, parts[-1], threads=2)
        design = DesignSettings(*(self.job[key] for key in ("annotations", "samples", "batch")))
        split_matrix(
            paths, parts, how, design, DesignRecord(), self.blocks, folder / "input.txt", 2
        )
        self.cohort = Cohort(self.blocks)
        self.layout = self.cohort.layout
        self.min_overlap = self.job["min_overlap"] or (10 if self.job["network"] else 3)

    def block_files(self, method):
        """Each block's, as this method takes them."""
        files = [list(block.paths) for block in self.cohort.blocks]
        if not MEASURES[method].on_ranks:
            return files
        ranks = [self.folder / f"ranks-{name}.parquet" for name in self.layout.names]
        for block, path in zip(files, ranks, strict=True):
            rank_block(block, path, threads=2)
        return [[path] for path in ranks]

    def matrix_file(self, method):
        """With a number of blocks the tiles are steps of their own, as they are in the workflow."""
        folder, has_tiles = self.folder / method, self.job["blocks"] != "auto"
        if not folder.exists():
            folder.mkdir()
            how = method, self.min_overlap, self.job["precision"]
            blocks = self.block_files(method) if has_tiles else []
            for i, j in self.layout.tiles if has_tiles else []:
                tile = folder / f"{self.layout.tile_name(i, j)}.parquet"
                compute_tile(blocks[i], blocks[j], *how, tile, threads=2)
            write_matrix_step(self.blocks, [folder] * has_tiles, *how, folder / "matrix.parquet", 2)
        return folder / "matrix.parquet"

    def matrix(self, method):
        return pd.read_parquet(self.matrix_file(method)).set_index("id")

    def tree(self, method, linkage="ward.D2"):
        matrix = self.matrix_file(method)
        folder = matrix.parent / linkage
        folder.mkdir(exist_ok=True)
        merges, leaves = folder / "merges.tsv", folder / "leaves.tsv"
        others = {"newick": folder / "tree.nwk", "left_out": folder / "left_out.tsv"}
        build_tree(matrix, method, linkage, self.job["between"], merges, leaves=leaves, **others)
        cut_tree("job", merges, leaves, self.job["clusters"], folder / "clusters.tsv")
        return folder

    def groups_file(self):
        path = self.folder / "groups.tsv"
        group_vectors("job", self.blocks, self.job["clusters"], self.job["seed"], path, threads=2)
        return path

    def groups(self):
        return read_table(self.groups_file()).set_index("id")

    def prepared(self):
        write_prepared(self.blocks, self.folder / "prepared.parquet")
        return pd.read_parquet(self.folder / "prepared.parquet").set_index("id")

    def values_file(self):
        describe_values(self.blocks, self.folder / "values.tsv")
        return self.folder / "values.tsv"

    def clusters(self, method, linkage="ward.D2"):
        return read_table(self.tree(method, linkage) / "clusters.tsv")


def slow_pair(method, x, y):
    both = ~np.isnan(x + y)
    scale, x, y = len(x), x[both], y[both]
    if method == "euclidean":
        return np.sqrt(((x - y) ** 2).sum() * scale / len(x))
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return np.nan
    if method == "kendall":
        return kendalltau(x, y).statistic
    if method == "spearman":
        x, y = rankdata(x), rankdata(y)
    x, y = (v - v.mean() for v in (x - x[0], y - y[0]))
    return x @ y / np.sqrt(x @ x) / np.sqrt(y @ y)


def slow_matrix(method, values, min_overlap=3):
    """Between the columns of `values`, a pair at a time."""
    needed = min(min_overlap, len(values))
    return np.array(
        [
            [
                slow_pair(method, x, y) if (~np.isnan(x + y)).sum() >= needed else np.nan
                for y in values.T
            ]
            for x in values.T
        ]
    )


def assert_close(method, found, expected):
    tolerance = {"rtol": 1e-12, "atol": 0} if method == "euclidean" else {"rtol": 0, "atol": 1e-12}
    np.testing.assert_allclose(found, expected, **tolerance)


def upper(matrix):
    return np.asarray(matrix)[np.triu_indices(len(matrix), 1)]


@dataclass
class Run:
    status: int
    terminal: str

    @property
    def rules(self):
        """The rule of each job that finished."""
        assert self.status == 0, self.terminal
        finished = re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", self.terminal)
        bookkeeping = "all", "gather_", "checksum_inputs", "write_provenance"
        return sorted(rule for rule in finished if not rule.startswith(bookkeeping))

    @property
    def error(self):
        """The one line that explains a failure."""
        assert self.status != 0
        assert not re.search("Traceback|CalledProcessError", self.terminal), self.terminal
        (line,) = {
            line for line in self.terminal.splitlines() if line.startswith("tilewise error: ")
        }
        return line


def run_command(command, folder, **options):
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        text=True,
        timeout=600,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        **options,
    )
    return Run(done.returncode, done.stdout)


def workflow_command(folder, config, *arguments, root=ROOT, python=sys.executable):
    (folder / "my.yaml").write_text(yaml.safe_dump(config))
    snakemake = [python, "-m", "snakemake", "--configfile", "my.yaml", "--cores", "2"]
    return list(map(str, [*snakemake, "--snakefile", root / "Snakefile", *arguments]))


def run_workflow(folder, jobs, *arguments, root=ROOT, section="correlate"):
    """Snakemake in `folder`, on a config of these jobs."""
    return run_command(workflow_command(folder, {section: jobs}, *arguments, root=root), folder)


def run_tilewise(folder, config, *arguments, **options):
    """The command in `folder`, on this config."""
    (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return run_command([sys.executable, "-m", "tilewise", *arguments], folder, **options)


def copy_of_workflow(folder):
    """A clone that a test may edit."""
    for part in "src", "rules", "scripts", "config", "envs", "profiles":
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(ROOT / "Snakefile", folder)
    return folder


def result_bytes(folder):
    """Every result, but for the record of the software that made it."""
    paths = [path for path in (folder / "results").rglob("*") if path.is_file()]
    paths = [path for path in paths if path.name != "provenance.json"]
    found = {str(path.relative_to(folder / "results")): path for path in paths}
    return {name: path.read_bytes() for name, path in found.items() if name[:6] != "cache/"}
