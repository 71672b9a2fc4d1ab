import numpy as np
import pandas as pd
import pytest
import yaml

from scripts.tables.read_table import read_table
from table_jobs import DATA, assert_same, plan_of
from tilewise.config.files import check_yaml
from tilewise.config.schema import load_schema
from tilewise.runtime.errors import InputError
from tilewise.tables.steps import STEPS

CASES = yaml.safe_load((DATA / "cases.yaml").read_text())
GAPS = DATA / "inputs/gaps.csv"


@pytest.mark.parametrize("name", CASES)
def test_the_answers_of_r(name, job, monkeypatch):
    monkeypatch.chdir(DATA)
    source, _, steps = CASES[name]
    found = job(DATA / f"inputs/{source}.csv", steps, blocks=7, parts=2)
    assert_same(found.frame, pd.read_csv(DATA / f"answers/{name}.csv"))


ANY_STEPS = [
    {"filter": "z > -1"},
    {"filter": "k >= avg(k) or a is null"},
    {"mutate": {"z": "z + coalesce(lag(k), 0)", "w": "cumsum(k)"}},
    {"mutate": {"b": "row_number() % 5", "u": "random()"}},
    {"group_by": ["g"]},
    {"group_by": ["h", "g"]},
    "ungroup",
    {"arrange": ["k desc", "a"]},
    {"distinct": {"columns": ["g", "k", "b"], "keep_all": True}},
    {"slice": "2:40"},
    {"sample": {"fraction": 0.8}},
    {"sample": {"n": 30, "seed": 4}},
    {"semi_join": {"table": str(DATA / "inputs/lookup.csv"), "by": "g"}},
]
LAST_STEPS = [
    {"summarise": {"n": "count(*)", "m": "median(z)", "f": "first(k)", "s": "sd(a)"}},
    {"covariance": ["a", "z", "y"]},
    {"lm": "y ~ z + a"},
    {"transmute": {"r": "rank(k)"}},
    {"select": "-y"},
]


@pytest.mark.parametrize("seed", range(25))
def test_no_result_depends_on_the_blocks(seed, job):
    rng = np.random.default_rng(seed)
    steps = [ANY_STEPS[i] for i in rng.integers(len(ANY_STEPS), size=rng.integers(6))]
    steps.append(LAST_STEPS[seed % len(LAST_STEPS)])
    several = job(GAPS, steps, blocks=int(rng.integers(2, 30)), parts=int(rng.integers(1, 4)))
    assert_same(several.frame, job(GAPS, steps, blocks=1).frame, 1e-7)


@pytest.mark.parametrize("last", [*LAST_STEPS, "pca", {"sample": {"n": 2}}, {"complete": 1}])
@pytest.mark.parametrize("keys", [[], [{"group_by": "h"}]])
def test_a_table_without_rows_passes_through(last, keys, job):
    if not (keys and "complete" in last):
        found = job(GAPS, [{"filter": "false"}, *keys, last], parts=2).frame
        assert found.empty or (not keys and found.iloc[:, -1].isna().all())


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"filter": "zz > 1"}, r"step 2 \(filter\): in 'zz > 1', there is no column 'zz'.*'z'"),
        ({"filter": "user = 'ann'"}, "no column 'user'"),
        ({"filter": "my.long.name > 1"}, "no column 'my.long.name'"),
        ({"lm": "y ~ z %in% h"}, "write a:b"),
        ({"filter": "z >"}, "step 2.*syntax error"),
        ({"filter": "z"}, "not true or false"),
        ({"filter": "g > 1"}, "step 2.*Cannot compare"),
        ({"filter": "z > 1); drop table x; --"}, r"a \) too many"),
        ({"mutate": {"w": "round(z", "1)": None}}, "YAML splits"),
        ({"mutate": {"w": "k * 9223372036854775807"}}, r"step 2 \(mutate\): Overflow"),
        ({"mutate": {"w": "nothing(z)"}}, "step 2.*nothing does not exist"),
        ({"mutate": {"w": f"(from '{DATA}/inputs/runs.csv')"}}, "step 2.*disabled"),
        ({"summarise": {"w": "z"}}, "has a value for each row"),
        ({"filtre": "z > 1"}, "step 2: 'filtre' is not allowed; did you mean 'filter'"),
        ({"sample": {"fraction": 0.1, "n": 2}}, "either fraction or n"),
        ({"sample": {"fracton": 0.1}}, "did you mean 'fraction'"),
        ({"rename": {"a": "z"}}, "two columns would be called 'a'"),
        ({"covariance": ["g", "z"]}, "'g' holds string values"),
        ({"lm": "y ~ zz"}, "no column 'zz'"),
        ({"lm": "y ~ bs(z, 3)"}, "cannot be computed here"),
        ({"lm": "y ~ z +"}, "is no formula"),
        ({"left_join": {"table": str(GAPS), "by": {"g": "k"}}}, "'g' holds string values, but"),
        ({"left_join": "nowhere.csv"}, "there is no file"),
        ({"learn": {"model": "kmeans"}}, "take k"),
        ({"learn": {"model": "nmf", "k": 2}}, "negative values"),
        ("regroup", "never been grouped"),
    ],
)
def test_a_fault_is_reported_with_its_step(step, message, job):
    with pytest.raises(InputError, match=message):
        job(GAPS, ["ungroup", step])


