"""New samples go to their groups from any platform, and strangers to none."""

import numpy as np
import pandas as pd
import pytest

import tilewise

GROUPS = np.arange(90) % 3


@pytest.fixture
def simulate(rng):
    levels, effects = rng.normal(7, 2, (900, 1)), np.zeros((900, 4))
    for group in range(4):
        effects[40 * group : 40 * group + 40, group] = 2

    def cohort(groups):
        values = levels + effects[:, groups] + rng.normal(0, 0.7, (900, len(groups)))
        return pd.DataFrame(values).add_prefix("g", axis=0)

    return cohort


def elsewhere(x, rng):
    """Another scale and order, half of the features, and a bias for each."""
    return (2 ** (0.6 * x + rng.normal(0, 0.8, (len(x), 1)))).sample(frac=0.5, random_state=1)


@pytest.mark.parametrize("truth", [GROUPS[:30], [2] * 12, [0, 1], [1]])
@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_a_cohort_of_any_size_and_make_up_is_placed(simulate, rng, truth, is_elsewhere):
    new = elsewhere(simulate(truth), rng) if is_elsewhere else simulate(truth)
    found = tilewise.assign(simulate(GROUPS), GROUPS, new)
    assert [*found.group] == [*truth] and found.confidence.min() > 0.8


def test_either_cohort_may_be_centred_on_each_feature(simulate):
    known, new = simulate(GROUPS), simulate(GROUPS[:30])
    for x, other in (
        (known, new.sub(new.mean(axis=1), axis=0)),
        (known.sub(known.mean(axis=1), axis=0), new),
    ):
        assert [*tilewise.assign(x, GROUPS, other).group] == [*GROUPS[:30]]


def test_one_sample_may_be_centred_or_on_a_falling_scale(simulate):
    known, new = simulate(GROUPS), simulate([1])
    for other in new.sub(known.mean(axis=1), axis=0), 40 - new:
        assert [*tilewise.assign(known, GROUPS, other).group] == [1]
    assert tilewise.assign(known, GROUPS, 0 * new).group.isna().all()


@pytest.mark.parametrize("others", [0, 20])
def test_a_sample_like_no_group_gets_none(simulate, rng, others):
    new = simulate([3, 0, 0, *GROUPS[:others]])
    new[1], new[2] = rng.permutation(new[1]), np.nan
    found = tilewise.assign(simulate(GROUPS), GROUPS, new)
    assert found[:3].isna().all(axis=None) and [*found.group[3:]] == [*GROUPS[:others]]


def test_a_mixture_of_two_groups_is_not_confident(simulate):
    pure = simulate([0] * 9), simulate([1] * 9)
    found = tilewise.assign(simulate(GROUPS), GROUPS, pd.concat([sum(pure) / 2, *pure], axis=1))
    assert found.confidence[:9].fillna(0).mean() < 0.8 < found.confidence[9:].min()


def test_features_are_matched_by_symbol_or_refused(simulate):
    known, new = simulate(GROUPS).add_suffix("_at", axis=0), simulate([2])[0].rename(str.upper)
    with pytest.raises(tilewise.InputError, match="only 0 of its features, such as 'G0'"):
        tilewise.assign(known, GROUPS, new)
    known.attrs["symbols"] = {name: name[:-3] for name in known.index}
    assert [*tilewise.assign(known, GROUPS, new).group] == [2]
