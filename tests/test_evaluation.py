"""The evaluations: their shapes of input, procedures, failures and workers."""

from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
from pytest import approx, raises
from scipy import stats

import cpd_eval as ce
from cpd_eval.io.inputs import Lazy

RNG = np.random.default_rng(0)
LABELS = {name: np.repeat(RNG.random(40) < 0.2, 5) for name in "abcdef"}


def noisy(lift, seed):
    rng = np.random.default_rng(seed)
    return {name: rng.normal(lift * y).round(2) for name, y in LABELS.items()}


GOOD, POOR = noisy(2, 1), noisy(0.5, 2)


def same(a, b):
    pd.testing.assert_frame_equal(a.summary(), b.summary(), check_exact=True)
    pd.testing.assert_frame_equal(a.table, b.table, check_exact=True)


def test_dicts_long_tables_and_folders_agree(tmp_path):
    outputs = {"good": ce.Runs([GOOD, noisy(2, 3)]), "poor": ce.Runs([POOR])}
    expected = ce.evaluate_anomalies(LABELS, outputs)
    long = pd.concat(
        pd.DataFrame(
            {"Detector": detector, "run": number, "series": name, "score": scores}
        )
        for detector, runs in outputs.items()
        for number, run in enumerate(runs)
        for name, scores in run.items()
    )
    truth = pd.concat(
        pd.DataFrame({"series": name, "label": y}) for name, y in LABELS.items()
    )
    same(ce.evaluate_anomalies(truth, long), expected)

    for folder, by_series in {
        "labels": LABELS,
        "out/good": GOOD,
        "out/poor": POOR,
    }.items():
        (tmp_path / folder).mkdir(parents=True)
        for name, values in by_series.items():
            np.save(tmp_path / folder / name, values)
    from_files = ce.evaluate_anomalies(tmp_path / "labels", tmp_path / "out")
    same(from_files, ce.evaluate_anomalies(LABELS, {"good": GOOD, "poor": POOR}))
    singles = [
        ce.evaluate_anomalies(LABELS, run).summary().value for run in outputs["good"]
    ]
    assert expected.summary().value[:3].tolist() == approx(np.mean(singles, axis=0))


def by_hand(labels, scores, aggregate, per_series):
    def value(flags):
        if aggregate == "pooled":
            return ce.segment_f1(labels, flags)
        return np.mean([ce.segment_f1(labels[name], flags[name]) for name in labels])

    if per_series:
        own = {
            name: ce.best_threshold(labels[name], scores[name], ce.segment_f1).threshold
            for name in labels
        }
        return value({name: scores[name] >= own[name] for name in labels})
    peaks = {
        scores[name][steps].max() for name in labels for steps in segments(labels[name])
    }
    return max(value({name: scores[name] >= t for name in labels}) for t in peaks)


def segments(labels):
    return [
        slice(*ends)
        for ends in ce.segment_table(labels, labels)[["start", "stop"]].to_numpy()
    ]


