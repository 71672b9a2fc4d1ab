"""Fill in a page's template. Every value is escaped, so users' text stays text."""

import base64
import math
from pathlib import Path

import jinja2

from tilewise import __version__
from tilewise.errors import counted


def write_page(template_path: Path, out: Path, **data: object) -> None:
    """The template can extend or include those beside it, and those of this package."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template_path.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update({f.__name__: f for f in (number, fixed, p_value, counted, embedded)})
    page = templates.get_template(template_path.name).render(version=__version__, **data)
    out.write_text(page + "\n", encoding="utf-8")


def number(value: float | None) -> str:
    """For reading: whole numbers in full, and others to three digits."""
    if value is None or math.isnan(value):
        return "NA"
    return f"{value:,.0f}" if isinstance(value, int) or 1e3 <= abs(value) < 1e9 else f"{value:.3g}"


def fixed(value: float | str) -> str:
    """Two decimals, for a score of about 0 to 1. It may be the text of a TSV's cell."""
    return "NA" if value == "NA" or math.isnan(float(value)) else f"{float(value):z.2f}"


def p_value(value: float) -> str:
    if math.isnan(value):
        return "NA"
    return "< 1e-300" if value < 1e-300 else f"{value:.1e}" if value < 1e-3 else f"{value:.2g}"


def embedded(png: Path) -> str:
    return "data:image/png;base64," + base64.b64encode(png.read_bytes()).decode()
