"""Expression files as people have them: small look-alikes, random dialects, and the real ones."""

import bz2
import gzip
import json
import lzma
import os
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from xopen import xopen

from tilewise.config.schema import resolve
from tilewise.correlate.read.inputs import open_input
from tilewise.correlate.read.source import read_whole
from tilewise.correlate.store.settings import SplitSettings
from tilewise.runtime.errors import InputError

SAMPLES, FEATURES = ["01005", "NA", "é 1e5"], ["TP53", "007", "Käse"]
VALUES = np.array([[1.5, 2, 3], [4, np.nan, 6], [7, 8, 0.125]])
FRAME = pd.DataFrame(VALUES, pd.Index(FEATURES, name="gene"), SAMPLES)
REAL = Path(os.environ.get("TILEWISE_DATA", "absent"), "expression/real")


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        path = content if isinstance(content, Path) else tmp_path / "in.txt"
        if not isinstance(content, Path):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        config = resolve({"correlate": {"a": {"input": str(path), **settings}}}, "test")
        settings = SplitSettings.of_job(config["correlate"]["a"])
        with open_input(path, settings) as start:
            return read_whole(start, threads=2)

    return read


def assert_clean(source, values):
    assert (source.samples, source.features, source.missing) == (SAMPLES, FEATURES, 1)
    np.testing.assert_array_equal(values, VALUES)


def form(header, row, above="", between="", below=""):
    """Tab-separated, from templates in which | is a tab."""
    rows = [
        row.format(id=name, n=i + 1, values="|".join(f"{v:g}".replace("nan", "") for v in values))
        for i, (name, values) in enumerate(zip(FEATURES, VALUES, strict=True))
    ]
    text = (
        above + header.format("|".join(SAMPLES)) + "\n" + between + "\n".join(rows) + "\n" + below
    )
    return text.replace("|", "\t")


