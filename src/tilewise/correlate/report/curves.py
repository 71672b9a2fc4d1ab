"""The groups' survival curves, above their numbers at risk."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from tilewise.correlate.interpret.prognosis import Prognosis
from tilewise.correlate.interpret.survival import Curve
from tilewise.correlate.report.colours import colour
from tilewise.report.figures import drawing, placed, shortened
from tilewise.report.numerals import p_value

_MOST_BANDS, _MOST_MARKED = 3, 1000  # Of groups, and of patients
_DASHES = "-", "--", ":", "-."


def draw_survival(path: Path, prognosis: Prognosis, k: int) -> None:
    outcomes, curves = prognosis.outcomes, prognosis.curves
    last = float(outcomes.times.max()) or 1
    steps = [1.2, 2.4, 3.6, 6, 10] if outcomes.unit == "months" and last > 48 else [1, 2, 5, 10]
    times = np.asarray(MaxNLocator(7, steps=steps).tick_values(0, last))
    times, table = times[times <= last], 0.19 * len(curves)
    with drawing(path, 6.2, 4.35 + table, arrange=False) as figure:
        axes, counts = (
            placed(figure, 1.2, 0.95 + table, 4.75, 3.25),
            placed(figure, 1.2, 0.1, 4.75, table),
        )
        for row, (group, curve) in enumerate(curves.items()):
            name = f"group {group + 1}" if k > 1 else "all"
            _draw_curve(axes, curve, group, len(curves) <= _MOST_BANDS, len(outcomes.times))
            beside = counts.get_yaxis_transform()
            counts.text(-0.06, row, name, transform=beside, ha="right", va="center", size=8)
            line = {"c": colour(group), "ls": _dashes(group), "lw": 2.5, "clip_on": False}
            counts.plot([-0.23, -0.18], [row, row], transform=beside, **line)  # type: ignore[arg-type]
            for time, count in zip(times, curve.at_risk_at(times), strict=True):
                counts.text(time, row, f"{count:,}", ha="center", va="center", size=8)
        limits, name = (-0.02 * last, 1.02 * last), shortened(outcomes.time_names[0], 40)
        axes.set(xlim=limits, xticks=times, ylim=(0, 1.02))
        axes.set_xlabel(f"Time ({outcomes.unit})" if outcomes.unit else name)
        axes.set_ylabel(f"Survival probability ({shortened(outcomes.event_name, 24)})")
        if k > 1 and not np.isnan(p := prognosis.tests[k].p_value):
            is_low = (
                min(
                    curve.survival[curve.time <= last / 4].min(initial=1)
                    for curve in curves.values()
                )
                < 0.2
            )
            text = f"log-rank p {'= ' * (p >= 1e-300)}{p_value(p)}"
            x, y, side = (0.98, 0.93, "right") if is_low else (0.03, 0.04, "left")
            axes.text(x, y, text, transform=axes.transAxes, ha=side)
        counts.set(xlim=limits, ylim=(len(curves) - 0.5, -0.5))
        counts.text(-0.23, -0.9, "Number at risk", transform=beside, size=8, weight="bold")
        counts.set_axis_off()


def _draw_curve(axes: Axes, curve: Curve, group: int, has_band: bool, patients: int) -> None:
    times = np.append(0, curve.time)
    survival, low, high = (np.append(1, own) for own in (curve.survival, curve.low, curve.high))
    axes.step(times, survival, where="post", c=colour(group), ls=_dashes(group), lw=1.6)
    if has_band:
        axes.fill_between(times, low, high, step="post", color=colour(group), alpha=0.12, lw=0)
    if patients <= _MOST_MARKED:
        marked = curve.censored > 0
        axes.plot(curve.time[marked], curve.survival[marked], "|", c=colour(group), ms=5, mew=0.8)


def _dashes(group: int) -> str:
    return _DASHES[group // 8 % len(_DASHES)]
