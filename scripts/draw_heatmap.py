import lean  # noqa: F401

from tilewise.correlate.heatmap import draw_heatmap
from tilewise.job import run

run(draw_heatmap)
