"""Which columns and rows are data, on simulated studies with known answers."""

import json

import numpy as np
import pandas as pd
import pytest

import tilewise
from helpers import Pipeline
from tilewise.runtime.errors import InputError

NAMES = ["wt_1", "wt_2", "wt_3", "ko_1", "ko_2", "ko_3"]


def study(rng, kind="counts", names=NAMES, rows=60):
    level = rng.normal(6, 1.5, (rows, 1)) + rng.normal(0, 0.3, (rows, len(names)))
    values = {
        "counts": rng.poisson(np.exp(level)),
        "logs": level.round(3),
        "ratios": rng.normal(0, 0.3, level.shape).round(4),
        "intensities": (1e4 * np.exp(level)).round(-1).astype(int),
        "noise": rng.poisson(50, level.shape),
    }[kind]
    return pd.DataFrame(values, pd.Index([f"G{i}" for i in range(rows)], name="gene"), names)


@pytest.fixture
def read(tmp_path):
    def read(frame, index=True, **settings):
        frame.to_csv(tmp_path / "in.tsv", sep="\t", index=index)
        return tilewise.read_matrix(tmp_path / "in.tsv", **settings)

    return read


def assert_same(found, clean):
    assert [*found.columns] == [*clean.columns]
    np.testing.assert_array_equal(found, clean)


def whole(low, high):
    return lambda rng, x: rng.integers(low, high, len(x))


def uniform(low, high):
    return lambda rng, x: rng.uniform(low, high, len(x)).round(4)


EXTRAS = {
    "Length": whole(300, 9000),
    "tx_length": whole(300, 9000),
    "Entrez": whole(1, 10**6),
    "uniprot_taxid": whole(10**5, 10**6),
    "GC": uniform(0.3, 0.7),
    "FDR": uniform(0, 1),
    "ANOVA p": uniform(0, 1),
    "significance": uniform(0, 1),
    "log2FC": uniform(-3, 3),
    "Mol. weight [kDa]": uniform(10, 300),
    "offset": whole(10**10, 10**11),
    "Unnamed: 0": lambda rng, x: np.sort(rng.choice(500, len(x), replace=False)),
    "line": lambda rng, x: np.arange(len(x)) + 1,
    "SUM": lambda rng, x: x.sum(axis=1),
    "Gesamt": lambda rng, x: x.sum(axis=1),
    "n_reads": lambda rng, x: x.sum(axis=1),
    "Average": lambda rng, x: x.mean(axis=1).round(2),
    "wt_mean": lambda rng, x: x.iloc[:, :3].mean(axis=1).round(2),
    "Control mean": lambda rng, x: x.iloc[:, :3].mean(axis=1).round(2),
    "MeanKO": lambda rng, x: x.iloc[:, 3:].mean(axis=1).round(2),
    "wt_vs_ko_padj": uniform(0, 1),
    "start_hg38": whole(10**10, 10**11),
    "SD": lambda rng, x: x.std(axis=1).round(3),
    "Max": lambda rng, x: x.max(axis=1),
}


@pytest.mark.parametrize("place", [0, 6])
@pytest.mark.parametrize("kind", ["counts", "logs", "intensities"])
@pytest.mark.parametrize("name", EXTRAS)
def test_a_column_about_the_features_is_set_aside(read, rng, name, kind, place):
    clean = study(rng, kind)
    messy = clean.copy()
    messy.insert(place, name, EXTRAS[name](rng, clean))
    found = read(messy)
    assert_same(found, clean)
    assert [*found.index] == [*clean.index] and repr(name) in found.attrs["input"]


def test_several_of_them_together(read, rng):
    clean, names = study(rng), ["Entrez", "Length", "GC"]
    before = pd.DataFrame({name: EXTRAS[name](rng, clean) for name in names}, clean.index)
    after = {name: EXTRAS[name](rng, clean) for name in ["SUM", "Average", "SD", "log2FC", "FDR"]}
    assert_same(read(before.join(clean).assign(**after)), clean)


def test_statistics_by_the_company_that_they_keep(read, rng):
    clean = study(rng, "ratios")
    limma = ["logFC", "AveExpr", "t", "P.Value", "adj.P.Val", "B"]
    assert_same(read(study(rng, "ratios", limma).join(clean)), clean)
    assert_same(read(lettered := study(rng, "ratios", [*"ABFt"])), lettered)


