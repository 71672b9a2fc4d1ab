"""Put the seeds' fronts in one table, and their evaluations in another."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq

from tilewise.io.tsv import write_tsv
from tilewise.optimize.checkpoint import discard
from tilewise.runtime.atomic import replacing
from tilewise.runtime.job import run


def merge_seeds(runs: list[Path], parts: list[Path], front: Path, evaluations: Path) -> None:
    seeds = [json.loads(path.read_text()) for path in runs]
    rows = [(s["seed"], *row) for s in seeds for row in zip(*s["front"].values(), strict=True)]
    write_tsv(front, ["seed", *seeds[0]["front"]], rows)
    with pq.ParquetWriter(evaluations, pq.read_schema(parts[0]), use_dictionary=False) as writer:
        for path in parts:
            for batch in pq.ParquetFile(path).iter_batches(use_threads=False):
                writer.write_batch(batch)
    for result in front, evaluations:
        kept = front.with_name("versions") / str(seeds[0]["version"]) / result.name
        with replacing(kept) as temporary:
            shutil.copyfile(result, temporary)
    # Not sooner: until Snakemake has seen a seed's job end, it may delete that job's outputs.
    for seed in seeds:
        discard(Path(seed["checkpoint"]))


if __name__ == "__main__":
    run(merge_seeds)
