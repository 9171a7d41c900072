"""Comparisons, and seeded simulations of the verdicts and intervals."""

import numpy as np
import pandas as pd
from pytest import approx, raises
from scipy import stats

import cpd_eval as ce
from cpd_eval.stats.signed_rank import holm


def p_of(a, b):
    return ce.compare({"a": a, "b": b}).pairs.p_value[0]


def test_signed_rank_pitfalls():
    assert p_of([0.5, 0.6, 0.7, 0.8, 0.9], [0.1] * 5) == 0.0625
    assert p_of(np.arange(20), np.arange(20)) == 1
    assert (
        p_of([0.2, 0.8, 0.9, 0.8, 0.9, 0.7], [0.3, 0.7, 0.7, 0.5, 0.5, 0.2]) == 3 / 32
    )
    assert holm([0.02, 0.021, 0.04]) == approx([0.06] * 3)
    a, b = np.random.default_rng(0).normal([[0.3], [0]], size=(2, 45))
    assert p_of(a, b) == approx(stats.wilcoxon(a, b, method="exact").pvalue)


def test_ranks_ties_and_failures():
    table = pd.DataFrame(
        {"A": [0.9, 0.8, 0.7], "B": [0.9, 0.5, 0.6], "C": [0.1, 0.2, 0.6]}
    )
    for result in (ce.compare(table), ce.compare(-table, higher_is_better=False)):
        assert result.ranks.to_dict() == approx({"A": 7 / 6, "B": 2, "C": 17 / 6})
        assert (result.statistic, result.p_value) == approx(
            tuple(stats.friedmanchisquare(*table.T.to_numpy()))
        )
        assert result.pairs.loc[0, ["wins", "ties", "losses"]].tolist() == [2, 1, 0]
    crashed = ce.compare(
        pd.DataFrame({"A": [0.6, 0.2], "B": [0.5, None]}, ["easy", "hard"])
    )
    assert crashed.summary()["mean"].tolist() == [
        0.6,
        0.5,
    ] and "B has no score on series hard" in str(crashed)
    distances = ce.compare(
        {"a": [np.inf, 1], "b": [np.inf, np.inf]}, higher_is_better=False
    )
    assert distances.pairs.loc[0, ["a", "wins", "ties"]].tolist() == ["a", 1, 1]
    with raises(ce.InputError, match="several rows"):
        ce.compare(table.set_axis(["x", "x", "y"]))


def test_runs_are_not_series():
    truth, n = dict.fromkeys("xyz", (50,)), dict.fromkeys("xyz", 100)
    outputs = {
        "a": ce.Runs([{"x": [50], "y": [52], "z": [54]}] * 10),
        "b": ce.Runs([dict.fromkeys("xyz", ())] * 10),
    }
    assert (
        ce.evaluate_changepoints(truth, outputs, n).compare("covering").pairs.p_value[0]
        == 0.25
    )


def test_a_series_without_anomalies_is_reported_apart():
    labels = {"busy": [0, 1, 1, 0], "quiet": [0, 0, 0, 0]}
    report = ce.evaluate_anomalies(
        labels, labels, metrics=[ce.point_f1], aggregate="mean"
    )
    assert report.summary().value[0] == 1 and "but not in means: quiet" in " ".join(
        report.notes
    )


def test_p_values_count_the_result_itself():
    spike = np.arange(505) == 7
    assert (
        ce.evaluate_anomalies(spike, spike).summary().p_value.tolist() == [1 / 101] * 3
    )
    always = ce.evaluate_anomalies(spike, np.ones(505)).summary()
    assert always.p_value.tolist() == [1] * 3 and set(always.verdict) == {
        "not shown to beat chance"
    }
    assert "too little data" in str(ce.evaluate_anomalies([0, 1, 1, 0], [0, 1, 1, 0]))


def smoothed(rng, n, width=50):
    return np.convolve(rng.normal(size=n + width - 1), np.ones(width), "valid")


