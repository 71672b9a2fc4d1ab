"""A folder or pattern with a file for each sample, in each program's layout."""

import gzip

import numpy as np
import pandas as pd
import pytest

import tilewise
from helpers import Pipeline, run_workflow
from tilewise.runtime.errors import InputError

GENES, SAMPLES = [f"ENSG{i:05}" for i in range(30)], ["s1", "s2", "s10"]
COUNTS = pd.DataFrame(np.random.default_rng(1).poisson(300, (30, 3)), GENES, SAMPLES)
STAR_ROWS = "".join(
    f"N_{n}|9|9|9\n" for n in ["unmapped", "multimapping", "noFeature", "ambiguous"]
)
# Each has a file's path, what is above its rows, a row, and what is below.
LAYOUTS = {
    "HTSeq": ("{s}.htseq.counts.gz", "", "{g}|{n}", "__no_feature|900\n__ambiguous|7\n"),
    "HTSeq with names": ("{s}_counts.txt", "", "{g}|Gene{i}|{n}", "__no_feature||900\n"),
    "STAR": ("{s}_ReadsPerGene.out.tab", STAR_ROWS, "{g}|{n}|{half}|{half}", ""),
    "STAR, stranded": ("{s}/ReadsPerGene.out.tab", STAR_ROWS, "{g}|{more}|2|{n}", ""),
    "featureCounts": (
        "{s}.featureCounts.txt",
        "# Program:featureCounts\nGeneid|Chr|Start|End|Strand|Length|/data/{s}.bam\n",
        "{g}|1|{i}00|{i}90|+|91|{n}",
        "",
    ),
    "salmon": (
        "{s}/quant.sf",
        "Name|Length|EffectiveLength|TPM|NumReads\n",
        "{g}|900|750.5|1.{i}|{n}.000",
        "",
    ),
    "kallisto": (
        "{s}/abundance.tsv",
        "target_id|length|eff_length|est_counts|tpm\n",
        "{g}|900|750.5|{n}|1.{i}",
        "",
    ),
    "RSEM": (
        "{s}.genes.results",
        "gene_id|transcript_id(s)|length|effective_length|expected_count|TPM|FPKM\n",
        "{g}|T{i},U{i}|900.00|750.50|{n}.00|1.{i}|2.{i}",
        "",
    ),
    "GDC": (
        "of-{s}/{s}.rna_seq.augmented_star_gene_counts.tsv",
        "# gene-model: GENCODE v36\ngene_id|gene_name|gene_type|unstranded|stranded_first|"
        "stranded_second|tpm_unstranded\n" + STAR_ROWS.replace("|9|9|9", "|||9|9|9|"),
        "{g}|Gene{i}|lncRNA|{n}|{half}|{half}|1.{i}",
        "",
    ),
    "anyone's": ("{s}.csv", "gene,count\n", "{g},{n}", ""),
}


