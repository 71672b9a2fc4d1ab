import csv
import datetime
import gzip
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tilewise.runtime.errors import InputError

DAY = datetime.date(2020, 1, 31)
NOON = datetime.datetime(2020, 1, 31, 12)


@pytest.mark.parametrize("blocks", [1, 6])
@pytest.mark.parametrize(
    ("usual", "last", "expected"),
    [
        ("7", "007", ("7", "007")),
        ("1", "2.6", (1.0, 2.6)),
        ("1.50", "high", ("1.50", "high")),
        ("1", "N/A", (1, None)),
        ("none", "some", ("none", "some")),
        ("1.5", "NaN", (1.5, None)),
        ("", "2020-01-31", (None, DAY)),
        ("2020-01-31", "2020-02-31", ("2020-01-31", "2020-02-31")),
        ("2020-01-31", "2020-01-31 12:00", (NOON.replace(hour=0), NOON)),
        ("NA", "2020-01-31T13:00:00+01:00", (None, NOON.replace(tzinfo=datetime.UTC))),
        ("TRUE", "false", (True, False)),
        ("TRUE", "1", ("TRUE", "1")),
        ("1", "9007199254740993", (1, 9007199254740993)),
        ("0.5", "9007199254740993", ("0.5", "9007199254740993")),
        ("1", "100000000000000000000", ("1", "100000000000000000000")),
        ("0.5", "100000000000000000000", (0.5, 1e20)),
        ("1e-300", "-Inf", (1e-300, -np.inf)),
        ("a", "# kept", ("a", "# kept")),
        ("1.5", "..", (1.5, None)),
        ("1.5", "NR", (1.5, None)),
        ("1", "X", ("1", "X")),
        ("01/2020", "Fri 31 Jan 2020", (DAY.replace(day=1), DAY)),
        ("31Jan20:12:00:00", "NA", (NOON, None)),
        ("-", "+", ("-", "+")),
        ("$7", '"-$1,234.50"', (7.0, -1234.5)),
        ("7.5 %", "12%", (7.5, 12.0)),
        ("7%", "0.12", ("7%", "0.12")),
        ("$7", "8 €", ("$7", "8 €")),
        ("7", '"1,234"', (7, 1234)),
        ("01/02/2020", "31/01/2020", (datetime.date(2020, 2, 1), DAY)),
        ("01/02/2020", "1/31/20", (datetime.date(2020, 1, 2), DAY)),
        ("01/31/2020", "31/01/2020", ("01/31/2020", "31/01/2020")),
        ("1/2/2020", "1/31/2020 12:00 PM", (datetime.datetime(2020, 1, 2), NOON)),
        ("2020-01-31", "31 Jan 2020", (DAY, DAY)),
        ("1.2.10", "1.3.11", ("1.2.10", "1.3.11")),
        ('"NA"', '5" disk', ("NA", '5" disk')),
    ],
)
def test_a_type_holds_every_value(usual, last, expected, blocks, job):
    text = "v,i\n" + f"{usual},1\n" * 400 + f"{last},2\n"
    for steps in [], [{"filter": "i > 0"}]:  # Read by Arrow, and by DuckDB
        values = job(text, steps, blocks=blocks).rows["v"].to_pylist()
        assert values == [expected[0]] * 400 + [expected[1]]
        assert type(values[0]) is type(expected[0])


@pytest.mark.parametrize("seed", range(20))
def test_quoted_newlines_survive_any_split(seed, job):
    rng = np.random.default_rng(seed)
    bits = ["\n", '"', ",", "x", "\n1,2,3\n", "é", "#", "\r\n", "\n\n"]
    texts = ["a" + "".join(rng.choice(bits, rng.integers(12))) + "z" for _ in range(60)]
    expected = {"i": [*range(60)], "text": texts, "x": rng.normal(size=60).tolist()}
    file = io.StringIO()
    csv.writer(file).writerows([expected, *zip(*expected.values(), strict=True)])
    found = job(file.getvalue(), blocks=int(rng.integers(1, 200)), parts=int(rng.integers(1, 5)))
    assert found.rows.to_pydict() == expected


