"""The plot that fits a result. Each kind gives its caption, or None if the result does not suit."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
from matplotlib.figure import Figure

from tilewise.io.parquet import is_number
from tilewise.report.figures import shortened
from tilewise.tables.columns import to_floats, to_matrix
from tilewise.tables.output import texts

_MOST_BARS, _MOST_LABELS, _MOST_PANELS = 30, 55, 6
_BLUE = "#1b5a9e"

Plot = Callable[[Figure, pa.Table, list[str]], str | None]  # The last are the keys.


def draw(figure: Figure, rows: pa.Table, keys: list[str], steps: list[str]) -> str | None:
    keys = [key for key in keys if key in rows.column_names]
    fitting = [_BY_STEP[step] for step in reversed(steps) if step in _BY_STEP]
    plots = (plot(figure, rows, keys) for plot in [*fitting, _bars, _histograms])
    return next(filter(None, plots), None) if len(rows) else None


def _numbers(rows: pa.Table, but: list[str]) -> list[str]:
    return [f.name for f in rows.schema if is_number(f.type) and f.name not in but]


def _labels(rows: pa.Table, names: list[str]) -> list[str]:
    columns = [["NA" if text is None else text for text in texts(rows[name])] for name in names]
    return [shortened(", ".join(cells)) for cells in zip(*columns, strict=True)]


def _heatmap(figure: Figure, rows: pa.Table, keys: list[str]) -> str | None:
    if "id" not in rows.column_names:
        return None
    ids = texts(rows["id"])
    names = [name for name in _numbers(rows, keys) if name in ids]
    if not names:
        return None
    values = np.array([to_floats(rows[name]) for name in names]).T
    values = values[[ids.index(name) for name in names]]
    with np.errstate(all="ignore"):  # Or the variable with the largest unit would hide the others.
        spread = np.sqrt(np.diag(values))
        values = values / np.outer(spread, spread)
    axes = figure.subplots()
    figure.colorbar(axes.imshow(values, cmap="RdBu_r", vmin=-1, vmax=1), label="correlation")
    ticks = range(0, len(names), 1 + len(names) // 25)
    labels = [shortened(names[tick], 18) for tick in ticks]
    axes.set_xticks(ticks, labels, rotation=90)
    axes.set_yticks(ticks, labels)
    group = f" for {_labels(rows.slice(0, 1), keys)[0]}" if keys else ""
    return f"The matrix{group}, scaled to correlations: red is positive, and blue negative."


def _coefficients(figure: Figure, rows: pa.Table, keys: list[str]) -> str | None:
    if not {"term", "estimate", "std_error"} <= {*rows.column_names}:
        return None
    terms = np.array(_labels(rows, ["term"]))
    estimates, margins = to_floats(rows["estimate"]), 2 * to_floats(rows["std_error"])
    panels = [*dict.fromkeys(terms)][:4] if keys else ["estimate"]
    labels = np.array(_labels(rows, keys)) if keys else terms
    is_few = len({*labels}) <= _MOST_LABELS or not keys
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        at = np.flatnonzero(np.isfinite(estimates) & ((terms == panel) | (not keys)))
        at = at[:_MOST_LABELS] if is_few else at[np.argsort(-estimates[at], kind="stable")]
        at = at[:: 1 + len(at) // 500]
        style = {"color": _BLUE, "ecolor": "#9db7d5", "markersize": 4 if is_few else 2}
        axes.errorbar(estimates[at], range(len(at)), xerr=margins[at], fmt="o", **style)
        axes.set(xlabel=panel, ylim=(max(len(at), 1) - 0.5, -0.5))
        ticks = np.linspace(0, len(at) - 1, min(len(at), _MOST_BARS), dtype=int)
        ticks = np.arange(len(at)) if is_few else ticks
        axes.set_yticks(ticks, labels[at[ticks]])
        axes.tick_params("y", labelsize=min(9, 260 / max(len(ticks), 1)))
        if not is_few and len(at) > 20:  # A few wild fits should not squeeze the others.
            low, high = np.quantile(estimates[at], [0.05, 0.95])
            axes.set_xlim(low - (high - low or 1), high + (high - low or 1))
    order = (
        ""
        if is_few
        else " Each panel sorts the groups by estimate, names some, and cuts off extremes."
    )
    return f"Estimates, with two standard errors on each side.{order}"


def _components(figure: Figure, rows: pa.Table, keys: list[str]) -> str | None:
    if {"PC1", "PC2"} <= {*rows.column_names}:
        return _scatter(figure, rows, "PC1", "PC2")
    if not {"component", "variance_share"} <= {*rows.column_names}:
        return None
    return _bars(figure, rows.select([*keys, "component", "variance_share"]).slice(0, 20), keys)


def _learnt(figure: Figure, rows: pa.Table, keys: list[str]) -> str | None:
    numbers = _numbers(rows, ["cluster"])
    if "cluster" in rows.column_names and len(numbers) > 1:
        clusters = to_floats(rows["cluster"])

        def parted(name: str) -> float:
            values = to_floats(rows[name])
            known = np.isfinite(values + clusters)
            values, groups = values[known], clusters[known].astype(int)
            means = np.bincount(groups, values) / np.bincount(groups).clip(1)
            return float(means[groups].var() / (values.var() or 1)) if known.any() else 0

        x, y = sorted(numbers[:200], key=parted, reverse=True)[:2]
        return _scatter(figure, rows, x, y, "cluster")
    if {"factor1", "factor2"} <= {*numbers}:
        return _scatter(figure, rows, "factor1", "factor2")
    if "prediction" in numbers and keys and keys[-1] in numbers:
        return _scatter(figure, rows, "prediction", keys[-1])
    return None


def _scatter(figure: Figure, rows: pa.Table, x: str, y: str, colour: str | None = None) -> str:
    axes = figure.subplots()
    points, size = to_matrix(rows, [x, y]), 6 if len(rows) > 500 else 20
    groups = to_floats(rows[colour]) if colour else np.zeros(len(rows))
    levels = np.unique(groups[np.isfinite(groups)]).astype(int)
    for i, level in enumerate(levels):
        (xs, ys), shade = points[:, groups == level], f"C{i}" if colour else _BLUE
        axes.scatter(xs, ys, size, shade, alpha=0.6, linewidths=0, label=str(level))
    if colour and 0 < len(levels) <= 10:  # Beyond that, the colours repeat.
        axes.legend(title=colour, loc="upper left", bbox_to_anchor=(1, 1), markerscale=2)
    axes.set(xlabel=shortened(x), ylabel=shortened(y))
    return f"{y} against {x}{f', coloured by {colour}' if colour else ''}."


def _bars(figure: Figure, rows: pa.Table, keys: list[str]) -> str | None:
    """Draw bars, for a result whose labels tell its rows apart."""
    names = [*dict.fromkeys([*keys, *(f.name for f in rows.schema if f.type == pa.string())])][:3]
    numbers = _numbers(rows, names)[:3]
    if not (names and numbers) or len({*_labels(rows, names)}) < len(rows) or len(rows) > 2000:
        return None
    first = rows.slice(0, _MOST_BARS)
    panels = figure.subplots(1, len(numbers), sharey=True, squeeze=False)[0]
    for axes, name in zip(panels, numbers, strict=True):
        values = to_floats(first[name])
        axes.barh(range(len(first)), np.where(np.isfinite(values), values, 0), color=_BLUE)
        axes.set(xlabel=shortened(name), ylim=(len(first) - 0.5, -0.5))
    panels[0].set_yticks(range(len(first)), _labels(first, names))
    which = f", in the first {len(first)} rows" if len(first) < len(rows) else ""
    return f"By {', '.join(names)}{which}."


def _histograms(figure: Figure, rows: pa.Table, keys: list[str]) -> str | None:
    if len(rows) < 2 or not (numbers := _numbers(rows, keys)[:_MOST_PANELS]):
        return None
    for i, name in enumerate(numbers):
        axes = figure.add_subplot(1 + (len(numbers) > 3), min(len(numbers), 3), i + 1)
        values = to_floats(rows[name])
        values = values[np.abs(values) < 1e300]
        low, high = (values.min(), values.max()) if len(values) else (0, 0)
        margin = max(abs(low), 1) * 1e-3 * (high - low <= abs(low) * 1e-12)
        bins = min(30, 3 + int(len(values) ** 0.5))
        axes.stairs(
            *np.histogram(values, bins, (low - margin, high + margin)), fill=True, color=_BLUE
        )
        axes.set_xlabel(shortened(name))
    return "How the values of the first columns of numbers are distributed."


_BY_STEP: dict[str, Plot] = {
    "covariance": _heatmap,
    "correlation": _heatmap,
    "lm": _coefficients,
    "pca": _components,
    "learn": _learnt,
}