@pytest.mark.parametrize("aggregate", ["pooled", "mean"])
@pytest.mark.parametrize("per_series", [False, True])
def test_shifts_and_jackknife_repeat_the_whole_procedure(aggregate, per_series):
    scores, procedure = (
        noisy(0.15, 4),
        partial(by_hand, aggregate=aggregate, per_series=per_series),
    )
    options = {"aggregate": aggregate, "per_series": per_series, "shifts": 6}
    row = (
        ce.evaluate_anomalies(LABELS, scores, metrics=[ce.segment_f1], **options)
        .summary()
        .iloc[0]
    )
    value = procedure(LABELS, scores)
    assert row.value == approx(value) and "optimistic" in row.tuning

    shifted = [
        procedure(LABELS, {k: np.roll(s, j * 200 // 7) for k, s in scores.items()})
        for j in range(1, 7)
    ]
    assert row.p_value == approx((1 + sum(v >= value - 1e-12 for v in shifted)) / 7)

    left_out = [
        procedure(
            {k: y for k, y in LABELS.items() if k != name},
            {k: s for k, s in scores.items() if k != name},
        )
        for name in LABELS
    ]
    half = stats.t.ppf(0.975, 5) * (5 * np.var(left_out)) ** 0.5 / (value * (1 - value))
    assert [row.low, row.high] == approx(
        stats.logistic.cdf(stats.logistic.ppf(value) + np.array([-half, half]))
    )


def test_fixed_and_validated_thresholds():
    earlier = noisy(2, 5)
    threshold = ce.best_threshold(LABELS, earlier, ce.point_f1).threshold
    flags = {name: scores >= threshold for name, scores in GOOD.items()}
    ways = [
        (GOOD, {"validation": (LABELS, earlier)}),
        (GOOD, {"threshold": threshold}),
        (flags, {}),
    ]
    rows = [
        ce.evaluate_anomalies(LABELS, o, metrics=ce.point_f1, **how).summary().iloc[0]
        for o, how in ways
    ]
    shifted = [
        ce.point_f1(LABELS, {k: np.roll(f, j * 200 // 101) for k, f in flags.items()})
        for j in range(1, 101)
    ]
    for row in rows:
        assert (row.value, row.chance) == approx(
            (ce.point_f1(LABELS, flags), np.mean(shifted))
        )
    assert [row.threshold for row in rows] == approx(
        [threshold, threshold, np.nan], nan_ok=True
    )

    table = ce.evaluate_anomalies(
        LABELS, GOOD, metrics=ce.point_f1, validation=(LABELS, earlier), per_series=True
    ).table
    assert table.threshold.tolist() == [
        ce.best_threshold(LABELS[k], earlier[k], ce.point_f1).threshold for k in LABELS
    ]
    with raises(ce.InputError, match="validation"):
        ce.evaluate_anomalies(
            LABELS, {"x": GOOD, "y": POOR}, validation=(LABELS, {"x": earlier})
        )


@pytest.mark.parametrize("nan", ["normal", "drop"])
def test_a_warm_up_stays_in_place(nan):
    labels = np.append(np.zeros(3000), np.tile(LABELS["a"], 4))
    noise = np.append(np.full(3000, np.nan), np.random.default_rng(0).normal(size=800))
    summary = ce.evaluate_anomalies(labels, noise, nan=nan).summary()
    expected = ce.evaluate_anomalies(labels[3000:], noise[3000:]).summary()
    assert summary.p_value.tolist() == expected.p_value.tolist()
    assert (
        summary.value.tolist() == approx(expected.value) and summary.low.notna().all()
    )
    assert summary.chance[0] == approx(labels[3000:].mean(), abs=0.03)


def test_one_bad_series_does_not_lose_the_rest():
    def load(name):
        return (
            {"b": GOOD["b"][1:], "c": None}.get(name, GOOD[name])
            if name != "a"
            else 1 / 0
        )

    report = ce.evaluate_anomalies(
        LABELS,
        {"flaky": Lazy(dict(zip("abcde", "abcde", strict=True)), load), "poor": POOR},
    )
    reasons = report.failures.set_index("series").reason
    assert (
        list(reasons.index) == list("abcf")
        and "ZeroDivisionError" in reasons["a"]
        and "199" in reasons["b"]
    )
    assert report.summary().value[0] == approx(
        np.mean([ce.average_precision(LABELS[k], GOOD[k]) for k in "de"])
    )
    assert "flaky (2 series)" in str(report) and "not comparable" in " ".join(
        report.notes
    )
    assert report.compare().summary().series.tolist() == [2, 2]
    with raises(ce.InputError, match="different series"):
        report.difference("flaky", "poor")


def test_paired_differences():
    report = ce.evaluate_anomalies(LABELS, {"good": GOOD, "poor": POOR})
    table = report.by_series("average_precision")
    expected = stats.ttest_rel(table.good, table.poor).confidence_interval()
    assert report.difference("good", "poor").loc[0, ["low", "high"]].tolist() == approx(
        list(expected)
    )
    assert report.difference("good", "good").low.isna().all()


def test_metrics_that_disagree():
    labels = np.tile(np.repeat([0, 1], [30, 10]), 3)
    outputs = {"brief": np.arange(120) % 40 == 30, "long": np.roll(labels, 1)}
    assert "long on point_f1; brief on point_adjusted_f1" in " ".join(
        ce.evaluate_anomalies(labels, outputs).notes
    )


def test_shapes_are_never_guessed():
    with raises(ce.InputError, match="annotators' names"):
        ce.evaluate_changepoints({"x": [3], "y": [5]}, {"x": [3], "y": [6]}, n=10)
    report = ce.evaluate_changepoints(
        {"x": [3], "y": [5]}, {"x": [3], "y": [5]}, n={"x": 10, "y": 9}
    )
    assert report.summary().value.tolist() == [1, 1]
    for labels, outputs, cause in [
        (LABELS["a"], {"d": GOOD}, "truth is one"),
        (LABELS, GOOD["a"], "Name each output's series"),
        (LABELS, GOOD | {"z": GOOD["a"]}, "'z'"),
        (list(LABELS.values()), list(GOOD.values()), "dict that names each"),
        (LABELS["a"], pd.DataFrame(GOOD), r"dict\(table\)"),
        (LABELS, {}, "empty"),
    ]:
        with raises(ce.InputError, match=cause):
            ce.evaluate_anomalies(labels, outputs)
    with raises(ce.InputError, match="no pooled form"):
        ce.evaluate_anomalies(LABELS, GOOD, metrics=[ce.vus_pr], aggregate="pooled")


def test_change_points_rotate_within_the_series():
    truth, found, n = [20, 70], np.array([24, 99]), 100
    row = (
        ce.evaluate_changepoints(truth, found, n, metrics=[ce.covering])
        .summary()
        .iloc[0]
    )
    shifted = [
        ce.covering(truth, (found - 1 + j * 99 // 101) % 99 + 1, n)
        for j in range(1, 101)
    ]
    assert row.p_value == approx(
        (1 + sum(v >= row.value - 1e-12 for v in shifted)) / 101
    )
    assert row.chance == ce.covering(truth, [], n) and np.isnan(row.low)


def test_results_do_not_depend_on_how_they_are_run():
    distributed = pytest.importorskip("distributed")

    @ce.metric(takes="scores")
    def lead(labels, scores):
        return scores[labels].mean() - scores[~labels].mean()

    outputs = {"good": Lazy(GOOD, np.array), "poor": POOR}
    run = partial(
        ce.evaluate_anomalies,
        LABELS,
        outputs,
        metrics=[lead, ce.segment_f1, ce.vus_pr],
        shifts=10,
    )
    expected = run()
    same(run(n_jobs=2), expected)
    local = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with (
        distributed.LocalCluster(**local) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
        distributed.get_task_stream(client) as stream,
    ):
        same(run(n_jobs=-1), expected)
    assert stream.data