def test_positions_and_unknown_names_among_the_annotations(read, rng):
    clean, start = study(rng, "ratios"), rng.integers(10**6, 10**8, 60)
    about = {
        "LocusLinkID": rng.integers(0, 10**5, 60),
        "cytogeneticLoc": rng.choice([0, 0, 50.8, 12, 71.5], 60),
        "map": rng.uniform(20, 90, 60).round(1),
        "CHROMOSOME": rng.choice([*"123456789X"], 60),
        "from": start,
        "to": start + 900,
    }
    assert_same(read(pd.DataFrame(about, clean.index).join(clean)), clean)


@pytest.mark.parametrize("kind", ["counts", "logs", "ratios", "noise"])
@pytest.mark.parametrize(
    "names",
    [
        ["WT_ID", "WT_ctrl", "KO_ctrl", "KO_ID"],
        ["full_length", "full_short", "half_length", "half_short"],
        ["Start", "Middle", "End"],
        ["Total", "Nuclear", "Cytoplasm", "Membrane"],
        ["Max", "Anna", "Ben", "Min"],
        ["ALL_1", "ALL_2", "AML_1", "AML_2"],
        ["lib1_SE", "lib1_PE", "lib2_SE", "lib2_PE"],
        ["p1_upper_FPKM", "p1_lower_FPKM", "p2_upper_FPKM", "p2_lower_FPKM"],
        ["d1_alpha", "d1_beta", "d2_alpha", "d2_beta"],
        ["X", "Y", "Z"],
        ["D1", "D1_IFN_beta", "D2", "D2_IFN_beta"],
        ["D1", "D1_low", "D1_high", "D2", "D2_low", "D2_high"],
        [f"Donor_PeripheralBloodMononuclearCellsUnstimulatedControl{i}" for i in range(60)],
        ["A", "B", "P", "Q"],
        ["MID", "LOW", "RAPID", "SD"],
    ],
    ids=lambda names: names[0],
)
def test_no_sample_is_dropped_for_its_name(read, rng, names, kind):
    clean = study(rng, kind, names)
    assert_same(read(clean), clean)
    assert_same(read(clean.rename_axis("id"), samples_in="rows"), clean.T)


@pytest.mark.parametrize("seed", range(40))
def test_no_sample_is_dropped_for_being_odd(read, seed):
    """A sample may have failed, be far shallower, or be of another tissue altogether."""
    rng = np.random.default_rng(seed)
    pools = [NAMES, [f"GSM{i}" for i in range(9)], ["liver", "brain", "testis", "lung", "skin"]]
    names = [*pools[seed % 3], "blank"][: None if seed % 2 else -1]
    kind = str(rng.choice(["counts", "logs", "ratios", "intensities"]))
    clean, odd = study(rng, kind, names, rng.integers(5, 300)).astype(float), names[-(seed % 2)]
    clean[odd] = [
        clean[odd] * 0,
        rng.permutation(clean[odd]),
        rng.poisson(0.2, len(clean)),
        clean[odd] * np.nan,
        (clean[odd] / 100).round(0 if kind in ("counts", "intensities") else 5),
    ][rng.integers(5)]
    assert_same(read(clean), clean)


def families(**measures):
    return pd.concat([x.add_suffix(suffix) for suffix, x in measures.items()], axis=1)


@pytest.mark.parametrize("order", [sorted, list])
@pytest.mark.parametrize("main", ["_signal", ""])
def test_the_columns_about_each_samples_values(read, rng, main, order):
    x, chance = study(rng, "logs"), study(rng, "logs").map(lambda _: round(rng.random(), 4))
    table = families(**{main: x, "_lower_CI": x - 0.5, "_stderr": x / 20, "_odds": chance})
    found = read(table[order(table.columns)])
    assert_same(found, x.add_suffix(main)[order(x.columns + main)])


