import pytest
import yaml

from tilewise.config.files import check_yaml
from tilewise.config.schema import load_schema, resolve
from tilewise.correlate.cluster.linkages import LINKAGES
from tilewise.correlate.measures import MEASURES
from tilewise.correlate.measures.tiling import MAX_BLOCKS
from tilewise.correlate.prepare.transforms import TRANSFORMS
from tilewise.runtime.errors import InputError

KEYS = load_schema()["properties"]["correlate"]["additionalProperties"]["properties"]


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").touch()
    return lambda text: resolve(yaml.safe_load(text), "my.yaml")


def test_defaults_and_loose_yaml(check):
    config = check(
        "correlate: {2024: {input: data.csv, methods: kendall, blocks: '3', clusters: }}"
    )
    job = config["correlate"]["2024"]
    assert (job["methods"], job["blocks"], job["clusters"]) == (["kendall"], 3, [])
    assert (job["linkages"], job["resamples"], job["top_variable"]) == (["ward.D2"], 100, None)


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (
            "{input: data.csv, method: [pearson]}",
            "correlate.a: unknown key 'method'; did you mean 'methods'",
        ),
        ("{imput: data.csv}", "unknown key 'imput'; did you mean 'input'"),
        ("{blocks: 2}", "the key 'input' is missing"),
        (
            "{input: dat.csv}",
            "correlate.a.input: there is no file 'dat.csv'; did you mean 'data.csv'",
        ),
        ("{input: elsewhere/x.csv}", "paths are relative to"),
        (
            "{input: data.csv, methods: [Pearson]}",
            "a.methods: 'Pearson' is not allowed; did you mean 'pearson'",
        ),
        ("{input: data.csv, linkages: [upgma]}", "use one of 'ward.D', 'ward.D2'"),
        ("{input: data.csv, blocks: 0}", "a.blocks: 0 is less than the minimum of 1"),
        ("{input: data.csv, blocks: many}", "a.blocks: 'many' is not allowed"),
        ("{input: data.csv, top_variable: 0.5}", "expected a whole number, but found 0.5"),
        ("data.csv", "at correlate.a: expected a set of"),
    ],
)
def test_faults_in_a_job(check, job, message):
    with pytest.raises(InputError, match=f"^my.yaml.*{message}"):
        check(f"correlate:\n  a: {job}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("corelate: {}", "did you mean 'correlate'"),
        ("{}", "there are no jobs"),
        ("correlate: {../up: {input: data.csv}}", "'../up' is not allowed; use a name of letters"),
    ],
)
def test_faults_at_the_top(check, text, message):
    with pytest.raises(InputError, match=message):
        check(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ": there are no jobs"),
        ("correlate:\n\ta: 1", ", line 2: not valid YAML"),
        ("correlate:\n  a:\n    ignore_columns: [*call]", ", line 3: not valid YAML"),
        ("correlate:\n  a: {}\n  a: {}", ", line 3: 'a' is given twice"),
    ],
)
def test_faults_in_the_yaml(tmp_path, text, message):
    (tmp_path / "my.yaml").write_text(text)
    with pytest.raises(InputError, match="my.yaml" + message):
        check_yaml(str(tmp_path / "my.yaml"))


def test_the_schema_agrees_with_the_code():
    assert KEYS["methods"]["items"]["enum"] == list(MEASURES)
    assert KEYS["linkages"]["items"]["enum"] == list(LINKAGES)
    assert KEYS["transform"]["enum"] == list(TRANSFORMS)
    assert KEYS["blocks"]["maximum"] == MAX_BLOCKS
