"""Survival as clinical sheets have it."""

import numpy as np
import pandas as pd
import pytest

from tilewise.correlate.read.annotations import read_annotations
from tilewise.correlate.read.gene_sets import read_gene_sets
from tilewise.correlate.read.outcomes import read_outcomes
from tilewise.correlate.read.settings import SurvivalSettings
from tilewise.runtime.errors import InputError

IDS = [f"s{i}" for i in range(30)]
TIMES, EVENTS = np.arange(30) * 3.5 + 1, np.arange(30) % 3 == 0


@pytest.fixture
def read(tmp_path):
    def read(columns, ids=IDS, samples=None, **given):
        pd.DataFrame(columns, pd.Index(ids, name="id")).to_csv(tmp_path / "sheet.csv")
        settings, samples = SurvivalSettings(**given), samples or ids
        known = read_annotations(
            tmp_path / "sheet.csv", samples, ["a"] * len(samples), survival=settings
        )
        return known, read_outcomes(known, settings, np.linspace(1, 0, len(samples)))

    return read


def coded(event, censored):
    return np.where(EVENTS, event, censored)


@pytest.mark.parametrize(
    ("time", "event", "codes", "unit"),
    [
        ("OS.time", "OS", (1, 0), ""),
        ("OS_MONTHS", "OS_STATUS", ("1:DECEASED", "0:LIVING"), "months"),
        ("DSS_MONTHS", "DSS_STATUS", ("1:DEAD WITH TUMOR", "0:ALIVE OR DEAD TUMOR FREE"), "months"),
        ("DFS_MONTHS", "DFS_STATUS", ("Recurred/Progressed", "DiseaseFree"), "months"),
        ("Overall Survival (Months)", "Overall Survival Status", ("DECEASED", "LIVING"), "months"),
        ("_OS", "_OS_IND", (1.0, 0.0), ""),
        ("survival_time", "status", ("dead", "Alive"), ""),
        ("time", "event", ("TRUE", "FALSE"), ""),
        ("follow-up (years)", "Death", ("yes", "no"), "years"),
        ("t.dmfs", "e.dmfs", (1, 0), ""),
        ("LRFS days", "LRFS event", (1, 0), "days"),
        ("os.delay (months):ch1", "os.event:ch1", (1, 0), "months"),
        ("OSTIME", "OSEVENT", (1, 0), ""),
        ("rfstime", "status", (1, 0), ""),
        ("dtime", "death", (1, 0), ""),
        ("overall survival follow-up time", "vital_status.demographic", ("Dead", "Alive"), ""),
        ("drfs_even_time_years", "drfs_event", (1, 0), "years"),
        ("futime", "fustat", (1, 0), ""),
    ],
)
def test_a_usual_pair_is_found_and_never_tested_plainly(read, time, event, codes, unit):
    known, found = read({"age": TIMES[::-1], event: coded(*codes), time: TIMES})
    assert [*found.times] == [*TIMES] and [*found.events] == [*EVENTS] and found.unit == unit
    assert [annotation.name for annotation in known.usable] == ["age"]


def test_overall_survival_leads_and_the_dead_and_the_living_may_have_a_column_each(read):
    columns = {"RFS.time": TIMES / 2, "RFS": coded(0, 1), "vital_status": coded("Dead", "Alive")}
    columns |= {"days_to_last_follow_up": coded(1, TIMES), "days_to_death": coded(TIMES, "'--")}
    known, found = read(columns)
    assert [*found.times] == [*TIMES] and [*found.events] == [*EVENTS] and not known.usable
    prefixed = {f"diagnoses.{name}": cells for name, cells in columns.items()}
    prefixed |= {"year_of_death": TIMES + 1990, "days_to_last_known_alive": TIMES / 3}
    assert [*read(prefixed)[1].times] == [*TIMES] and read(columns, is_off=True)[1] is None
    assert [*read(columns, time=["rfs.time"])[1].events] == [*~EVENTS]
    with pytest.raises(InputError, match="no patient without an event has a time"):
        read(columns, time=["days_to_death"], event="vital_status")


