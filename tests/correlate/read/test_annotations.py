import csv
import io

import numpy as np
import openpyxl
import pytest

from tilewise.correlate.read.annotations import read_annotations
from tilewise.runtime.errors import InputError

SAMPLES = ["007", "7", "NA", "a b", "é", "s6"]
ROWS = [
    ["patient", "sex", "drug"],
    ["other", "F", "None"],
    ["a b", "M", "x, y"],
    ["7", "M", "None"],
    ["007", "F", "x, y"],
    ["é", "F", "NA"],
    ["NA", "M", "None"],
]


def saved(separator=",", rows=ROWS, **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def run(content, samples=SAMPLES):
        path = tmp_path / "labels"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_annotations(path, samples, ["one"] * len(samples))

    return run


def workbook(sheets=1):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for _ in range(sheets):
        sheet = book.create_sheet()
        for row in [["Our cohort"], [], *ROWS]:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


FORMS = {
    **{f"separated by {separator!r}": saved(separator) for separator in ",;\t| "},
    "quoted": saved(quoting=csv.QUOTE_ALL),
    "bom": saved().encode("utf-8-sig"),
    "utf-16": saved("\t").encode("utf-16"),
    "windows": saved().encode("cp1252"),
    "old mac": saved(lineterminator="\r"),
    "title": "Our cohort\n\n" + saved(),
    "padded title": "Our cohort;;\n;;\n" + saved(";") + ";;\n",
    "title with commas": "Patient data, Leeds, 2020\n" + saved(),
    "comments": "#Patient Identifier\tSex\tDrug\n#1\t1\t1\n" + saved("\t"),
    "write.table": saved(" ", [ROWS[0][1:], *ROWS[1:]]),
    "row names": saved(rows=[[f"r{i}" if i else "", *row] for i, row in enumerate(ROWS)]),
    "trailing separator": saved(rows=[[*row, ""] for row in ROWS]),
    "workbook": workbook(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(read, form):
    known = read(FORMS[form])
    sex, drug = known.usable
    assert (sex.name, sex.levels, drug.levels) == ("sex", ["F", "M"], ["None", "x, y"])
    np.testing.assert_equal(sex.values, [0, 1, 1, 1, 0, np.nan])
    np.testing.assert_equal(drug.values, [1, 0, 0, 1, np.nan, np.nan])
    assert (known.without_row, known.without_sample) == (["s6"], ["other"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (saved() + "007,M,None\n", "lines 5 and 8: the id '007' is repeated"),
        (saved() + "s6,M,x,y\n", "line 8: 4 fields, but the header on line 1 has 3"),
        (saved(rows=ROWS[2:]), "line 1: found a sample where the header should be"),
        ("id,sex\nx1,F\nx2,M\n", r"\('x1', 'x2'\) names none of the samples \('007'"),
        ('id,sex\n007,"F\n7,M\nNA,F\n', "line 2: a quote is not closed"),
        ("id,age\nx1,7\nx2,9\n", "names none of the samples"),
        ("", "names none of the samples"),
        (workbook(2), "2 of its sheets hold data; save the annotations in a file of their own"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_columns_are_numbers_categories_or_set_aside(read):
    rows = [["id", "age", "stage", "site", "barcode", "row", "tissue", "notes"]] + [
        [f"s{i}", f"{30 + i},5" if i else ">89", i % 3, f"0{i % 12}", f"B{i}", i, "blood", ""]
        for i in range(36)
    ]
    known = read(saved(";", rows), [f"s{i}" for i in range(36)])
    assert {t.name: len(t.levels) for t in known.usable} == {"age": 0, "stage": 3, "site": 12}
    assert known.usable[0].values[1] == 31.5
    assert [note.split()[0] for note in known.notes if "set aside" in note] == [
        *("'barcode'", "'row'", "'tissue'", "'notes'")
    ]
    assert "count as unknown: '>89'" in known.notes[1]


def test_spellings_commas_and_unknowns(read):
    columns = {
        "id": [f"s{i}" for i in range(12)],
        "sex": ["M", "F", "m", "F", "f", "M"] * 2,
        "genotype": ["AA", "Aa", "aa"] * 4,
        "dose": ["950", "1,200", "2,500", "875"] * 3,
        "reads": [f"{1_500_000 * i:,}" for i in range(12)],
        "months": [str(3.5 * i) if i % 3 else "Unknown" for i in range(12)],
    }
    known = read(saved(";", [[*columns], *zip(*columns.values(), strict=True)]), columns["id"])
    sex, genotype, reads, months = known.usable
    assert (sex.levels, genotype.levels) == (["F", "M"], ["AA", "Aa", "aa"])
    assert reads.values[1] == 1_500_000 and np.isnan(months.values).sum() == 4
    assert "'dose' is set aside: the comma in '1,200' may mark" in " ".join(known.notes)