@pytest.mark.parametrize("suffixes", [("_count", "_TPM"), (".x", ".y")])
def test_a_choice_of_measures_is_the_users(read, rng, suffixes):
    counts = study(rng)
    table = families(**dict(zip(suffixes, [counts, (counts / 7.3).round(3)], strict=True)))
    first, second = suffixes
    with pytest.raises(
        InputError, match=rf"'\*{first}', '\*{second}'.*sample_columns: \"\*{first}\""
    ):
        read(table)
    assert_same(read(table, sample_columns=f"*{first}"), counts.add_suffix(first))


def test_a_column_that_may_be_either_is_asked_about(read, rng):
    table = study(rng).assign(reach=rng.integers(100, 3000, 60))
    with pytest.raises(InputError, match=r'ignore_columns: \["reach"\].*sample_columns: "\*"'):
        read(table)
    assert_same(read(table, sample_columns="*"), table)
    assert_same(read(table, ignore_columns="reach"), table[NAMES])
    with pytest.raises(InputError, match=r"no column matches 'mut_.'; correct sample_columns"):
        read(table, sample_columns="mut_*")


@pytest.mark.parametrize("settings", [{}, {"sample_columns": "LFQ.intensity.*"}])
def test_maxquants_zeros_are_missing_also_after_r(read, rng, settings):
    x = study(rng, "intensities")
    x.iloc[3, 1] = 0
    table = x.add_prefix("iBAQ.").join(x.add_prefix("LFQ.intensity.")).assign(Score=1.5)
    assert_same(read(table, **settings), x.add_prefix("LFQ.intensity.").replace(0, np.nan))


@pytest.mark.parametrize("kind", ["counts", "logs"])
@pytest.mark.parametrize("names", [NAMES, ["liver", "brain", "lung", "skin"]])
def test_a_matrix_without_ids_keeps_its_first_sample(read, rng, kind, names):
    clean = study(rng, kind, names)
    assert_same(read(clean, index=False), clean)
    assert_same(
        read(clean, index=False, samples_in="rows"),
        clean.T.set_axis([*map(str, range(1, 61))], axis=1),
    )


@pytest.mark.parametrize("heading", ["Entrez", "code", "ID_REF", ""])
def test_ids_that_are_numbers(read, rng, heading):
    clean = study(rng).set_axis(pd.Index(rng.choice(10**5, 60, replace=False), name=heading))
    found = read(clean)
    assert_same(found, clean)
    assert [*found.index] == [*map(str, clean.index)]


def test_row_numbers_give_way_to_ids_but_not_to_categories(read, rng):
    clean = study(rng)
    assert [*read(clean.reset_index().iloc[::2]).index] == [*clean.index[::2]]
    kinds = clean.reset_index().assign(gene=["a", "b"] * 30)
    assert [*read(kinds, samples_in="rows").columns] == [*map(str, range(60))]


@pytest.mark.parametrize("kind", ["counts", "logs", "ratios"])
@pytest.mark.parametrize("place", [0, 30, 60])
@pytest.mark.parametrize("label", ["TOTAL", "Sum of all", "Mean", "Insgesamt", ""])
def test_a_row_that_sums_up_the_others(read, rng, label, place, kind):
    clean = study(rng, kind)
    if place == 30 and kind == "ratios" and label in ("Insgesamt", ""):
        place = 60  # Among signed values, nothing would show where to look.
    row = (clean.mean() if label == "Mean" else clean.sum()).round(4).to_frame(label).T
    table = pd.concat([clean[:place], row, clean[place:]]).rename_axis("gene")
    assert_same(read(table), clean)
    assert_same(read(table, samples_in="rows"), clean.T)


def test_features_that_are_only_called_like_statistics(read, rng):
    clean = study(rng).rename({"G0": "Total", "G9": "SUM", "G58": "MIN", "G59": "MAX"})
    clean.loc["Total"] = 7
    assert_same(read(clean), clean)


@pytest.mark.parametrize("parts", [1, 3])
def test_totals_reach_neither_the_blocks_nor_the_library_sizes(tmp_path, rng, parts):
    clean = study(rng, rows=300)
    clean.to_csv(tmp_path / "clean.csv")
    pd.concat([clean, clean.sum().to_frame("Total").T]).rename_axis("gene").to_csv(
        tmp_path / "in.csv"
    )
    found = Pipeline(tmp_path / "a", tmp_path / "in.csv", parts=parts)
    pd.testing.assert_frame_equal(
        found.prepared(), Pipeline(tmp_path / "b", tmp_path / "clean.csv").prepared()
    )
    assert found.cohort.names.library_sizes == clean.sum().tolist()
    assert "the sum of other rows: 'Total' (line 302)" in (tmp_path / "a/input.txt").read_text()