CLEAN = "name,dose,n\nJosé,0.5,1\nZoë,1.25,20\nAl,2,NA\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", "  "),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        "Doses,,\n\n" + CLEAN,
        "Doses, by name, in May\n" + CLEAN,
        "# made by a script\n" + CLEAN,
        CLEAN.encode("cp1252"),
        CLEAN.encode("utf-16"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_files_as_they_are_saved(content, job):
    expected = {"name": ["José", "Zoë", "Al"], "dose": [0.5, 1.25, 2], "n": [1, 20, None]}
    assert job(content, blocks=2, parts=2).rows.to_pydict() == expected


@pytest.mark.parametrize(
    ("content", "settings", "expected"),
    [
        ("city\nNew York\nRome\n", {}, {"city": ["New York", "Rome"]}),
        ("a,b\nx,y\nz,w\n", {}, {"a": ["x", "z"], "b": ["y", "w"]}),
        ("#id,b\n#1,2\n", {}, {"#id": ["#1"], "b": [2]}),
        ("#id,a\nx,low\ny,1\n", {}, {"#id": ["x", "y"], "a": ["low", "1"]}),
        ("# of cases,a\nx,low\ny,1\n", {}, {"# of cases": ["x", "y"], "a": ["low", "1"]}),
        ("id, a, b\nx,NA,NA\ny,c,2\n", {}, {"id": ["x", "y"], "a": [None, "c"], "b": [None, 2]}),
        ("a,b\n", {}, {"a": [], "b": []}),
        ("name,,\nAnn,1,2\n", {}, {"name": ["Ann"], "V2": [1], "V3": [2]}),
        ("#SampleID\tn\n#q2:types\tnumeric\ns1\t5\n", {}, {"#SampleID": ["s1"], "n": [5]}),
        ("w\n1.5\nM\n2.5\nM\n3\n", {}, {"w": [1.5, None, 2.5, None, 3]}),
        (",a\n0,5\n", {}, {"V1": [0], "a": [5]}),
        ("a\tb\nr\t1\t2\n", {}, {"V1": ["r"], "a": [1], "b": [2]}),
        ("0.125,2\n3,4\n", {}, {"V1": [0.125, 3], "V2": [2, 4]}),
        ("1,2\n3,4\n", {"header": True}, {"1": [3], "2": [4]}),
        ("c,z\nNA,1.0\n", {"text_columns": ["c", "z"]}, {"c": ["NA"], "z": ["1.0"]}),
    ],
)
def test_shapes(content, settings, expected, job):
    assert job(content, **settings).rows.to_pydict() == expected


@pytest.mark.parametrize("parts", [1, 3])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ('a,b\n"x\ny",2\n' + "1,2\n" * 300 + "1,2,3\n1,2\n", "line 304: the row has 3 fields"),
        ("a,b\n" + "1,2\n" * 300 + "1", "line 302: the row has 1 field"),
        ("a,b\n" + "1,2\n" * 300 + '1,"2\n' + "3, or 4\n" * 300, "line 302: a quote is not closed"),
        ('a,b\n1,2\n1,"2,3"x\n', "line 3: the row has 3 fields"),
        ("a,a\n1,2\n", "2 columns are called 'a'"),
        ("1,2\n3,4\n", "numbers where the header should be"),
        ("a\tb\n1,234\t5\n", "decimals or thousands"),
        ("a;b\n85.210;5\n12.004;7\n", "decimals or thousands"),
    ],
)
def test_a_fault_names_its_line(content, message, parts, job):
    with pytest.raises(InputError, match=message):
        job(content, blocks=5, parts=parts)


def test_parquet_keeps_its_types(job, tmp_path):
    rows = pa.table(
        {
            "id": ["1", "2"],
            "small": pa.array([1, None], pa.int16()),
            "day": [DAY, None],
            "level": pa.array(["a", "b"]).dictionary_encode(),
            "x": [np.nan, 1.5],
            "items": [[1], [2, 3]],
        }
    )
    pq.write_table(rows, tmp_path / "in.parquet")
    for steps in [], [{"arrange": "id"}]:
        found = job(tmp_path / "in.parquet", steps, blocks=2).rows
        assert found.to_pydict() == rows.to_pydict() | {"x": [None, 1.5]}
        assert found["small"].type == pa.int64()


def test_a_workbook(job, tmp_path):
    frame = pd.DataFrame({"id": ["007", "8"], "x": [1.5, 2], "day": [DAY, DAY]})
    frame.to_excel(tmp_path / "in.xlsx", index=False)
    assert job(tmp_path / "in.xlsx").rows.to_pydict() == frame.to_dict("list")