def fair(rng, labels):
    """Noise, raised in each segment by a random 1.5 standard deviations on average."""
    segment = np.cumsum(np.diff(labels.astype(int), prepend=0) == 1)
    return (
        rng.normal(size=len(labels))
        + labels * rng.exponential(1.5, segment[-1] + 1)[segment]
    )


def passes(labels, scores, **options):
    return (
        ce.evaluate_anomalies(labels, scores, **options).summary().p_value <= 0.05
    ).to_numpy()


def test_smoothed_noise_seldom_passes_on_one_series(nab):
    rng, busy = (
        np.random.default_rng(0),
        [labels for labels in nab[0].values() if labels.any()],
    )
    results = [passes(labels, smoothed(rng, len(labels))) for labels in busy * 4]
    assert (np.mean(results, axis=0) <= 0.1).all()


def test_noise_that_series_share_seldom_passes(data):
    rng = np.random.default_rng(0)
    labels = {
        name: y[::4]
        for name, y in list(ce.datasets.load_smap(data / "telemanom").labels.items())[
            :20
        ]
    }
    results = []
    for _ in range(100):
        noise = smoothed(rng, 2200)
        results.append(
            passes(labels, {name: noise[: len(y)] for name, y in labels.items()})
        )
    assert (np.mean(results, axis=0) <= 0.1).all()


def test_a_fair_detector_passes_and_its_reverse_is_noticed(smd_labels):
    rng = np.random.default_rng(0)
    outputs = {
        f"fair {i}": {name: fair(rng, y) for name, y in smd_labels.items()}
        for i in range(5)
    }
    outputs["reversed"] = {name: -scores for name, scores in outputs["fair 0"].items()}
    report = ce.evaluate_anomalies(smd_labels, outputs)
    assert (report.summary().verdict[:15] == "beats chance").all()
    assert report.notes[0].startswith("The scores of reversed are lower")
    assert "ramp" not in " ".join(report.notes)


def test_a_ramp_passes_on_smap(data):
    labels, rng = (
        ce.datasets.load_smap(data / "telemanom").labels,
        np.random.default_rng(0),
    )
    report = ce.evaluate_anomalies(
        labels, {name: rng.random(len(y)) for name, y in labels.items()}
    )
    assert "rising ramp" in " ".join(report.notes)
    assert report.summary().chance[1] == approx(0.9635, abs=0.015)


def test_intervals_cover_on_28_series(smd_labels):
    """The truth is the value on a large population, from which each trial draws 28."""
    rng, machines = (
        np.random.default_rng(0),
        [labels[::8] for labels in smd_labels.values()],
    )
    labels = dict(enumerate(machines * 60))
    scores = {name: fair(rng, y) for name, y in labels.items()}
    truth = ce.evaluate_anomalies(labels, scores, shifts=0).summary().value
    covered = []
    for _ in range(200):
        drawn = rng.choice(len(labels), 28, replace=False)
        sample = ({name: side[name] for name in drawn} for side in (labels, scores))
        summary = ce.evaluate_anomalies(*sample, shifts=0).summary()
        covered.append((summary.low <= truth) & (truth <= summary.high))
    assert (np.mean(covered, axis=0) >= 0.88).all()


def test_point_adjustment_ranks_random_among_nabs_detectors(nab):
    (labels, scores), detectors = (
        nab,
        ["ARTime", "randomCutForest", "windowedGaussian", "random"],
    )
    report = ce.evaluate_anomalies(
        labels, scores, metrics=[ce.point_adjusted_f1, ce.nab_score], shifts=30
    )
    summary = report.summary().set_index(["metric", "detector"])
    adjusted = summary.loc["point_adjusted_f1"].loc[detectors]
    assert adjusted.value.tolist() == approx([0.9732, 0.9288, 0.8956, 0.9238], abs=5e-5)
    assert adjusted.chance.tolist() == approx([0.923] * 4, abs=0.015)
    assert adjusted.verdict.tolist() == ["beats chance"] * 3 + [
        "not shown to beat chance"
    ]
    assert summary.value["nab_score"].idxmin() == "random"
