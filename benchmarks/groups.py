"""Patient groups: how right they are, how often they are invented, and how long they take.

The cohorts are other people's, and are found in $TILEWISE_DATA/expression.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from inputs import Input, prepared
from score_subtypes import adjusted_rand, read_classes, run_and_score
from timing import (
    CORES,
    HERE,
    Options,
    Row,
    best,
    in_turns,
    measure,
    peak,
    run_tilewise,
    shown,
    table,
)

import tilewise

COHORTS = Path(os.environ.get("TILEWISE_DATA", "."), "expression").absolute()
TARGETS = {"subtypes": (0.45, 0.38), "sequencing": (0.60, 0.50)}

# The method's constants were chosen with these cohorts in view. These are other plausible values.
VARIANTS = [
    {},
    *(
        {"views._WEIGHTS": dict.fromkeys(tops, 1)}
        for tops in [(100, 300), (1000, 3000), (50, 200, 800, 3200)]
    ),
    *({"views._BIMODAL_SIZES": sizes} for sizes in [(50, 200), (200, 600), (10**6,)]),
    *({"views._MOST_WILD": most} for most in (1, 20)),
    *({"cleaning._MOST_KNOTS": most} for most in (1, 4)),
    *({"views._MOST_WEIGHED": most} for most in (1, 3000)),
    *({"candidates._FLOOR_QUANTILE": quantile} for quantile in (0.25, 0.5, 0.9)),
]


def leaving_studies_out() -> pd.DataFrame:
    """Score each study's cohorts with the variant that does best on all the other studies."""
    scores = {}
    for kind in TARGETS:
        for name, truth in read_classes(COHORTS / kind).items():
            x, classes = tilewise.read_matrix(COHORTS / kind / f"{name}.tsv.gz"), truth.nunique()
            for i, variant in enumerate(VARIANTS):
                with ExitStack() as stack:
                    for constant, value in variant.items():
                        stack.enter_context(
                            mock.patch(f"tilewise.correlate.groups.{constant}", value)
                        )
                    found = tilewise.find_groups(x, range(2, max(8, classes) + 1)).groups
                columns = (found.loc[truth.index, column] for column in (f"k{classes}", "group"))
                scores[name.partition("-")[0], kind, name, i] = [
                    adjusted_rand(truth, c) for c in columns
                ]
    every = pd.DataFrame(scores).T.rename_axis(["study", "kind", "name", "variant"])
    held_out = [
        own.xs(every.drop(study).groupby("variant").mean().sum(axis=1).idxmax(), level="variant")
        for study, own in every.groupby("study")
    ]
    return pd.concat(held_out).groupby("kind").mean()


@table(
    "subtypes",
    "Cohorts",
    "At the true k",
    "At the chosen k",
    "Leaving studies out",
    "Targets",
    "No groups",
)
def subtypes(options: Options) -> Iterator[Row]:
    if not all((COHORTS / kind).exists() for kind in TARGETS):
        print("Skipped: set TILEWISE_DATA to the folder that holds expression/.", file=sys.stderr)
        return
    held_out = leaving_studies_out()
    for kind, targets in TARGETS.items():
        scores = run_and_score(COHORTS / kind, str(Path(sys.executable).with_name("tilewise")))
        means = scores[["at_true_k", "at_chosen_k"]].mean()
        cells = [
            f"{len(scores)} of `{kind}`",
            *(f"{mean:.3f}" for mean in means),
            "{:.3f}; {:.3f}".format(*held_out.loc[kind]),
            "{:.2f}; {:.2f}".format(*targets),
            (scores.groups == 1).sum(),
        ]
        yield Row(cells, all(means >= targets))


FEATURES, SIZES, RUNS, MOST_INVENTED = 3000, [24, 40, 60, 100, 250], 60, 0.05


def cloud(rng: np.random.Generator, samples: int) -> np.ndarray:
    """Logs whose principal variances fall by a power law, over noise that differs by feature."""
    variances = np.arange(1, 41) ** -rng.uniform(0.5, 2)
    variances *= rng.choice([0.3, 1, 3]) / variances.sum()
    share = rng.choice([0.1, 1])
    loadings = rng.normal(size=(FEATURES, 40)) * (rng.random((FEATURES, 40)) < share) / share**0.5
    values = loadings * variances**0.5 @ rng.normal(size=(40, samples))
    values += rng.normal(size=values.shape)
    return rng.normal(7, 2, (FEATURES, 1)) + values * rng.lognormal(-0.7, 0.4, (FEATURES, 1))


def along(rng: np.random.Generator, places: np.ndarray) -> np.ndarray:
    slopes = rng.normal(size=FEATURES) * (rng.random(FEATURES) < rng.choice([0.1, 1]))
    return cloud(rng, len(places)) + np.outer(slopes, places) * rng.choice([0.3, 1, 2])


def depths(rng: np.random.Generator, samples: int) -> np.ndarray:
    """Spread evenly, or at the two ends."""
    return 10 ** rng.random(samples).round(rng.choice([0, 9]))


def counts(rng: np.random.Generator, samples: int) -> np.ndarray:
    means = 2 ** (cloud(rng, samples) + rng.normal(-4, 2, (FEATURES, 1))) * depths(rng, samples)
    return rng.poisson(means * rng.gamma(10, 0.1, means.shape))


def intensities(rng: np.random.Generator, samples: int) -> np.ndarray:
    noise = rng.normal(0, rng.choice([0, 50]), (FEATURES, samples))
    return 2 ** cloud(rng, samples) * depths(rng, samples) + noise


