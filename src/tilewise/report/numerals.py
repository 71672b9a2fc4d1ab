"""Numbers as people read them, on a page, in a figure or on the terminal."""

import math


def number(value: float | None) -> str:
    """Write whole numbers in full, and others to three digits."""
    if value is None or math.isnan(value):
        return "NA"
    return f"{value:,.0f}" if isinstance(value, int) or 1e3 <= abs(value) < 1e9 else f"{value:.3g}"


def fixed(value: float | str) -> str:
    """Write a score of about 0 to 1 with two decimals. It may be the text of a TSV's cell."""
    return "NA" if value == "NA" or math.isnan(float(value)) else f"{float(value):z.2f}"


def p_value(value: float) -> str:
    if math.isnan(value):
        return "NA"
    return "< 1e-300" if value < 1e-300 else f"{value:.1e}" if value < 1e-3 else f"{value:.2g}"