PLAIN = form("gene|{}", "{id}|{values}")
FORMS = {
    "Windows": PLAIN.encode("cp1252"),
    "UTF-16": PLAIN.replace("\n", "\r\n").encode("utf-16"),
    "GEO": form(
        '"ID_REF"|{}',
        '"{id}"|{values}',
        above='!Series_title|"A, b"\n\n' + '!Sample_channel_count|"1"|"1"|"1"\n' * 300,
        below="!series_matrix_table_end\n",
    ),
    "GCT 1.2": form("Name|Description|{}", "{id}|na|{values}", above="#1.2\n3|3\n"),
    "GCT 1.3": form(
        "id|batch_number|{}",
        "{id}|7|{values}",
        "#1.3\n3|3|1|2\n",
        "cell|na|A|B|C\ndose|na|0|1|10\n",
    ),
    "PCL": form("YORF|NAME|GWEIGHT|{}", "{id}|a protein|1|{values}", between="EWEIGHT|||1|1|1\n"),
    "CDT": form(
        "GID|UID|NAME|GWEIGHT|{}",
        "GENE0X|{id}|a protein|1|{values}",
        between="AID||||ARRY0X|ARRY1X|ARRY2X\nEWEIGHT||||1|1|1\n",
    ),
    "featureCounts": form(
        "Geneid|Chr|Start|End|Strand|Length|{}",
        "{id}|1;1;1|5;7;9|6;8;10|+;+;+|{n}00|{values}",
        above='# Program:featureCounts; Command:"featureCounts" "-a" "x.gtf"\n',
    ),
    "HTSeq": form(
        "gene|{}", "{id}|{values}", between="__ambiguous|0|0|0\n", below="__no_feature|9|9|9\n"
    ),
    "TCGA": form(
        "Hybridization REF|{}", "{id}|{values}", between="Composite Element REF|log2|log2|log2\n"
    ),
    "cBioPortal": form("Hugo_Symbol|Entrez_Gene_Id|{}", "{id}|{n}|{values}"),
    "Xena": form("sample|{}", "{id}|{values}"),
    "salmon": form("gene_id|gene_name|{}", "{id}|Gene{n}|{values}"),
    "the ids second": form("Description|Accession|{}|call", "a gene|{id}|{values}|P"),
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_clean_matrix(read, name):
    assert_clean(*read(FORMS[name]))


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_compressed_whatever_its_name(read, tmp_path, suffix):
    with xopen(tmp_path / f"x.{suffix}", "wb") as file:
        file.write(PLAIN.encode())
    assert_clean(*read((tmp_path / f"x.{suffix}").read_bytes()))


def test_parquet_with_an_index_or_a_column_of_ids(read):
    assert_clean(*read(FRAME.to_parquet()))
    assert_clean(*read(FRAME.rename_axis(None).to_parquet()))
    assert_clean(*read(FRAME.astype("float32").reset_index().to_parquet()))


def test_parquet_has_its_own_names_and_types(read):
    frame = pd.DataFrame({"code": ["007", "8"], "1": [0.1, 1e-300], "2": [1.234, 567], "3": [1, 2]})
    source, values = read(frame.assign(plate=["11", "12"]).to_parquet())
    assert (source.samples, source.features) == (["1", "2", "3"], ["007", "8"])
    assert values.tolist() == [[0.1, 1.234, 1], [1e-300, 567, 2]]
    with pytest.raises(InputError, match="row 2, row '8', column '2': 'inf' is infinite"):
        read(frame.replace(567, np.inf).to_parquet())


def test_workbooks(read, tmp_path):
    path = tmp_path / "in.xlsx"
    FRAME.to_excel(path, sheet_name="data", startrow=2, startcol=1)
    assert_clean(*read(path))
    book = openpyxl.load_workbook(path)
    book.create_sheet("notes")["A1"] = "by Ann"
    book["data"]["D4"] = "high"
    book.save(path)
    with pytest.raises(InputError, match="set sheet to one of 'data', 'notes'"):
        read(path)
    with pytest.raises(InputError, match=r"in\.xlsx, line 4, row 'TP53', column 'NA': 'high'"):
        read(path, sheet="data")


def test_the_description_names_all_that_is_set_aside(read):
    description = "\n".join(read(FORMS["CDT"])[0].describe())
    assert "3 samples x 3 features, with 1 missing value" in description
    for name in "'GID' (column 1)", "'NAME'", "'GWEIGHT' (column 4)", "'AID' (line 2)", "'EWEIGHT'":
        assert name in description


def test_the_ids_are_the_first_column_without_repeats_or_else_the_first(read):
    late_repeat = "".join(f"g{i % 999},e{i},{i},1\n" for i in range(1000))
    assert read("symbol,ensembl,a,b\n" + late_repeat)[0].features[-1] == "e999"
    assert read("symbol,ensembl,a,b\n" + late_repeat, id_column="symbol")[0].features[-1] == "g0"
    assert read("symbol,kind,a,b\nx,p,1,2\nx,p,3,4\n")[0].features == ["x", "x"]


FIREHOSE = (
    "REF\tA\tA\tA\tB\tB\tB\nmiRNA_ID" + "\tcount\trpm\tflag" * 2 + "\nm1\t1\t.1\tN\t2\t.2\tY\n"
)


def test_repeated_samples_are_refused_with_a_way_to_choose(read):
    with pytest.raises(
        InputError, match=r"'A' is repeated.*repeated_samples to one of 1, 2, 'count', 'rpm'"
    ):
        read(FIREHOSE)
    assert read(FIREHOSE, repeated_samples="count")[1].tolist() == [[1, 2]]
    assert read(FIREHOSE, repeated_samples=2)[1].tolist() == [[0.1, 0.2]]


@pytest.mark.parametrize("words", [[0], [500], range(150), range(700)])
def test_a_column_of_numbers_with_stray_words_is_never_dropped(read, words):
    rows = "".join(f"g{i},1,{'<LOD' if i in words else i},2\n" for i in range(1000))
    with pytest.raises(
        InputError, match=rf"line {words[0] + 2}, .*column 'b': '<LOD' is not a number"
    ):
        read("gene,a,b,c\n" + rows)


def test_samples_that_are_only_called_like_annotations(read):
    assert read("gene,Start,Middle,End\ng1,1,2,3\n")[0].samples == ["Start", "Middle", "End"]


def test_a_title_with_commas_over_numbered_samples(read):
    rows = "g1,1.5,2,3\ng2,4,5,6\n"
    assert read("Liver, mouse, RNA-seq\nORF,0,24,48\n" + rows)[0].samples == ["0", "24", "48"]
    assert read("g0,1,2,3\n" + rows)[0].features == ["g0", "g1", "g2"]


@pytest.mark.parametrize(
    ("text", "samples"),
    [
        ("|A|B\nGene 0|0.5|1.5\nGene 1|7.5|8.5\n", ["A", "B"]),
        ("Gene Symbol|Description|A 1|B\ng0|protein 0|1|2\ng1|protein 1|3|4\n", ["A 1", "B"]),
        ("Hybridization REF|A|B\ngene_id|raw|norm\ng1|1|2\ng2|3|4\n", ["A", "B"]),
        ("#liver,mouse,counts\nEnsembl,101,102\ng1,1,2\ng2,3,4\n", ["101", "102"]),
        ("Project name,Liver,\ngene,A,B\ng1,1,2\ng2,3,4\n", ["A", "B"]),
        ("Exported,2024,\nEnsembl,A,B\ng1,1,2\ng2,3,4\n", ["A", "B"]),
        ('"gene" "A" "B"\n"1" "x" 1.5 4\n"2" "y" 2 5\n', ["A", "B"]),
        ("gene|exon_length|hgnc_id|A|B\ng1|100|7|1|2\nAID|200|8|3|4\nTotal|300||4|6\n", ["A", "B"]),
    ],
)
def test_awkward_headers(read, text, samples):
    source, values = read(text.replace("|", "\t"))
    assert (source.samples, values.shape) == (samples, (2, 2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("TSPAN|1|2|3\nB|1|2|5\nC|0|4|2\n", "line 1: found numbers where the header"),
        ("liver,lung,skin\n0,2,1\n0,5,7\n", "'liver', may hold ids or measurements"),
        ("gene|A|B\ng1|15%|2\ng2|35%|4\n", "line 2, row 'g1', column 'A'"),
        ("gene|A|B\ng1|<LOD|1\ng2|5.5|3\ng3|high|5\n", "line 2, column 'A': '<LOD' is not"),
        (FORMS["GCT 1.2"].replace("3\t3", "5\t3", 1), "has 3 rows, but its second line says 5"),
        (FORMS["GEO"].removesuffix("!series_matrix_table_end\n"), "table_end is missing"),
    ],
)
def test_what_might_lose_a_sample_or_a_feature_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text.replace("|", "\t"))


