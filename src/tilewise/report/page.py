"""Fill in a page's template. Every value is escaped, so users' text stays text."""

import base64
from pathlib import Path

import jinja2

from tilewise import __version__
from tilewise.report.numerals import fixed, number, p_value
from tilewise.runtime.errors import counted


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


def embedded(picture: Path) -> str:
    kind = "svg+xml" if picture.suffix == ".svg" else "png"
    return f"data:image/{kind};base64,{base64.b64encode(picture.read_bytes()).decode()}"
