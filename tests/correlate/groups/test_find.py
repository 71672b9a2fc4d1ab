"""Groups that are planted are found, and none is found where none is planted."""

import numpy as np
import pandas as pd
import pytest

import tilewise
from tilewise.correlate.cluster.partitions import adjusted_rand
from tilewise.correlate.groups import candidates


def planted(rng, sizes, effects=2.5, features=600):
    """Logs, in which each group has 30 markers."""
    truth = np.repeat(np.arange(len(sizes)), sizes)
    values = rng.normal(size=(features, len(truth)))
    for group, effect in enumerate(np.broadcast_to(effects, len(sizes))):
        values[30 * group : 30 * group + 30, truth == group] += effect
    return values / 2 + rng.normal(7, 2, (features, 1)), truth


def match(study, truth, column="group"):
    return adjusted_rand(study.groups[column].to_numpy(), truth)


def verdicts(study):
    return list(study.evidence.query(f"k == {study.k}").verdict)


@pytest.mark.parametrize("sizes", [(30, 20), (8, 8, 8), (50, 45, 5), (15,) * 7])
def test_planted_groups_are_clear_and_the_largest_is_first(rng, sizes):
    values, truth = planted(rng, sizes)
    study = tilewise.find_groups(values)
    assert match(study, truth) == 1 and verdicts(study) == ["clear"] * len(sizes)
    assert tuple(np.bincount(study.groups.group)[1:]) == sizes
    assert study.groups.confidence.median() > 0.9


def test_counts_are_grouped_by_what_they_express_and_not_by_depth(rng):
    values, truth = planted(rng, (20, 20, 20), 4)
    counts = rng.poisson(2**values * rng.choice([0.1, 3], 60))
    assert match(tilewise.find_groups(counts), truth) == 1


def test_missing_values_outliers_and_wild_cells_change_nothing(rng):
    values, truth = planted(rng, (25, 20, 15), 3)
    values[:, [0, 30]] += rng.normal(0, 3, (600, 2))
    values[rng.integers(600, size=6), rng.integers(60, size=6)] = 99.9, -9999, -1e30, 99, 99, 99
    values[rng.random(values.shape) < 0.2] = np.nan
    study, sound = tilewise.find_groups(values), np.delete(np.arange(60), [0, 30])
    assert adjusted_rand(study.groups.group.to_numpy()[sound], truth[sound]) == 1
    assert verdicts(study)[:3] == ["clear"] * 3


def test_a_cut_through_a_cloud_does_not_veto_the_clear_groups(rng):
    values, _ = planted(rng, (60, 20, 15), (0, 3, 3))
    values[-100:, :60] += np.outer(rng.normal(size=100), rng.normal(0, 0.5, 60))
    study = tilewise.find_groups(values, 4)
    assert study.k == 4 and verdicts(study) == ["none", "none", "clear", "clear"]


def test_a_sample_between_two_groups_is_the_least_sure(rng):
    values, _ = planted(rng, (20, 20))
    values[:, 0] += (values[:, 20:].mean(axis=1) - values[:, 1:20].mean(axis=1)) / 2
    confidence = tilewise.find_groups(values).groups.confidence
    assert confidence.argmin() == 0 and confidence[0] < 0.7 and confidence[1:].min() > 0.9


def cloud(rng, samples):
    axes = rng.normal(size=(600, 10)) / np.arange(1, 11)
    return axes @ rng.normal(size=(10, samples)) / 2 + planted(rng, [samples], 0)[0]


def gradient(rng, samples):
    return (
        np.outer(rng.normal(size=600), rng.uniform(-2, 2, samples)) + planted(rng, [samples], 0)[0]
    )


WITHOUT_GROUPS = {
    "cloud": cloud,
    "gradient": gradient,
    "counts": lambda rng, n: rng.poisson(2 ** cloud(rng, n) * 10 ** rng.uniform(-1, 0, n)),
    "intensities": lambda rng, n: 2 ** cloud(rng, n) * 10 ** rng.uniform(0, 1, n),
}


@pytest.mark.parametrize("kind", WITHOUT_GROUPS)
def test_data_without_groups_get_one(rng, kind):
    studies = [tilewise.find_groups(WITHOUT_GROUPS[kind](rng, n)) for n in [24, 40, 60, 100] * 5]
    alone = [study.groups for study in studies if study.k == 1]
    assert len(alone) >= 18
    assert (alone[0].group == 1).all() and alone[0].k5.nunique() == 5


@pytest.mark.parametrize("landmarks", [1000, 40])
def test_order_blocks_and_threads_change_nothing(pipeline, rng, monkeypatch, landmarks):
    """The groups are faint, so that the finer cuts would show any difference."""
    monkeypatch.setattr(candidates, "MAX_LANDMARKS", landmarks)
    values = pd.DataFrame(planted(rng, (25, 20, 15), 1)[0]).round(6)
    expected = tilewise.find_groups(values, threads=1).groups
    shuffled = tilewise.find_groups(values.sample(frac=1, axis=1, random_state=1), threads=2)
    pd.testing.assert_frame_equal(shuffled.groups.sort_index(), expected, check_index_type=False)
    for blocks in 1, 7:
        np.testing.assert_array_equal(pipeline(values.to_numpy(), blocks=blocks).groups(), expected)
    assert not tilewise.find_groups(values, seed=2).groups.equals(expected)


