"""The page of a network job. It imports no numerical library, and so takes a tenth of a second."""

import json
from pathlib import Path

from tilewise.correlate.methods import METHODS
from tilewise.correlate.network.selection import Selection
from tilewise.report.page import write_page


def report_network(
    name: str,
    account: Path,
    between: str,
    selection: Selection,
    methods: list[str],
    summaries: list[Path],
    page: Path,
) -> None:
    networks = [
        {"method": method, "label": METHODS[method].label, **json.loads(path.read_text())}
        for method, path in zip(methods, summaries, strict=True)
    ]
    write_page(
        Path(__file__).with_name("network.html"),
        page,
        name=name,
        account=account.read_text("utf-8").splitlines(),
        between=between,
        selection=str(selection),
        networks=networks,
    )
