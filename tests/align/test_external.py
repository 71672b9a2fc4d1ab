import shlex
import sys
import tempfile
import time

import pytest

from ontologies import build
from tilewise.align.alignment_format import write_alignment
from tilewise.align.batch import MatcherSettings
from tilewise.align.external import run_matcher
from tilewise.align.mappings import Mapping
from tilewise.runtime.errors import InputError

SIDES = build("s", {"a b": [], "c&d": []}), build("t", {"x": [], "y": []})


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    near = tmp_path / "it's a $folder"
    near.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(near))
    answer = [
        Mapping("s:a%20b", "t:x", "=", 80),
        Mapping("t:y", "s:c&d", "<", 100),
        Mapping("s:z", "t:y", "=", 1),
    ]
    write_alignment(tmp_path / "answer.rdf", answer, "s", "t")

    def run(command, timeout=30, retries=1):
        return run_matcher(
            *SIDES, MatcherSettings(command, False, None, 100, timeout, retries), near
        )

    return run


def test_a_command_gets_valid_owl_and_its_answer_is_put_in_our_terms(run):
    strict = "import sys, pyoxigraph as o\n"
    strict += "for p in sys.argv[1:]: list(o.parse(path=p, format=o.RdfFormat.RDF_XML))"
    found = run(
        shlex.join([sys.executable, "-c", strict])
        + ' {source} "{target}" && cp answer.rdf {output}'
    )
    assert [m[:4] for m in found] == [("s:a b", "t:x", "=", 0.8), ("s:c&d", "t:y", ">", 1)]


def test_a_failure_is_tried_again(run):
    assert len(run("test -e tried && cp answer.rdf {output}; touch tried")) == 2


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("true", "it wrote no alignment"),
        ("touch {output}", "it wrote no alignment"),
        ("cp answer.rdf {output}; exit 3", "status 3"),
        ("head -c 300 answer.rdf > {output}", "not well-formed"),
        ("sed s/t:/u:/g answer.rdf > {output}", "none of its mappings joins"),
        ("cp {source} {output}", "no <Alignment>"),
    ],
)
def test_failures(run, command, message):
    with pytest.raises(InputError, match=f"failed in 2 attempts .*{message}"):
        run(command)


def test_the_time_limit_ends_what_the_matcher_started(run, tmp_path):
    with pytest.raises(InputError, match="timeout of 1 s"):
        run("(sleep 2; touch survived) & wait", timeout=1, retries=0)
    time.sleep(1.5)
    assert not (tmp_path / "survived").exists()
