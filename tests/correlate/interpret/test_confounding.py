"""Which annotations are shown, at which k, and which get a warning."""

import numpy as np
import pytest
from scipy import stats

from tilewise.correlate.interpret.annotation import Annotation
from tilewise.correlate.interpret.associations import associate_all, most_telling
from tilewise.correlate.interpret.confounding import LIBRARY_SIZE, confounders, names_a_batch

THIRDS = np.arange(60) % 3
CUTS = {2: THIRDS // 2, 3: THIRDS}


@pytest.mark.parametrize(
    "heading",
    [
        "batch",
        "SeqBatch",
        "BATCH_ID",
        "plate",
        "PlateID",
        "Study",
        "plate2",
        "run date",
        "tissue_source_site",
    ],
)
def test_a_heading_that_names_a_batch(heading):
    assert names_a_batch(heading)


@pytest.mark.parametrize(
    "heading",
    [
        "platelets",
        "template",
        "trunk",
        "primary_site",
        "Tumor Site",
        "site of biopsy",
        "site_primary",
        "lab_value_ldh",
        "run_in_period",
    ],
)
def test_a_heading_that_does_not(heading):
    assert not names_a_batch(heading)


def test_an_association_that_only_another_k_shows_leads(rng):
    hidden = np.where(THIRDS == 2, np.arange(60) % 2, THIRDS).astype(float)
    noise = [Annotation(f"n{i}", rng.normal(size=60), []) for i in range(9)]
    tested = associate_all([*noise, Annotation("subtype", hidden, ["a", "b"])], CUTS, 1)
    expected = stats.false_discovery_control([test.p_value for test in tested])
    assert len(tested) == 20 and [test.q_value for test in tested] == pytest.approx(expected)
    first, *others = most_telling(tested, 2)
    assert (first.annotation.name, first.k, first.is_significant) == ("subtype", 3, True)
    assert {test.k for test in others} == {2}


def test_only_technical_annotations_that_the_groups_follow_get_a_warning(rng):
    def warned(name, values, levels=(), is_technical=True):
        annotation = Annotation(name, values.astype(float), [*levels], is_technical)
        return [found.relation for found in confounders(associate_all([annotation], CUTS, 1), 3)]

    assert warned("plate", THIRDS, "abc") == ["merely follow"]
    assert warned("plate", THIRDS // 2, "ab") == ["follow, and divide further,"]
    assert warned("plate", np.arange(60) % 2, "ab") == warned("stage", THIRDS, "abc", False) == []
    assert warned(LIBRARY_SIZE, 1 + THIRDS + rng.random(60)) == ["merely follow"]
    assert warned(LIBRARY_SIZE, 100 + THIRDS + rng.random(60)) == []