def test_the_ids_may_be_in_a_later_column(read):
    for settings in {}, {"id_column": "gene"}:
        source, _ = read("C,B,gene\n3.5,2,g1\n6,5,g2\n", **settings)
        assert (source.samples, source.features) == (["C", "B"], ["g1", "g2"])


def test_an_empty_geo_table_is_refused_with_the_reason(read):
    with pytest.raises(InputError, match=r"no rows of numbers.*supplementary files"):
        read('!Series_title\t"x"\n"ID_REF"\t"GSM1"\t"GSM2"\n!series_matrix_table_end\n')


def random_file(rng):
    def pick(*options):
        return options[rng.integers(len(options))]

    values = rng.normal(size=(rng.integers(3, 30), rng.integers(2, 9))) * pick(1, 1e4, 1e-8)
    values[1:][rng.random(values[1:].shape) < pick(0, 0.3)] = np.nan
    separator = pick(",", "\t", ";", " ")
    mark, missing = pick(".", "." if separator == "," else ","), pick("NA", "nan", "#N/A", "NULL")
    quote, end = pick("", '"'), pick("", "" if separator == " " else separator)
    samples = [f"{pick('s', 'é', 'TCGA-0', 'µ_')}{i}" for i in range(values.shape[1])]
    features = [
        f"{pick('g', '0', 'ü', '1e', 'g' if separator == ' ' else 'Gene ')}{i}"
        for i in range(len(values))
    ]
    rows = [[*pick(["gene"], ["id"], ["id"] if end else []), *samples]]
    for name, row in zip(features, values.tolist(), strict=True):
        rows.append([name, *(missing if np.isnan(v) else repr(v).replace(".", mark) for v in row)])
    lines = [separator.join(quote + cell + quote for cell in row) + end for row in rows]
    lines = [*pick([], ["# a comment"], ["Title" + separator * len(samples), ""]), *lines, ""]
    text = (
        pick("\n", "\r\n", "\n\n")
        .join(lines)
        .encode(pick("utf-8", "utf-8-sig", "cp1252", "utf-16"))
    )
    return pick(bytes, gzip.compress, bz2.compress, lzma.compress)(text), samples, features, values


