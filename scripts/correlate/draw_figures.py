"""Draw the figures for a paper, as SVG."""

from pathlib import Path

import numpy as np

from tilewise.correlate.interpret.components import Components, z_scores_of
from tilewise.correlate.read.settings import SurvivalSettings
from tilewise.correlate.report.curves import draw_survival
from tilewise.correlate.report.paper import draw_consensus, draw_markers
from tilewise.correlate.report.scatter import draw_batches, draw_components
from tilewise.correlate.report.study import ShownStudy
from tilewise.correlate.store.components import read_components
from tilewise.correlate.store.wide import read_wide
from tilewise.io.rounded import read_table
from tilewise.runtime.job import run


def draw_figures(
    values: Path,
    groups: Path,
    annotations: list[Path],
    survival: SurvivalSettings,
    between: str,
    seed: int,
    figures: Path,
) -> None:
    study = ShownStudy.read(values, groups, annotations, survival, seed)
    found, folder = study.groups.found, groups.with_suffix("")
    figures.mkdir(exist_ok=True)
    if len(together := read_wide(folder / "consensus.parquet")):
        landmarks = ~np.isnan(found.places[:, 0])
        draw_consensus(figures / "consensus.svg", together, found.groups[landmarks])
    if correction := study.preparation["correction"]:
        both = zip(correction["scores"], correction["shares"], strict=True)
        components = [Components(np.array(scores), np.array(shares)) for scores, shares in both]
        draw_batches(
            figures / "batches.svg",
            correction["column"],
            correction["batches"],
            components,
            correction["explained"],
        )
    if between == "features":
        return
    draw_components(
        figures / "components.svg", read_components(folder / "components.tsv"), found.groups
    )
    if study.prognosis:
        draw_survival(figures / "survival.svg", study.prognosis, found.k)
    labels, profiles = read_table(folder / "profiles.tsv", labels=3)
    if labels:
        markers = [(int(group), symbol or name) for group, name, symbol in labels]
        how = study.groups.ids, found.groups, found.confidence, study.groups.most_related()
        draw_markers(figures / "markers.svg", z_scores_of(profiles), markers, *how)


if __name__ == "__main__":
    run(draw_figures)