@pytest.mark.parametrize("name", ["plasmid", "Thyroid", "HeLa", "pollen"])
def test_an_unrelated_sample_with_values_like_the_rest_stays(read, rng, name):
    clean = study(rng, rows=200)
    clean.insert(0, name, rng.permutation(clean["wt_1"]))
    assert_same(read(clean), clean)


def test_measurements_and_groups_that_are_called_like_annotations(read, rng):
    sizes = ["Sepal.Length", "Sepal.Width", "Petal.Length", "Petal.Width"]
    flowers = study(rng, "logs", sizes).add([3, 0, 3, 0])
    diets = study(rng, names=["SD_1", "SD_2", "HFD_1", "HFD_2"]) * [1, 1, 50, 50]
    boxes = study(rng, "ratios", ["length", "width", "height", "mass"]) + 5
    for clean in flowers, diets, boxes:
        assert_same(read(clean), clean)
    lettered = study(rng, "ratios", [*"ABCDEF"])
    assert_same(
        read(lettered.join(study(rng, "ratios", ["logFC", "AveExpr", "P.Value"]))), lettered
    )
    counts = study(rng).rename({"G30": "MIN"})
    counts.loc["MIN"] = 0
    assert_same(read(counts), counts)


@pytest.mark.parametrize("bounds", [("_lo", "_hi"), ("_CI95_lower", "_CI95_upper")])
def test_bounds_by_other_names(read, rng, bounds):
    x = study(rng, "logs")
    table = families(**{"_mean": x, bounds[0]: x - 1, bounds[1]: x + 1})
    assert_same(read(table), x.add_suffix("_mean"))


def test_the_line_that_is_offered_chooses_one_family(read, rng):
    x = study(rng, "intensities")
    table = families(**{" Intensity": x, " Unique Intensity": x // 2, " Total Intensity": x * 2})
    with pytest.raises(InputError) as refusal:
        read(table)
    offered = json.loads(str(refusal.value).rpartition("sample_columns: ")[2])
    assert_same(read(table, sample_columns=offered), x.add_suffix(" Intensity"))


def test_a_measure_that_was_not_computed_is_not_chosen(read, rng):
    x = study(rng, "intensities")
    table = families(**{" Intensity": x, " MaxLFQ Intensity": x * 0}).assign(
        **{"Protein Probability": 1}
    )
    assert_same(read(table), x.add_suffix(" Intensity"))


def test_a_total_beside_rows_that_start_with_zeros(read, rng):
    clean = study(rng, rows=5000)
    clean[:4000] = 0
    assert_same(read(clean.assign(Total=clean.sum(axis=1))), clean)


def test_a_first_sample_whose_name_is_like_a_heading_of_ids(read, rng):
    clean = study(rng, "ratios", ["Sample_A", "Sample_B", "Sample_C"])
    assert_same(read(clean, index=False), clean)


def test_mixed_measurements_stay_whatever_they_are_called(read, rng):
    scores = {f"{subject}_score": rng.integers(40, 100, 30) for subject in ("math", "reading")}
    pupils = pd.DataFrame(scores | {"gpa": rng.uniform(2, 4, 30).round(2)}).add_prefix("p", axis=0)
    assert_same(read(pupils), pupils)


def test_what_keeps_a_total_company(read, rng):
    clean = study(rng)
    totals = clean.sum(axis=1)
    assert_same(
        read(clean.assign(Total=totals, **{"% of total": 100 * totals / totals.sum()})), clean
    )
    assert_same(read(pd.concat([clean, clean.agg(["mean", "count"]).round(2)])), clean)


def test_row_numbers_that_a_sort_has_shuffled(read, rng):
    clean = study(rng)
    table = clean.reset_index().set_axis(pd.Index(rng.permutation(60) + 1, name="X"))
    assert [*read(table).index] == [*clean.index]
