"""The page of a job's networks, and its findings in a few lines for the terminal."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tilewise.correlate.measures import MEASURES
from tilewise.correlate.network.selection import Selection
from tilewise.report.page import write_page
from tilewise.runtime.errors import counted, quoted

Summaries = dict[str, dict[str, Any]]  # By method


def write_network_page(
    path: Path,
    name: str,
    description: list[str],
    between: str,
    selection: Selection,
    summaries: Summaries,
) -> None:
    write_page(
        Path(__file__).with_name("network.html"),
        path,
        name=name,
        description=description,
        between=between,
        selection=str(selection),
        networks=[
            {"method": method, "label": MEASURES[method].label, **summary}
            for method, summary in summaries.items()
        ],
    )


def network_findings(summaries: Summaries) -> Iterator[str]:
    for method, found in summaries.items():
        hubs = ", ".join(quoted(name) for name, *_ in found["hubs"][:3])
        yield (
            f"{method}: {counted(found['edges'], 'edge')} of {counted(found['tested'], 'pair')} "
            f"tested, {found['significant']:,} with q up to {found['rate']}"
            + (hubs and f"; the largest hubs are {hubs}")
        )