def test_samples_beyond_the_landmarks_are_placed(rng, monkeypatch):
    monkeypatch.setattr(candidates, "MAX_LANDMARKS", 60)
    values, truth = planted(rng, (200, 120, 80), 3)
    study = tilewise.find_groups(values)
    assert match(study, truth) == 1 and study.groups.confidence.min() > 0.8
    assert list(study.evidence.query("k == 3")["size"]) == [200, 120, 80]


def test_features_are_grouped_by_pattern_whatever_their_level(pipeline, rng):
    truth = np.arange(90) % 3
    patterns = rng.normal(size=(3, 12))[truth] + rng.normal(0, 0.2, (90, 12))
    values = patterns * rng.uniform(0.2, 3, (90, 1)) + rng.normal(0, 9, (90, 1))
    assert adjusted_rand(pipeline(values, between="features").groups().group.to_numpy(), truth) == 1


def test_the_numbers_of_groups_that_are_asked_for(rng):
    values, truth = planted(rng, (20, 20, 20))
    assert list(tilewise.find_groups(values, [4, 3]).groups) == ["group", "confidence", "k3", "k4"]
    assert tilewise.find_groups(values, 5).groups.eval("group == k5").all()
    assert tilewise.find_groups(values, 1).k == 1
    assert match(tilewise.find_groups(values, 55), truth) == 1  # Only trees are cut so finely.
    with pytest.raises(tilewise.InputError, match="x: 60 members cannot be cut into 61 clusters"):
        tilewise.find_groups(values, 61)


@pytest.mark.filterwarnings("error")
def test_any_small_matrix_gets_a_whole_answer(rng):
    for _ in range(150):
        shape = rng.choice([1, 2, 5, 21, 120]), rng.choice([1, 2, 3, 6, 7, 15])
        values = rng.normal(size=shape).round(rng.choice([0, 3])) * 10.0 ** rng.choice([-90, 0, 90])
        values = values[:, rng.integers(rng.integers(shape[1]) + 1, size=shape[1])]
        values[rng.random(shape) < rng.choice([0, 0.3, 1])] = np.nan
        groups = tilewise.find_groups(values, transform="none").groups
        assert groups.confidence.between(0, 1).all()
        assert all(
            set(groups[f"k{k}"]) == {*range(1, k + 1)} for k in range(2, min(shape[1], 8) + 1)
        )


def test_two_depths_are_not_two_groups(rng):
    for _ in range(3):
        means = rng.lognormal(3, 2, (3000, 1)) * np.repeat([1, 10], 30)
        assert tilewise.find_groups(rng.poisson(means * rng.gamma(8, 1 / 8, means.shape))).k == 1
        noisy = means * rng.lognormal(2, 0.3, means.shape) + rng.normal(0, 50, means.shape)
        assert tilewise.find_groups(noisy).k == 1


@pytest.mark.parametrize("clusters", [None, 2])
def test_a_rare_group_leaves_the_other_samples_whole(rng, clusters):
    values = rng.normal(7, 2, (2000, 1)) + rng.normal(0, 0.5, (2000, 200))
    values[:200, -4:] += 2
    study = tilewise.find_groups(values, clusters)
    assert list(study.groups.group) == list(study.groups.k2) == [1] * 196 + [2] * 4


def test_replicates_count_once_unless_they_are_the_design(rng):
    def replicated(values, times):
        values = np.repeat(values, times, axis=1)
        return tilewise.find_groups(values + rng.normal(0, 0.15, values.shape))

    assert replicated(planted(rng, [30], 0)[0], 2).k == 1
    assert replicated(planted(rng, [30], 0)[0], [3] + [1] * 29).k == 1
    values, truth = planted(rng, (18, 12))
    assert match(replicated(values, 2), truth.repeat(2)) == 1
    assert match(replicated(planted(rng, [5], 0)[0], 3), np.arange(15) // 3) == 1


def test_among_logged_intensities_a_zero_is_missing(rng):
    values, truth = planted(rng, (20, 20, 20), 3)
    values += 18 + 3 * rng.random(60)
    is_seen = rng.random(values.shape) > 1 / (1 + np.exp(values - 24))
    with_zeros, with_gaps = (
        tilewise.find_groups(np.where(is_seen, values, x)) for x in (0, np.nan)
    )
    assert match(with_zeros, truth) == 1 and with_zeros.groups.equals(with_gaps.groups)


def test_a_sample_without_values_has_no_confidence(rng):
    values, _ = planted(rng, (20, 20))
    values[:, 3] = np.nan
    assert tilewise.find_groups(values).groups.confidence[3] == 0


@pytest.mark.parametrize(("conditions", "replicates"), [(4, 5), (6, 3), (8, 3)])
def test_conditions_are_found_however_tight_each_one_is(rng, conditions, replicates):
    truth = np.arange(conditions).repeat(replicates)
    noise = rng.normal(size=(1000, len(truth))) * np.linspace(0.25, 1.2, conditions)[truth]
    values = rng.normal(size=(1000, conditions))[:, truth] + noise
    assert match(tilewise.find_groups(values), truth) == 1
