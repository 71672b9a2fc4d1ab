import bz2
import gzip
import lzma
from decimal import Decimal

import numpy as np
import pytest

from tilewise.io import lines as file_lines
from tilewise.io.outline import Options, read_outline
from tilewise.io.parts import Part
from tilewise.io.rows import read_rows
from tilewise.runtime.errors import InputError

CLEAN = "gene,a,b,c\ng1,1.5,2,-3.25\ng2,NA,5e-3,6\ng3,7,8.125,9\n"
VALUES = [[1.5, 2, -3.25], [np.nan, 5e-3, 6], [7, 8.125, 9]]


@pytest.fixture
def read(tmp_path):
    def read(content, decimal="auto"):
        path = tmp_path / "in.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        table = read_outline(path, path, Options(decimal=decimal))
        found = list(read_rows(Part.of(table), range(1, len(table.names)), threads=2))
        values = np.concatenate([rows.values for rows in found] or [[]])
        return table.names[1:], [name for rows in found for name in rows.labels[0]], values

    return read


def each_line(change, text=CLEAN):
    return "".join(change(line) + "\n" for line in text.splitlines())


MARKS = ["", "nan", "NaN", "#N/A", "NULL", "-", "?", ".", "***", "n.d.", "#NUM!", "#WERT!", "\\N"]
MARKS += ["Filtered", "Undetermined", "[Not Available]", "\N{EM DASH}", '"NA"']
FORMS = {
    "bars": CLEAN.replace(",", "|"),
    "a typeset minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "footnotes": CLEAN + "\nValues are means of three runs\n* As in 2020, and before\n",
    "a padded footnote": CLEAN + "Source: our lab,,,\n",
    "a rule under the header": CLEAN.replace("c\n", "c\n,-,-,---\n"),
    "units": CLEAN.replace("c\n", "c\n,mg/L,mg/L,%\n"),
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "spaces": each_line(lambda line: "  " + line.replace(",", "   ") + " "),
    "a tab, then spaces": each_line(lambda line: line.replace(",", "\t", 1).replace(",", " ")),
    "padded": CLEAN.replace(",", " , "),
    "quoted": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "quoted decimal commas": each_line(
        lambda line: '"' + line.replace(",", '","').replace(".", ",") + '"'
    ),
    "crlf and bom": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "title": "My study, batch 2\n\n" + CLEAN,
    "title with a year": "Study,2024\n" + CLEAN,
    "title as wide as the table": "Study A, batch 2, run 3, RMA\n" + CLEAN,
    "title wider than the table": "a, b, c, d, e, f\n" + CLEAN,
    "padded title": "My study,,,\n,,,\n" + CLEAN,
    "comments": "# made by a, b, c, and d\n" + CLEAN + "# end\n",
    "header as a comment": "# a note\n#" + CLEAN,
    "trailing separators": each_line(lambda line: line + ",,"),
    "trailing separators in rows": CLEAN.replace("\n", ",\n").replace("c,", "c"),
    "write.table": CLEAN.removeprefix("gene,"),
    "write.csv": CLEAN.replace("gene", '""'),
    "plus signs": CLEAN.replace(",2", ",+2"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
} | {f"missing as {word!r}": CLEAN.replace("NA", word) for word in MARKS}


@pytest.mark.parametrize("at_a_time", [1, 1 << 20])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_one(read, monkeypatch, form, at_a_time):
    monkeypatch.setattr(file_lines, "BYTES_AT_A_TIME", at_a_time)
    names, ids, values = read(FORMS[form])
    assert (names, ids) == (["a", "b", "c"], ["g1", "g2", "g3"])
    np.testing.assert_array_equal(values, VALUES)


def test_numbered_samples_and_rows_that_start_like_comments(read):
    assert read("gene,01,2\n#1,3,4\n")[:2] == (["01", "2"], ["#1"])


@pytest.mark.parametrize(
    "above", ["# counts, raw, batch 2", "Exported by,Ann,on,Monday", "Study A, batch 2", "Title,,,"]
)
def test_numbered_samples_under_a_title(read, above):
    names, ids, _ = read(f"{above}\ngene,101,102,103\ng1,1,2,3\ng2,4,5,6\n")
    assert (names, ids) == (["101", "102", "103"], ["g1", "g2"])


def test_a_last_column_without_a_name_shifts_no_other(read):
    assert read("gene,a,b,\ng1,1,2,3\ng2,4,5,6\n")[0] == ["a", "b", ""]


def test_numbers_are_correctly_rounded(read, rng):
    doubles = (rng.normal(size=20_000) * 10.0 ** rng.integers(-30, 30, 20_000)).tolist()
    cells = [
        format(x, style) for x in doubles for style in ["", ".15g", ".17g", ".18e", ".6f", ".25E"]
    ]
    for x in rng.uniform(0.1, 1e6, 20_000).tolist():  # Either side of halfway between two doubles
        cells.append(format((Decimal(x) + Decimal(np.nextafter(x, np.inf))) / 2, ".19g"))
    cells += [
        "9007199254740993",
        "4503599627370497.5",
        "1e23",
        "5e-324",
        "1e-999",
        ".5",
        "5.",
        "-0",
    ]
    _, _, values = read("g,a,b\n" + "".join(f"g,{cell},{cell}\n" for cell in cells))
    np.testing.assert_array_equal(values, [[float(cell)] * 2 for cell in cells])


@pytest.mark.parametrize("at_a_time", [1, 1 << 20])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("\n ,\n", "the file is empty"),
        (CLEAN.removeprefix("gene,").replace("1.5", "-Inf"), "line 2, row 'g1', column 'a'"),
        ("#" + CLEAN.replace("1.5", "oops"), "line 2, row 'g1', column 'a'"),
        (CLEAN.replace("g1,", "g1,alpha,"), "line 2"),
        (
            "kind,x,y,z\n" + CLEAN.replace("gene", "what"),
            "lines 1 and 2: both look like",
        ),
        ("A2M,10,25,3\nTP53,5,1,7\nMYC,3,9,2\n", "line 1: found numbers where the header"),
        ("# counts, raw, batch 2\nACTB,10,25\nTP53,1,2\n", "line 2: found numbers where"),
        ("s1,s2,s3\ng1,1,2,\ng2,3,4,\n", "line 1: .* 's1' may head the ids or the first values"),
        ("g;a;b\nx;1.234;567\ny;890;2.345\n", "line 2: the '.' in '1.234' may mark decimals"),
        ("gene\ng1\n", "line 1: found one column only"),
        (CLEAN.replace("8.125", "high"), "line 4, row 'g3', column 'b': 'high' is not a number"),
        (CLEAN.replace("1.5", "1.5x"), "line 2, row 'g1', column 'a': '1.5x' is not a number"),
        (CLEAN.replace(",6", ",1e"), "line 3, row 'g2', column 'c': '1e' is not a number"),
        (CLEAN.replace(",6", ",<0.5"), "line 3, .* '<0.5' is not a number"),
        (CLEAN.replace(",6", ",0x10"), "line 3, .* '0x10' is not a number"),
        (CLEAN.replace(",6", ",Inf"), "line 3, .* 'Inf' is infinite"),
        (CLEAN.replace(",6", ",1e999"), "line 3, .* is infinite"),
        (CLEAN.replace(",6", ",1e200"), "line 3, .* beyond the limit"),
        (
            CLEAN.replace(",6", ""),
            "line 3: the row has 3 fields, but the header on line 1 calls for 4",
        ),
        (CLEAN.replace(",-3.25", ",1,2"), "line 2: the row has 5 fields"),
        (CLEAN.replace(",-3.25", ""), "line 2: the row has 3 fields"),
        ("g,a,b\nx,1,2,3\ny,1,2\n", "line 2: the row has 4 fields"),
        ("g,a\nx,7,2,3,4\ny,1,2,3,4\n", "line [12]: "),
        (CLEAN + "\n\ng4", "line 7: the row has 1 field,"),
        (CLEAN.replace(",9", ',"9'), "line 4: a quote is not closed"),
        ("g\ta\tb\nx\t1,234\t5\n", "line 2: the ',' in '1,234' may mark decimals or thousands"),
        ("g;a;b\nx;1,5;2,5\ny;12.5;1\n", "line 3, .* '12.5' is not a number with ','"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cannot be read"),
    ],
)
def test_refusals_name_the_file_and_the_place(read, monkeypatch, content, message, at_a_time):
    monkeypatch.setattr(file_lines, "BYTES_AT_A_TIME", at_a_time)
    with pytest.raises(InputError, match="in.csv.*" + message):
        read(content)