@pytest.mark.parametrize(
    "form",
    [
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d-%m-%Y",
        "%Y/%m/%d",
        "%d%b%Y",
        '"%B %d, %Y"',
        "%d-%b-%y",
    ],
)
@pytest.mark.parametrize("clock", ["", " %H:%M:%S", " %I:%M:%S %p"])
def test_dates_in_any_spelling(form, clock, job, rng):
    times = [NOON + datetime.timedelta(seconds=int(s)) for s in rng.integers(-8e8, 8e8, 200)]
    form = form.replace('Y"', "Y" + clock + '"') if '"' in form else form + clock
    text = "i,when\n" + "".join(f"1,{time.strftime(form)}\n" for time in times) + "1,?\n"
    expected = [time if clock else time.date() for time in times]
    assert job(text, blocks=40).rows["when"].to_pylist() == [*expected, None]


def test_dates_that_may_be_either_way_stop_only_a_job_that_uses_them(job):
    text = "n,day\n1,01/02/2023\n2,02/01/2023\n"
    assert job(text, [{"arrange": "n"}]).rows["day"][0].as_py() == "01/02/2023"
    with pytest.raises(
        InputError, match=r"'01/02/2023' either the day or the month .* dates: day_"
    ):
        job(text, [{"filter": "day > '2023-01-15'"}])
    assert job(text, [{"arrange": "day"}], dates="day_first").rows["n"].to_pylist() == [2, 1]
    assert job(text, [{"arrange": "day"}], dates="month_first").rows["n"].to_pylist() == [1, 2]
    other = "n,day,end\n1,01/02/2023,13/02/2023\n2,02/01/2023,NA\n"
    assert job(other, [{"arrange": "day"}]).rows["n"].to_pylist() == [2, 1]


@pytest.mark.parametrize("blocks", [1, 9])
@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize(
    "items",
    [
        ['"slim', "fan", 'bolt 3"', "x"],
        ["cable", '"', '"', "x"],
        ['"a', *"bcdefghijklmnop"],
        ['"Big" bolt', "fan", '"open', 'shut"'],
    ],
)
def test_no_row_vanishes_between_stray_quotes(items, separator, blocks, job):
    rows = [["part", "item", "n"], *([f"p{i}", item, str(i)] for i, item in enumerate(items))]
    text = "".join(separator.join(row) + "\n" for row in rows)
    assert job(text, blocks=blocks).rows["item"].to_pylist() == items


def test_an_address_on_two_lines_is_one_cell(job):
    found = job('name,address\nAnn,"12 High St\nLeeds, UK"\nBo,"1 Low Rd\nYork,UK"\n')
    assert found.rows["address"].to_pylist() == ["12 High St\nLeeds, UK", "1 Low Rd\nYork,UK"]


YEARS = "year,beds,rate\n2020,24,0.5\n2021,31,0.25\n2022,18,0.75\n"


@pytest.mark.parametrize("blocks", [1, 5])
@pytest.mark.parametrize(
    "content",
    [
        YEARS + "Total,73,0.5\n",
        YEARS + ",73,1.5\n",
        YEARS + "\nSum,73,\nAverage,24.33,0.5\n",
        YEARS + "Grand Total,73,1.5\n\nSource: the wards\n",
        YEARS.replace("rate\n", "rate\nAll years,73,1.5\n"),
        YEARS.replace("0.25\n", "0.25\nSubtotal,55,0.75\n") + "Total,73,1.5\n",
        YEARS.replace("rate\n", "rate\n(calendar),(n),%\n"),
        YEARS.replace("rate\n", "rate\nyears,count,mg/L\n"),
        YEARS.replace("rate\n", "rate\nID,count,%\n"),
        YEARS.replace("0.5\n", "0.5\n2020 total,24,\n") + "Later total,49,\nTotal,73,\n",
        YEARS.replace("rate\n", "rate\n,[count],[kg]\n"),
        "#Year,Beds,Rate\n#NUMBER,NUMBER,NUMBER\n#1,1,1\n" + YEARS,
    ],
)
def test_rows_that_are_not_data(content, blocks, job):
    assert job(content, blocks=blocks).rows == job(YEARS).rows


def test_a_doubtful_total_is_the_users_to_settle(job):
    for last in "Total,90,2\n", "World,7300,15000\n":
        text = "place,beds,cost\na,2400,5000\nb,3100,2500\nc,1800,7500\n" + last
        text = text if "World" in last else text.replace("00", "").replace(",2\n", ",200\n")
        with pytest.raises(InputError, match=r"row 4: .* set totals: drop, or totals: keep"):
            job(text)
        assert [len(job(text, totals=how).rows) for how in ("drop", "keep")] == [3, 4]


