"""What the report says of a network: its counts, its best supported edges and its hubs."""

from typing import Any

import numpy as np

from tilewise.correlate.network.merge import Network

_LISTED = 25
_FALSE_DISCOVERY_RATE = 0.05
_FEW_VALUES = 30


def summarise(network: Network, ids: list[str]) -> dict[str, Any]:
    edges = network.edges
    significant = network.q_values <= _FALSE_DISCOVERY_RATE
    fragile = (np.abs(edges.value) > 1 - 1e-9) & (edges.overlap < _FEW_VALUES)

    def at_each_node(weights: np.ndarray | None) -> np.ndarray:
        first, second = (np.bincount(end, weights, len(ids)) for end in (edges.first, edges.second))
        return first + second

    degrees, counted = at_each_node(None), significant & ~fragile
    good, overlaps = at_each_node(counted), at_each_node(counted * edges.overlap)
    hubs = np.argsort(-good, kind="stable")[:_LISTED]
    return {
        "nodes": len(ids),
        "linked": int(np.count_nonzero(degrees)),
        "pairs": len(ids) * (len(ids) - 1) // 2,
        "tested": network.tested,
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