def test_steps_are_tried_before_the_file_is_read(tmp_path):
    path = tmp_path / "late.csv"
    path.write_text("x\n" + "1\n" * 600_000 + "one\n")
    plan = plan_of(path, ["covariance", {"arrange": "y"}])
    with pytest.raises(InputError, match=r"step 2 \(arrange\).*no column 'y'"):
        read_table(plan.source, [plan.as_json()], [], tmp_path / "blocks", 1)
    assert not (tmp_path / "blocks").exists()
    plan = plan_of(path, [{"mutate": {"x": "upper(x)"}}])  # Wrong only for the first rows
    read_table(plan.source, [plan.as_json()], [], tmp_path / "blocks", 1)


def test_unusual_names(job):
    text = 'x,X,"a ""b""",Sepal.Length,c0,day,Year\n1,2,3,4,5,6,2020-03-04\n'
    total = 'x + 10 * X + "a ""b""" + Sepal.Length + c0 + day'
    later = "extract(year from Year + interval 400 day)"
    found = job(text, [{"transmute": {"#row": total, "it's": later, "m": '"#row" - max(X)'}}])
    assert found.rows.to_pylist() == [{"#row": 39, "it's": 2021, "m": 37}]


def test_a_range_that_yaml_would_misread_is_refused(tmp_path):
    (path := tmp_path / "my.yaml").write_text("tables:\n  a:\n    steps:\n      - slice: 1:10\n")
    with pytest.raises(InputError, match="line 4: YAML takes 1:10"):
        check_yaml(str(path))


def test_the_schema_has_every_step():
    assert {*load_schema()["$defs"]["steps"]} == {*STEPS}


FUNCTIONS = """
def count(rows): return len(rows)
def total(counts): return {"rows": sum(counts), "blocks": len(counts)}
def top(rows): return None if rows.g.isna().all() else rows.nlargest(2, "z")[["z"]]
def mixed(rows): return {"v": 1} if rows.h[0] == "u" else {"v": 0.5, "w": "late"}
def fail(rows): return 1 // int(rows.h[0] != "v")
"""


def test_the_users_functions(job, tmp_path):
    (code := tmp_path / "own.py").write_text(FUNCTIONS)
    step = {"map_reduce": {"map": f"{code}:count", "reduce": f"{code}:total"}}
    assert job(GAPS, [step], blocks=5, parts=2).rows.to_pylist() == [{"rows": 80, "blocks": 5}]
    found = job(GAPS, [{"group_by": "g"}, {"within_group": f"{code}:top"}, {"filter": "z > 0"}])
    expected = pd.read_csv(GAPS).groupby("g").z.nlargest(2).reset_index()[["g", "z"]]
    assert_same(found.frame, expected)
    found = job(GAPS, [{"group_by": "h"}, {"within_group": f"{code}:mixed"}])
    assert found.rows.to_pydict() == {"h": ["u", "v"], "v": [1, 0.5], "w": [None, "late"]}
    with pytest.raises(InputError, match=r"step 2.*the group h = v: .*own.py, line 6: ZeroDiv"):
        job(GAPS, [{"group_by": "h"}, {"within_group": f"{code}:fail"}])
    with pytest.raises(InputError, match=r"block \d \(rows \d+ to \d+\): .*line 6: ZeroDivision"):
        job(GAPS, [{"map_reduce": f"{code}:fail"}], blocks=9)