@pytest.mark.parametrize(
    "content",
    [
        "firm,sales\nShell,380\nBP,240\nTotal,260\n",
        "name,age\nAnn,30\nBo,41\nMax,41\n",
        "k,n\na,1\nb,2\nc,3\n",
        "sex,n\nTotal,30\nF,10\nM,20\nTotal,70\nF,30\nM,40\n",
        "id,score\na,pending\nb,1\nc,2\n",
        "sample,lead,zinc\nBlank,<0.5,<0.1\nS0,3.5,1\nS1,2,7\n",
        "item,size\nshirt,M\nshoe,42\nhat,7\n",
        "title,year\nAlien,1979\nUp,2009\nLegend of Zorro,\n#8 screw,\nJaws,\n",
        "type,patients\nAML,12\nCML,8\nALL,20\nCLL,31\n",
        "test,g\nalbumin,41\nglobulin,30\nTotal protein,71\nurea,5\n",
        "name,age,mass\nAnn,45,60\nBo,30,91\nMax,45,91\n",
        "name\nSample 1\nSample 2\nSample 3\n",
        'part,maker\nbolt,Acme\nnut,"\nscrew,Bo\nrivet,"\nnail,Cy\n',
        'part, note, n\nbolt, "slim, 3\nnut, ok, 4\nscrew, 3", 5\n',
    ],
)
def test_rows_that_only_look_so(content, job):
    assert len(job(content).rows) == content.count("\n") - 1


def test_headers_of_numbers_and_tables_without_one(job):
    assert job("country,2000,2001\nChad,1,2\nPeru,4,3\n").rows.column_names[1] == "2000"
    cars = '18.0   8   307.0  130.0\t"a b"\n15.0   8   350.0  ?\t"c"\n24.5   4   97.0  88.0\t"d"\n'
    assert job(cars).rows["V4"].to_pylist() == [130, None, 88]
    assert job("p1,5,7\np2,1,2\np3,4,3\n").rows["V1"].to_pylist() == ["p1", "p2", "p3"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('ms,choices\n20.289,1\n47.699,"1,3"\n', {"ms": [20.289, 47.699], "choices": ["1", "1,3"]}),
        ("af\tad\n5.125\t47,50\n1.500\t3,9\n", {"af": [5.125, 1.5], "ad": ["47,50", "3,9"]}),
        ("id\tpc\na\t80.084\nb\t100\n", {"id": ["a", "b"], "pc": [80.084, 100]}),
        (
            "ip;ms\n192.168.100.200;1,5\n172.160.254.100;2\n",
            {"ip": ["192.168.100.200", "172.160.254.100"], "ms": [1.5, 2]},
        ),
        (
            '"Subject" "t"\n"1" "1" 0.25\n"2" "1" 0.5\n',
            {"V1": [1, 2], "Subject": [1, 1], "t": [0.25, 0.5]},
        ),
        (
            'id,to\n1,"a, b"\n2,"Main St\n12,York"\n',
            {"id": [1, 2], "to": ["a, b", "Main St\n12,York"]},
        ),
    ],
)
def test_one_odd_column_changes_no_other(content, expected, job):
    assert job(content).rows.to_pydict() == expected


def test_a_workbooks_numbers_are_never_respelt(job, tmp_path):
    frame = pd.DataFrame({"ms": [20.289, 147], "a": ["1,3", "2,5"], "b": ["1,3", "2,5"]})
    frame.to_excel(tmp_path / "in.xlsx", index=False)
    assert job(tmp_path / "in.xlsx").rows["ms"].to_pylist() == [20.289, 147]


@pytest.mark.parametrize("blocks", [1, 4])
@pytest.mark.parametrize(
    "days",
    [
        ["13/01/2024", "31/02/2024"],
        ["13/01/2024", "01/13/2024"],
        ["24-01-15", "23-12-01"],
        ["Jan-24", "Apr-24"],
    ],
)
def test_dates_that_cannot_be_read_are_not_sorted_as_text(days, blocks, job):
    text = "n,d\n" + "".join(f"1,{day}\n" for day in days)
    with pytest.raises(InputError, match="are not all valid in one evident order"):
        job(text, [{"arrange": "d"}], blocks=blocks)
    assert job(text, [{"arrange": "d"}], text_columns=["d"]).rows["d"].to_pylist() == sorted(days)


def test_a_row_that_is_taken_for_units_can_be_kept(job):
    assert len(job(YEARS.replace("rate\n", "rate\nyears,count,%\n"), header=True).rows) == 4
