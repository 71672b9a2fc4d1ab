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
        ("id,age\nx1,7\nx2,9\n", "names none of the samples"),
        ("", "the file is empty"),
        (workbook(2), "2 of its sheets hold data; save the table in a file of its own"),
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
        "months": [str(35 * i) if i % 3 else "Unknown" for i in range(12)],
    }
    known = read(saved(";", [[*columns], *zip(*columns.values(), strict=True)]), columns["id"])
    sex, genotype, months = known.usable
    assert (sex.levels, genotype.levels) == (["F", "M"], ["AA", "Aa", "aa"])
    assert np.isnan(months.values).sum() == 4
    assert "'dose' is set aside: the mark in '1,200' may be for" in " ".join(known.notes)
    columns["reads"] = [f"{1_500_000 * i:,}" for i in range(12)]  # These settle it.
    known = read(saved(";", [[*columns], *zip(*columns.values(), strict=True)]), columns["id"])
    assert (known.usable[2].name, known.usable[4].values[1]) == ("dose", 1_500_000)


def arms(read, samples, ids):
    """Return the number of the row that each sample gets, and the notes."""
    rows = [["id", "row"], *([name, 0.5 + i] for i, name in enumerate([*ids, "spare"]))]
    known = read(saved("\t", rows), samples)
    return [None if v != v else int(v) for v in known.usable[0].values], " ".join(known.notes)


@pytest.mark.parametrize(
    ("samples", "ids", "rows", "how"),
    [
        (["X1.a", "X2.a", "b", "c.d"], ["c d", "b", "2-a", "1-a"], [3, 2, 1, 0], "punctuation"),
        (["1-a", "2-a"], ["X2.a", "X1.a"], [1, 0], "punctuation"),
        (["s1", "s2"], ["S2", "S1"], [1, 0], "letter case"),
        (["a.1", "b.1", "c.1"], ["a-1", "a_1", "b-1", "c-1"], [None, 2, 3], "punctuation"),
        (["/x/a/a.bam", "/x/b/b.bam"], ["b", "a"], [1, 0], "name of a file"),
        (["ref", "a.bam"], ["a", "ref"], [1, 0], "name of a file"),
        (["CD4+", "b", "c"], ["CD4-", "b", "c"], [None, 1, 2], "2 of the 3"),
        (["a_Aligned.out.bam", "b_Aligned.out.bam"], ["b", "a"], [1, 0], "before or after"),
        (["LFQ intensity wt_1", "LFQ intensity wt_2"], ["wt_2", "wt_1"], [1, 0], "before or"),
        (["GSM1", "GSM2"], ["GSM2.CEL.gz", "GSM1.CEL.gz"], [1, 0], "name of a file"),
        (["P1_T", "P1_N", "P10_T", "P2_T"], ["P10", "P1"], [1, 1, 0, None], "start of"),
        (["007", "012"], ["12", "7"], [1, 0], "leading zeros"),
        (
            ["TCGA-AB-0001-01A-11R", "TCGA-AB-0001-11A-01R", "TCGA.AB.0002.01A"],
            ["TCGA-AB-0002", "TCGA-AB-0001"],
            [1, 1, 0],
            "TCGA",
        ),
        (
            ["TCGA-AB-0001-01A-11R", "TCGA-AB-0001-11A-01R", "TCGA-AB-0002-11A"],
            ["TCGA-AB-0001-11", "TCGA-AB-0001-01", "TCGA-AB-0002-01"],
            [1, 0, None],
            "TCGA",
        ),
        (
            ["TCGA-AB-0001", "TCGA-AB-0002", "TCGA-AB-0003"],
            ["TCGA-AB-0001-01A", "TCGA-AB-0001-11A", "TCGA-AB-0002-01A", "TCGA-AB-0003-01A"],
            [None, 2, 3],
            "TCGA",
        ),
        (["s1", "s2", "s3_b", "s4_b"], ["s1", "s2", "s3", "s4"], [0, 1, None, None], "2 of the 4"),
    ],
)
def test_ids_match_where_it_is_evident_and_the_notes_say_how(read, samples, ids, rows, how):
    found, notes = arms(read, samples, ids)
    assert found == rows and how in notes


@pytest.mark.parametrize("ids", [["drug_1", "drug_2"], ["1", "2"], ["ctrl"]])
def test_a_number_or_a_word_in_common_is_no_match(read, ids):
    with pytest.raises(InputError, match="names none of the samples"):
        arms(read, ["ctrl_1", "ctrl_2"], ids)


def test_a_sequencers_sheet_with_a_row_for_each_lane(read):
    rows = [f"{lane},s{i},{'ab'[i % 2]},s{i}_{lane}.fq\n" for lane in (1, 2) for i in range(8)]
    above = "[Header],,,\nDate,2024-01-02,,\n[Reads],,,\n151,,,\n[Data],,,\n"
    sheet, samples = above + "Lane,Sample_ID,arm,out\n" + "".join(rows), [f"s{i}" for i in range(8)]
    known = read(sheet, samples)
    assert [(a.name, a.values.tolist()) for a in known.usable] == [("arm", [0, 1] * 4)]
    assert "set aside: 'Lane', 'out'" in " ".join(known.notes)
    with pytest.raises(InputError, match="'s3' is repeated, with 'b' and 'a' under 'arm'"):
        read(sheet.replace("2,s3,b", "2,s3,a"), samples)


def test_placeholders_are_unknown_but_a_dash_among_words_is_not(read):
    columns = {
        "id": [f"s{i}" for i in range(12)],
        "er": ["+", "-", "[Not Evaluated]", "[Completed]"] * 3,
        "arm": ["[low dose]", "[high dose]", "'--"] * 4,
        "size": [*(f"{i}.5" for i in range(10)), "-", "#DIV/0!"],
    }
    known = read(saved("\t", [[*columns], *zip(*columns.values(), strict=True)]), columns["id"])
    assert [a.levels for a in known.usable] == [["+", "-"], ["[high dose]", "[low dose]"], []]


def test_the_matrixs_own_annotations_give_way_to_the_users(tmp_path):
    (tmp_path / "a.csv").write_text("id,arm\ns1,x\ns2,y\n")
    own = {"arm": ["p", "q"], "site": ["u", "v"]}
    known = read_annotations(tmp_path / "a.csv", ["s1", "s2"], ["one"] * 2, None, own)
    assert {a.name: a.levels for a in known.usable} == {"arm": ["x", "y"], "site": ["u", "v"]}


def test_other_affixes_and_row_numbers_are_no_match(read):
    with pytest.raises(InputError, match="names none of the samples"):
        read("id,kind\nP1_N,a\nP2_N,b\n", ["P1_T", "P2_T"])
    for samples in ["X1", "X2", "X3"], ["1", "2", "3"]:
        known = read(",sample,g\n1,3,a\n2,1,b\n3,2,b\n", samples)
        assert known.usable[-1].values.tolist() == [1, 1, 0]


def test_repeats_that_agree_are_merged_and_others_refused(read):
    sheet = "id,g\na_L001,NA\na_L002,x\nb_L001,x\nc_L001,y\nd_L001,y\n"
    assert read(sheet, [*"abcd"]).usable[0].values.tolist() == [0, 0, 1, 1]
    with pytest.raises(InputError, match="lines 2 and 6: the id 'a' is repeated"):
        read("id,g\na,x\nb,x\nc,y\nd,y\na,y\nb,y\n", [*"abcd"])