SKEWED, FLOORED = "A skewed gradient", "A cloud, half of it raised to a floor"  # Without a target
WITHOUT_GROUPS: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {
    "A Gaussian cloud": cloud,
    "Counts, tenfold in depth": counts,
    "Intensities, tenfold in scale": intensities,
    "An even gradient": lambda rng, samples: along(rng, rng.uniform(-1.7, 1.7, samples)),
    SKEWED: lambda rng, samples: along(rng, rng.exponential(size=samples) - 1),
    FLOORED: lambda rng, samples: np.maximum(cloud(rng, samples), 7),
}


@table("no_groups", "Data", *(f"{size} samples" for size in SIZES), "All", "With a clear group")
def no_groups(options: Options) -> Iterator[Row]:
    for i, (name, simulate) in enumerate(WITHOUT_GROUPS.items()):
        if not options.wants(name):
            continue
        invented = np.zeros((len(SIZES), RUNS, 2), bool)
        for size, run in np.ndindex(len(SIZES), RUNS):
            study = tilewise.find_groups(
                simulate(np.random.default_rng([i, size, run]), SIZES[size])
            )
            verdicts = study.evidence.verdict[study.evidence.k == study.k]
            invented[size, run] = study.k > 1, (verdicts == "clear").any()
        shares = [*invented[..., 0].mean(axis=1), *invented.mean(axis=(0, 1))]
        cells = [name, *(f"{share:.1%}" for share in shares)]
        yield Row(cells, shares[-2] <= MOST_INVENTED or name in (SKEWED, FLOORED))


@table("groups", "Input", "To", "tilewise", "Peer", "Speed-up", "Peak MB", "Target")
def speed(options: Options) -> Iterator[Row]:
    folder = options.folder

    def ours(source: Input, *targets: str) -> partial:
        return partial(
            run_tilewise,
            {"correlate": {"a": {"input": prepared(source, folder)}}},
            folder,
            *targets,
        )

    for source in Input(559, 54_675), Input(559, 54_675, "counts"):
        if options.wants(str(source)):
            script = ["Rscript", HERE / "peers/groups_peer.R", prepared(source, folder), "peer.tsv"]
            contenders = {"ours": ours(source), "peer": partial(measure, script, folder)}
            own, peer = in_turns(contenders, options.repeats).values()
            times, has_target = best(peer) / CORES / best(own), source.form == "plain"
            cells = [
                source,
                "the report",
                shown(own),
                shown(peer),
                f"{times:.1f}x",
                round(peak(own)),
            ]
            met = (times >= 4 and peak(own) <= 1000) or not has_target
            yield Row([*cells, "4x; 1,000 MB" * has_target], met)
    if options.wants(str(source := Input(10_000, 20_000))):
        (own,) = in_turns({"ours": ours(source, "results/correlate/a/groups.tsv")}, 1).values()
        cells = [source, "`groups.tsv`", shown(own), "", "", round(peak(own)), "180 s; 2,000 MB"]
        yield Row(cells, best(own) < 180 and peak(own) < 2000)


def other_platform(prepared: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Half of the features, shuffled and not logged, each with its own gain, bias and noise."""
    x = prepared.sample(frac=0.5, random_state=rng)
    means, spread = x.mean(axis=1).to_numpy()[:, None], x.std(axis=1).median()
    x = means + (x - means) * rng.lognormal(0, 0.3, means.shape)
    x += rng.normal(0, 1.5 * spread, means.shape) + rng.normal(0, 0.4 * spread, x.shape)
    return np.exp(x / np.nanstd(x))


def halves() -> Iterator[tuple[pd.DataFrame, pd.Series, pd.Index, pd.Index]]:
    """Each cohort is halved three times, within its classes, and each half takes its turn."""
    for kind in TARGETS:
        for name, truth in read_classes(COHORTS / kind).items():
            x = tilewise.read_matrix(COHORTS / kind / f"{name}.tsv.gz")
            for seed in range(3):
                ids = truth.sample(frac=1, random_state=seed).sort_values(kind="stable").index
                yield from ((x, truth, ids[i::2], ids[1 - i :: 2]) for i in (0, 1))


@table("assign", "Samples", "Adjusted Rand index", "Unassigned")
def assignment(options: Options) -> Iterator[Row]:
    if not all((COHORTS / kind).exists() for kind in TARGETS):
        print("Skipped: set TILEWISE_DATA to the folder that holds expression/.", file=sys.stderr)
        return
    rng, rows = np.random.default_rng(1), []
    for x, truth, first, second in halves():
        if (study := tilewise.find_groups(x[first])).k == 1:
            continue
        place = partial(tilewise.assign, study.prepared, study.groups.group)
        shuffled = x[second].transform(rng.permutation)
        elsewhere = other_platform(tilewise.prepare(x[second]), rng)
        found = {
            "The half that was grouped": study.groups,
            "The other half": place(x[second]),
            "The other half, as from another platform": place(elsewhere),
            "The same, three samples at a time": pd.concat(
                place(elsewhere.iloc[:, i : i + 3]) for i in range(0, len(second), 3)
            ),
            "The other half, with each sample's values shuffled": place(shuffled),
        }
        for name, own in found.items():
            groups = own.group.astype(float).fillna(0)
            rows.append((name, adjusted_rand(truth[own.index], groups), (groups == 0).mean()))
    scores = pd.DataFrame(rows).groupby(0, sort=False)
    for name, (index, unassigned) in scores.mean().iterrows():
        yield Row([f"{name} ({scores.size()[name]})", f"{index:.3f}", f"{unassigned:.1%}"], True)
