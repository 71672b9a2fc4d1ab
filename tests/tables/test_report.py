import pytest

from scripts.tables.report_table import report_table
from table_jobs import DATA


def page_of(result):
    page = result.path.with_name("report.html")
    report_table(result.plan, result.path, result.summary, page.with_name("findings.txt"), page)
    return page.read_text()


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([], "are distributed"),
        ([{"group_by": "g"}, {"summarise": {"n": "count(*)"}}], "By g."),
        ([{"group_by": "h"}, "correlation"], "The matrix for u, scaled"),
        ([{"lm": "y ~ g + z"}], "two standard errors"),
        ([{"group_by": "z"}, {"lm": "y ~ k"}], "sorts the groups"),
        (["pca"], "By component."),
        ([{"pca": {"scores": True}}], "PC2 against PC1"),
        ([{"learn": {"model": "kmeans", "k": 2}}], "coloured by cluster"),
        ([{"filter": "false"}], "No row is left"),
        ([{"transmute": {"a": "null", "b": "1 / 0", "c": "1e17", "d": "[k]"}}], "distributed"),
    ],
)
def test_the_plot_fits_the_result(steps, expected, job):
    assert expected in page_of(job(DATA / "inputs/gaps.csv", steps))


def test_text_stays_text(job):
    result = job("<b>,x\n<script>,1\n=1+1,-2\n$\\frac$,NA\n")
    page = page_of(result)
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    lines = result.path.with_suffix(".tsv").read_text().splitlines()
    assert lines[2:] == ["'=1+1\t-2", "$\\frac$\tNA"]
