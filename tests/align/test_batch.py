import pytest
import yaml

from tilewise.align.batch import Pair, list_pairs
from tilewise.config.schema import resolve
from tilewise.runtime.errors import InputError


@pytest.fixture
def pairs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").mkdir()
    for name in "a.owl", "b.obo.gz", "c.ttl", "old/a.owl", "ref.rdf":
        (tmp_path / name).touch()

    def pairs(job, table=""):
        (tmp_path / "pairs.tsv").write_text(table)
        config = resolve({"align": {"x": yaml.safe_load(job)}}, "my.yaml")
        return list_pairs(config["align"]["x"], "my.yaml")

    return pairs


def test_every_pair_of_a_list(pairs):
    assert list(pairs("ontologies: [a.owl, b.obo.gz, c.ttl]")) == ["a-b", "a-c", "b-c"]


@pytest.mark.parametrize("separator", "\t,;")
def test_a_table_of_pairs_as_spreadsheets_save_it(pairs, separator):
    table = "\ufeffMy batch|||\r\nSource|Target|Reference|Name\r\n"
    table += "a.owl|c.ttl|ref.rdf|\r\n|||\r\nold/a.owl|c.ttl||old\r\n"
    found = pairs("pairs: pairs.tsv", table.replace("|", separator))
    assert list(found.values()) == [
        Pair("a-c", "a.owl", "c.ttl", "ref.rdf"),
        Pair("old", "old/a.owl", "c.ttl"),
    ]


@pytest.mark.parametrize(
    ("job", "table", "message"),
    [
        ("source: a.owl", "", "give exactly one of"),
        ("ontologies: [a.owl]", "", "list two or more"),
        ("ontologies: [a.owl, d.owl]", "", "at align.x.ontologies: there is no file 'd.owl'"),
        ("ontologies: [a.owl, old/a.owl, c.ttl]", "", "both called 'a-c'"),
        ("{source: a.owl, target: c.ttl, matcher: logmap}", "", "jar go together"),
        ("{source: a.owl, target: c.ttl, matcher: 'aml {source}'}", "", "a command with"),
        ("pairs: pairs.tsv", "a.owl\tc.ttl\n", "no line names the columns"),
        (
            "pairs: pairs.tsv",
            "source\ttarget\na.owl\tnone.owl\n",
            "pairs.tsv, line 2: there is no file",
        ),
        (
            "pairs: pairs.tsv",
            "source\ttarget\tname\na.owl\tc.ttl\t../up\n",
            "line 2: '../up' cannot name",
        ),
    ],
)
def test_refusals(pairs, job, table, message):
    with pytest.raises(InputError, match=message):
        pairs(job, table)