def test_a_landmark_or_a_rounded_time_does_not_displace_the_real_one(read):
    columns = {"OS_5yr": coded(0, 1), "os5": coded(0, 1), "OS_years": TIMES // 9 + 3}
    found = read(columns | {"OS_days": TIMES, "OS": coded(1, 0)})[1]
    assert (found.time_names, found.event_name) == (["OS_days"], "OS")
    assert read({"time_to_surgery": TIMES, "death": coded(1, 0)})[1] is None


def test_a_time_course_is_no_survival_and_a_time_alone_is_set_aside(read):
    columns = {"time": np.arange(30) % 5 * 6, "status": coded(1, 0)}
    known, found = read(columns)
    assert found is None and [annotation.name for annotation in known.usable] == ["time", "status"]
    known, found = read({"RFS_MONTHS": TIMES})
    assert (found, known.usable, known.lone_times) == (None, [], ["RFS_MONTHS"])


@pytest.mark.parametrize(
    ("event", "codes"),
    [
        ("OS", (2, 1)),
        ("os_censored", (0, 1)),
        ("OS_STATUS", ("A", "B")),
        ("alive", ("no", "yes")),
        ("overall_survival", (0, 1)),
        ("OS_CNSR", (0, 1)),
    ],
)
def test_a_coding_that_is_not_evident_stops_until_it_is_given(read, event, codes):
    columns = {"OS.time": TIMES, event: coded(*codes)}
    with pytest.raises(InputError, match=rf"sheet.csv, .*column '{event}': .*event_values"):
        read(columns)
    assert [*read(columns, event_values=[codes[0]])[1].events] == [*EVENTS]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"time": ["OS.tme"]}, "did you mean 'OS.time'"),
        ({"adjust": ["age"]}, "did you mean 'age_at_diagnosis'"),
        ({"time": ["note"], "event": "OS"}, "'>60' is not plainly a length of time"),
        ({"event_values": ["dead"]}, "no sample has 'dead'"),
        ({"time": ["age_at_diagnosis"]}, "give both `time` and `event`"),
    ],
)
def test_a_wrong_setting_is_named(read, settings, message):
    columns = {"OS.time": TIMES, "OS": coded(1, 0), "age_at_diagnosis": TIMES, "note": ">60"}
    with pytest.raises(InputError, match=message):
        read(columns, **settings)


def test_a_patient_counts_once_and_by_the_primary_tumour(read):
    outcome = {"OS.time": TIMES // 7 * 7, "OS": np.arange(30) // 2 % 2}
    barcodes = [f"TCGA-AB-{i // 2:04}-{'11' if i % 2 == 0 else '01'}A" for i in range(30)]
    kinds = {"Patient ID": np.arange(30) // 2, "tissue": ["Normal", "tumour"] * 15}
    pairs = [f"P{i}_{kind}" for i in range(30) for kind in "NT"]
    assert [*read(outcome, barcodes)[1].samples] == [*range(1, 30, 2)]
    assert [*read(outcome | kinds)[1].samples] == [*range(1, 30, 2)]
    assert [*read(outcome, [f"P{i}" for i in range(30)], pairs)[1].samples] == [*range(1, 60, 2)]
    assert len(read(outcome | {"who": np.arange(30) // 3}, patient="who")[1].samples) == 10
    assert (
        len(read({name: np.repeat(outcome[name], 2) for name in outcome}, pairs)[1].samples) == 30
    )
    assert len(read(outcome | {"cases.submitter_id": np.arange(30) // 2})[1].samples) == 15
    assert len(read(outcome | {"case": coded("case", "control")})[1].samples) == 30


@pytest.mark.parametrize(
    "text",
    [
        "a\thttp://x\tG1\tG2\n\nb\t\tG3\t\t\r\n",
        '\ufeffa;"x; y";G1;G2\nb;;G3;\n',
        "# sets\na\t\tG1,1.0\tG2,0.5\nb\t\tG3,1.0",
    ],
)
def test_gene_sets_as_they_are_saved(tmp_path, text):
    (tmp_path / "sets.gmt").write_text(text, newline="")
    assert read_gene_sets(tmp_path / "sets.gmt") == {"a": ["G1", "G2"], "b": ["G3"]}