def test_the_decimal_setting_settles_an_ambiguous_comma(read):
    assert read("g\ta\tb\nx\t1,234\t5\n", decimal=",")[2].tolist() == [[1.234, 5]]


def test_damaged_files_are_read_or_refused(read, rng):
    refused = 0
    for _ in range(600):
        form = str(rng.choice(["clean", "spaces", "quoted", "decimal commas", "cr"]))
        content = bytearray(FORMS[form].encode())
        for at in rng.integers(len(content), size=rng.integers(1, 6)):
            content[at] = rng.choice(list(b'\n\r\t ,;"#.-e1\xff\0'))
        try:
            names, ids, values = read(bytes(content))
        except InputError as error:
            refused += 1
            assert "\n" not in str(error)
        else:
            assert values.size == len(names) * len(ids) and not np.isinf(values).any()
    assert 0 < refused < 600


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["1.234.567", "12.000", "980"], "\t"),
        (["1,234,567", "12,000", "980"], "\t"),
        (['"1,234,567"', '"12,000"', "980"], ","),
        (["1.234.567,0", "12.000", "980,00"], ";"),
        (["1,234,567.0", "12,000", "980"], ";"),
        (["1 234 567", "12\N{NO-BREAK SPACE}000", "980"], ";"),
        (["1'234'567", "12'000", "980"], ","),
    ],
)
def test_thousands_separators(read, cells, separator):
    rows = [["gene", "a", "b"], *([f"g{i}", cell, "7"] for i, cell in enumerate(cells))]
    values = read("".join(separator.join(row) + "\n" for row in rows))[2]
    assert values[:, 0].tolist() == [1_234_567, 12_000, 980]