def write(folder, layout, counts=COUNTS):
    name, above, row, below = LAYOUTS[layout]
    for s in counts:
        rows = [
            row.format(g=g, i=GENES.index(g) + 1, n=n, half=n // 2, more=n + 2) + "\n"
            for g, n in counts[s].items()
        ]
        text = (above.format(s=s) + "".join(rows) + below).replace("|", "\t").encode()
        (path := folder / name.format(s=s)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)
        for other in f"{path.name}.summary", "cmd_info.json", ".DS_Store":
            path.with_name(other).write_text("not counts")
    (folder / "MANIFEST.txt").write_text("id\tfilename\n")
    return folder


def assert_counts(found):
    pd.testing.assert_frame_equal(found, COUNTS.rename_axis("id"), check_dtype=False)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_as_a_folder_and_as_a_pattern(tmp_path, layout):
    found = tilewise.read_matrix(write(tmp_path, layout))
    assert_counts(found)
    assert "MANIFEST.txt" in found.attrs["input"]
    assert_counts(tilewise.read_matrix(tmp_path / LAYOUTS[layout][0].format(s="*")))


def test_another_column_symbols_and_the_other_level(tmp_path):
    write(tmp_path / "rsem", "RSEM").joinpath("s1.isoforms.results").write_text("other")
    assert tilewise.read_matrix(tmp_path / "rsem", sample_columns="TPM").iloc[0, 0] == 1.1
    assert (
        tilewise.read_matrix(write(tmp_path / "gdc", "GDC")).attrs["symbols"][GENES[2]] == "Gene3"
    )


def test_files_in_another_order_are_matched_by_id(tmp_path):
    write(write(tmp_path, "HTSeq"), "HTSeq", COUNTS[["s2"]][::-1])
    assert_counts(tilewise.read_matrix(tmp_path))


def test_what_would_be_misread_is_refused(tmp_path):
    write(write(tmp_path / "a", "HTSeq"), "HTSeq", COUNTS[["s2"]][:-1])
    with pytest.raises(InputError, match=r"s2.htseq.counts.gz: its 29 features are not the 30 of"):
        tilewise.read_matrix(tmp_path / "a")
    write(tmp_path / "b", "STAR, stranded")
    (tmp_path / "b/s2/ReadsPerGene.out.tab").write_bytes(
        (write(tmp_path / "c", "STAR") / "s2_ReadsPerGene.out.tab").read_bytes()
    )
    with pytest.raises(InputError, match=r"not on the strand .* set sample_columns: V2"):
        tilewise.read_matrix(tmp_path / "b")
    assert tilewise.read_matrix(tmp_path / "b", sample_columns="V2").shape == (30, 3)
    for name in "de":
        COUNTS.to_csv(tmp_path / f"{name}.csv")
    with pytest.raises(InputError, match=r"3 columns of values .* list them under input"):
        tilewise.read_matrix(tmp_path / "*.csv")


def test_a_folder_joins_a_matrix(tmp_path):
    COUNTS.add_prefix("old ").to_csv(tmp_path / "old.csv")
    inputs = [tmp_path / "old.csv", write(tmp_path / "new", "GDC")]
    found = Pipeline(tmp_path / "run", inputs, transform="none")
    np.testing.assert_array_equal(found.prepared(), np.tile(COUNTS, 2))
    assert found.cohort.symbols[GENES[0]] == "Gene1"


def test_a_file_that_comes_or_goes_is_seen(tmp_path):
    write(tmp_path / "counts", "salmon", COUNTS[["s1", "s2"]])
    target = "results/correlate/a/values.tsv"

    def samples():
        assert run_workflow(tmp_path, {"a": {"input": "counts"}}, "--", target).status == 0
        return [*pd.read_table(tmp_path / target)["id"]]

    assert samples() == ["s1", "s2"]
    write(tmp_path / "counts", "salmon", COUNTS[["s10"]])
    assert samples() == SAMPLES
    (tmp_path / "counts/s1/quant.sf").unlink()
    assert samples() == SAMPLES[1:]


def test_no_sample_is_passed_over_for_its_name(tmp_path):
    names = ["clinical_0.5", "lab_0.5", "phenol_0.5"]
    for name in names:
        rows = "".join(f"{7000 + i}\t{n}\n" for i, n in enumerate(COUNTS["s1"]))
        (tmp_path / f"{name}.txt").write_text(rows + "__no_feature\t5\n")
    (tmp_path / "clinical.txt").write_text("id,arm\n")
    found = tilewise.read_matrix(tmp_path)
    assert ([*found], found.shape, found.index[0]) == (names, (30, 3), "7000")


def test_the_kind_of_file_that_every_sample_has(tmp_path):
    write(tmp_path, "salmon").joinpath("s1/quant.genes.sf").write_text("of one sample only")
    assert_counts(tilewise.read_matrix(tmp_path))


def test_files_of_different_measures(tmp_path):
    (tmp_path / "a.csv").write_text("gene,count\ng1,1\ng2,5\n")
    (tmp_path / "b.csv").write_text("gene,TPM\ng1,1.5\ng2,5\n")
    with pytest.raises(InputError, match="its values are 'TPM', but those of"):
        tilewise.read_matrix(tmp_path)