def test_a_group_may_span_batches(job, tmp_path, monkeypatch):
    monkeypatch.setattr("tilewise.tables.database._BATCH_CELLS", 7 * 4)
    (code := tmp_path / "own.py").write_text(FUNCTIONS)
    found = job(GAPS, [{"group_by": ["g", "k"]}, {"within_group": f"{code}:count"}]).frame
    expected = pd.read_csv(GAPS).groupby(["g", "k"], dropna=False).size().reset_index(name="value")
    assert_same(found, expected)


@pytest.mark.parametrize("keys", [[], [{"group_by": ["g", "k"]}]])
def test_quantiles_on_disk_are_those_in_memory(keys, job, monkeypatch):
    summaries = {"m": "median(a)", "q": "quantile_cont(round(b, 1), 0.9)", "i": "median(k + 1)"}
    expected = job(GAPS, [*keys, {"summarise": summaries}]).frame
    monkeypatch.setattr("tilewise.tables.steps.verbs._LARGE_ROWS", 1)
    assert_same(job(GAPS, [*keys, {"summarise": summaries}]).frame, expected)


def test_a_bad_job_does_not_keep_the_file_from_the_others(tmp_path, caplog):
    bad, good = (plan_of(GAPS, [{"arrange": name}]) for name in ("nothing", "y"))
    read_table(good.source, [bad.as_json(), good.as_json()], [], tmp_path, 1)
    assert "step 1 (arrange): in 'nothing', there is no column" in caplog.text
    assert (tmp_path / "table.pickle").exists()


@pytest.mark.parametrize("call", ["log(y)", "1 + LOG(y, 2)", "avg(log(y))"])
def test_a_logarithm_names_its_base(job, call):
    with pytest.raises(InputError, match=r"step 1 \(mutate\).*ln\(x\), log10\(x\)"):
        job(GAPS, [{"mutate": {"a": call}}])


def test_only_a_plain_statistic_of_a_narrow_table_asks_for_little_memory(tmp_path):
    (wide := tmp_path / "wide.csv").write_text(("1," * 600 + "1\n") * 5)
    assert plan_of(GAPS, ["covariance"]).is_light()
    assert not plan_of(GAPS, [{"group_by": "g"}, "covariance"]).is_light()
    assert not plan_of(wide, ["covariance"]).is_light()


def test_small_integers_are_widened(job):
    frame = pd.DataFrame({"i": np.array([100], np.int8)})
    assert job(frame, [{"mutate": {"j": "i + i"}}]).frame.j[0] == 200


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("rows.groupby('k').y.mean()", {"k": [5, 7], "y": [1.5, 4]}),
        ("rows.groupby('k').k.count()", {"k": [5, 7], "value": [2, 1]}),
        ("rows.k.astype(str).value_counts()", {"k": ["5", "7"], "count": [2, 1]}),
        ("rows.y.quantile([0.5])", {"index": [0.5], "y": [2]}),
        ("rows.y[1:]", {"y": [2, 4]}),
        ("rows.max()", {"k": [7], "y": [4]}),
    ],
)
def test_a_series_keeps_its_labels(code, expected, job, tmp_path):
    (file := tmp_path / "own.py").write_text(f"def f(rows): return {code}")
    found = job("k,y\n5,1\n5,2\n7,4\n", [{"within_group": f"{file}:f"}])
    assert found.rows.to_pydict() == expected


@pytest.mark.parametrize(
    "test",
    [
        "upper(s) = 'NAN'",
        "d + 1 > date '2020-01-01' and d + interval 1 day between '2020-01-01' and '2021-01-01'",
        "x + 1 in (2, 3) and x + 1 not in (5) and x * 2 = any([2]) and (x, x) = (1, 1)",
        "x - 1 is distinct from 5 and cast(x + 1 > 0 as int) = 1 and x::int^2 != -1",
        "len(list_filter([1, 2], lambda v: v + 1 > 2)) = 1 and x.abs() = 1",
        "count(*) filter (where x - 1 >= 0) = 1 and case when x * 2 > 1 then true end",
        "p.a = 1",
    ],
)
def test_sql_keeps_its_meaning_around_comparisons(test, job):
    steps = [{"mutate": {"p": "{'a': x}"}}, {"filter": test}]
    assert len(job("s,d,x\nNan,2020-05-05,1\n", steps).rows) == 1