def test_a_mark_that_first_shows_far_down_is_judged_too(read):
    small = "gene\ta\tb\n" + "".join(f"g{i}\t{i % 900}\t3\n" for i in range(20_000))
    rest = "".join(f"h{i}\t5\t3\n" for i in range(5000))
    with pytest.raises(InputError, match=r"'1\.234' may mark decimals or thousands"):
        read(small + "x\t1.234\t3\n" + rest)
    assert read(small + "x\t1,5\t3\n" + rest)[2][20_000, 0] == 1.5


def test_a_word_of_the_files_own_in_several_columns_is_missing(read):
    values = read(CLEAN.replace("NA", "masked").replace(",9", ",Masked"))[2]
    assert np.argwhere(np.isnan(values)).tolist() == [[1, 0], [2, 2]]
    with pytest.raises(InputError, match="'trace' is not a number"):
        read(CLEAN.replace("NA", "trace").replace(",9", ",trace"))


@pytest.mark.parametrize("at_a_time", [1, 30, 1 << 20])
@pytest.mark.parametrize("parts", [1, 7])
def test_quoted_names_may_span_lines_and_stray_quotes_span_none(
    tmp_path, monkeypatch, at_a_time, parts
):
    monkeypatch.setattr(file_lines, "BYTES_AT_A_TIME", at_a_time)
    written = ["plain", '"two\nlines"', '"open', "x", 'inch"', "y", '"a ""b"""'] * 9
    meant = ["plain", "two\nlines", '"open', "x", 'inch"', "y", 'a "b"'] * 9
    path = tmp_path / "in.csv"
    path.write_text("id,a,b\n" + "".join(f"{name},{i},1\n" for i, name in enumerate(written)))
    table = read_outline(path, path, Options())
    found = [r for i in range(parts) for r in read_rows(Part.of(table, i, parts), [1, 2], 2)]
    assert [name for rows in found for name in rows.labels[0]] == meant
    assert np.concatenate([rows.values[:, 0] for rows in found]).tolist() == [*range(63)]


@pytest.mark.parametrize("separator", ",\t; ")
def test_the_scanner_and_the_first_lines_cut_alike(tmp_path, rng, separator):
    """Quotes are strewn at random, and whatever is not refused must have the same cells."""
    path, agreed = tmp_path / "in.csv", 0
    for _ in range(300):
        bits = rng.choice(
            ['"', '""', "a", "b7", '"x"', '"y\nz"'], (6, 2), p=[0.1, 0.05, 0.5, 0.2, 0.1, 0.05]
        )
        lines = ["id text n".replace(" ", separator)]
        lines += [separator.join([f"r{i}", "".join(own), str(i)]) for i, own in enumerate(bits)]
        path.write_text("\n".join(lines) + "\n")
        try:
            table = read_outline(path, path, Options(separator=separator, header=True))
            (rows,) = read_rows(Part.of(table), [2], 1, [0, 1])
        except InputError:
            continue
        assert [*zip(*rows.labels, strict=True)] == [(row[0], row[1]) for row in table.head], lines
        agreed += 1
    assert agreed > 150
