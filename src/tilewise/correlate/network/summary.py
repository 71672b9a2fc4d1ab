"""What the report says of one method's network, saved so that the report need not read it."""

import json
from pathlib import Path

import numpy as np

from tilewise.correlate.network.output import Network

_LISTED = 25
_FALSE_DISCOVERY_RATE = 0.05
_FEW_VALUES = 30


def write_summary(path: Path, network: Network, tested: int) -> None:
    ids, edges = network.ids, network.edges
    significant = network.q_values <= _FALSE_DISCOVERY_RATE
    fragile = (np.abs(edges.value) > 1 - 1e-9) & (edges.overlap < _FEW_VALUES)

    def at_each_node(weights: np.ndarray | None) -> np.ndarray:
        first, second = (np.bincount(end, weights, len(ids)) for end in (edges.first, edges.second))
        return first + second

    degrees, counted = at_each_node(None), significant & ~fragile
    good, overlaps = at_each_node(counted), at_each_node(counted * edges.overlap)
    hubs = np.argsort(-good, kind="stable")[:_LISTED]
    summary = {
        "nodes": len(ids),
        "linked": int(np.count_nonzero(degrees)),
        "pairs": len(ids) * (len(ids) - 1) // 2,
        "tested": tested,
        "edges": len(edges),
        "negative": int(np.count_nonzero(edges.value < 0)),
        "rate": _FALSE_DISCOVERY_RATE,
        "significant": int(significant.sum()),
        "few_values": _FEW_VALUES,
        "fragile": int(fragile.sum()),
        "best": [
            {
                "ends": [ids[edges.first[i]], ids[edges.second[i]]],
                "value": edges.value[i],
                "overlap": int(edges.overlap[i]),
                "p": network.p_values[i],
                "q": network.q_values[i],
            }
            for i in network.order[:_LISTED]
        ],
        "hubs": [
            [ids[i], int(good[i]), int(degrees[i]), round(overlaps[i] / good[i])]
            for i in hubs[good[hubs] > 0]
        ],
    }
    path.write_text(json.dumps(summary))