@pytest.mark.parametrize("seed", range(10))
def test_random_matrices_in_random_dialects_read_back_exactly(read, seed):
    rng = np.random.default_rng(seed)
    for _ in range(40):
        content, samples, features, values = random_file(rng)
        source, found = read(content)
        assert (source.samples, source.features) == (samples, features), content
        np.testing.assert_array_equal(found, values)


def test_damaged_files_are_read_or_refused_in_one_line(read, rng, tmp_path):
    FRAME.to_excel(tmp_path / "in.xlsx")
    files = [text if isinstance(text, bytes) else text.encode() for text in FORMS.values()]
    files += [FRAME.to_parquet(), (tmp_path / "in.xlsx").read_bytes()]
    files += [random_file(rng)[0] for _ in range(10)]
    refused = 0
    for content in map(bytearray, files * 40):
        for at in rng.integers(len(content), size=rng.integers(4)):
            content[at] = rng.choice(list(b'\n\r\t ,;"#!.1x\xff\0'))
        try:
            read(bytes(content[: rng.choice([len(content), rng.integers(len(content))])]))
        except InputError as error:
            refused += 1
            assert "\n" not in str(error)
    assert 0 < refused < 40 * len(files)


@pytest.mark.skipif(not REAL.is_dir(), reason="TILEWISE_DATA is not set")
def test_the_real_files_read_as_their_manifest_says(read):
    for entry in json.loads((REAL / "manifest.json").read_text()):
        settings = {"samples_in": "rows" if entry["samples_in_rows"] else "columns"}
        if not entry["genes"] or "firehose" in entry["file"]:
            with pytest.raises(InputError, match=r"supplementary files|repeated_samples"):
                read(REAL / entry["file"])
            if not entry["genes"]:
                continue
            settings["repeated_samples"] = "read_count"
        source, values = read(REAL / entry["file"], **settings)
        found = [len(source.features), len(source.samples), source.samples[0], source.samples[-1]]
        found += [
            source.features[0],
            source.missing,
            pytest.approx(np.nansum(values), rel=1e-9),
        ]
        keys = "genes", "samples", "first_sample", "last_sample", "first_gene", "missing", "sum"
        assert found == [entry[key] for key in keys], entry["file"]


def test_the_annotations_within_a_geo_series_are_gathered_by_key(read):
    above = (
        '!Series_title|"A"\n!Sample_source_name_ch1|"liver"|"liver"|"lung"\n'
        '!Sample_characteristics_ch1|"age: 50"|"sex: F"|"age: 61"\n'
        '!Sample_characteristics_ch1|"sex: M"|""|"sex: F"\n!Sample_contact_name|"a"|"b"|"c"\n'
    )
    text = form('"ID_REF"|{}', '"{id}"|{values}', above, below="!series_matrix_table_end\n")
    for content in text.encode(), gzip.compress(text.encode()):
        assert read(content)[0].annotations == {
            "source_name": ["liver", "liver", "lung"],
            "age": ["50", "", "61"],
            "sex": ["M", "F", "F"],
        }


def test_the_annotations_above_or_beside_the_values(read):
    assert read(FORMS["GCT 1.3"])[0].annotations == {"cell": [*"ABC"], "dose": ["0", "1", "10"]}
    source, _ = read("id,a,b,arm\ns1,1,2,drug\ns2,3,5,none\n", samples_in="rows")
    assert source.annotations == {"arm": ["drug", "none"]}


def test_symbols_are_kept_and_a_feature_without_an_id_gets_one(read):
    assert read(FORMS["salmon"])[0].symbols == ["Gene1", "Gene2", "Gene3"]
    assert read(FORMS["GCT 1.2"])[0].symbols == []
    source, _ = read("Hugo_Symbol,Entrez_Gene_Id,a,b\nTP53,7157,1,2\n,4609,3,5\nMYC,4609,2,9\n")
    assert source.features == ["TP53", "line 3", "MYC"]
    source, _ = read("Hugo_Symbol,Entrez_Gene_Id,a,b\nTP53,7157,1,2\n,99,3,5\nMYC,4609,2,9\n")
    assert (source.features, source.symbols) == (["7157", "99", "4609"], ["TP53", "", "MYC"])
