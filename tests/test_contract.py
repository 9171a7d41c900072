"""One test of every metric: whatever the kind of input, the same number comes out."""

import copy
import inspect
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx, raises

import cpd_eval as ce
from cpd_eval.core.contract import resolve

BUILT_IN = [
    getattr(ce, name) for name in dir(ce) if hasattr(getattr(ce, name), "contract")
]


@ce.metric(takes="changepoints", higher_is_better=False)
def own_surplus(annotations, detections, n):
    return abs(detections.sum() - annotations.sum()) / n


@ce.metric(takes="predictions", bounded=True)
def own_accuracy(labels, predictions):
    return (labels == predictions).mean()


@ce.metric(takes="scores")
def own_peak(labels, scores):
    return scores[labels].max()


def metrics(*takes):
    found = [
        m
        for m in [*BUILT_IN, own_surplus, own_accuracy, own_peak]
        if m.contract.takes in takes
    ]
    return pytest.mark.parametrize("metric", found, ids=lambda metric: metric.__name__)


def read_only(values):
    array = np.repeat(values, 2)[::2]
    array.flags.writeable = False
    return array


KINDS = {
    "tuple": tuple,
    **{
        dtype: lambda values, dtype=dtype: np.array(values, dtype)
        for dtype in [
            "int8",
            "uint8",
            ">i4",
            "uint64",
            "float16",
            "float32",
            "float64",
            "O",
        ]
    },
    "numpy scalars": lambda values: list(np.array(values)),
    "read-only view": read_only,
    "column": lambda values: np.array(values)[:, None],
    "masked": np.ma.array,
    "pandas": lambda values: pd.Series(values, index=range(5, 5 + len(values))),
    "pandas nullable": lambda values: pd.Series(values, dtype="Int64"),
    "pandas categories": lambda values: pd.Series(values, dtype="category"),
    "pandas frame": lambda values: pd.DataFrame({"x": values}),
    "polars": pl.Series,
    "polars frame": lambda values: pl.DataFrame({"x": values}),
}
LABELS = [0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0]
OUTPUTS = {
    "predictions": [0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0],
    "scores": [1, 7, 2, 0, 3, 9, 6, 2, 4, 1, 6, 0],
}


def arguments(metric, kind=list):
    if metric.contract.takes == "changepoints":
        return [kind([20, 60]), kind([70, 22, 100, 22, 41]), 100]
    return [kind(LABELS), kind(OUTPUTS[metric.contract.takes])]


@metrics("changepoints", "predictions", "scores")
def test_every_kind_of_input(metric):
    expected = metric(*arguments(metric))
    assert isinstance(expected, float) and np.isfinite(expected)
    assert not metric.contract.bounded or 0 <= expected <= 1
    for name, kind in KINDS.items():
        given = arguments(metric, kind)
        if name == "column" and metric.contract.takes == "changepoints":
            given[0] = given[0].ravel()  # a column of annotations is ambiguous
        before = copy.deepcopy(given)
        assert metric(*given) == approx(expected, abs=1e-12), name
        assert all(map(np.array_equal, given, before)), name
    assert pickle.loads(pickle.dumps(expected)) == expected


@pytest.mark.parametrize("metric", BUILT_IN, ids=lambda metric: metric.__name__)
def test_built_in_metrics_describe_themselves(metric):
    contract = resolve(metric)
    assert (
        contract.question.endswith("?") and contract.paper and ">>>" in metric.__doc__
    )
    parameters = inspect.signature(metric).parameters
    assert all(
        parameters[o].kind is inspect.Parameter.KEYWORD_ONLY for o in contract.options
    )
    for option in contract.options:
        with raises(ce.InputError, match=option):
            metric(*arguments(metric), **{option: "nonsense"})
    if "beta" in contract.options and isinstance(metric(*arguments(metric)), ce.FScore):
        f2 = metric(*arguments(metric), beta=2)
        if "splits" not in contract.options:  # PATE averages several F-scores
            p, r = f2.precision, f2.recall
            assert f2 == approx(5 * p * r / (4 * p + r))


@metrics("changepoints")
def test_change_point_conventions(metric):
    expected = metric({"a": [20, 60], "b": [30]}, [22, 70], 100)
    assert (
        metric([[60, 0, 20], np.array([30, 100])], {0, 22, 70, 100}, n=100) == expected
    )
    days = pd.date_range("2024-01-01", periods=100)
    assert (
        metric([days[[20, 60]], [30]], ["2024-01-23", "2024-03-11"], index=days)
        == expected
    )
    assert ce.score_many([[20, 60], [30]], [[22, 70]], 100, metric) == approx(
        [expected]
    )
    for bad in (
        [101],
        [-1],
        [2.5],
        [np.nan],
        [True, False],
        [0, 1, 0],
        "12",
        None,
        [[1, 2]],
    ):
        with raises(ce.InputError, match="detections"):
            metric([20], bad, 100)
    for n in (None, 0, 99.5, "100", 10**14):
        with raises(ce.InputError, match="n is"):
            metric([], [], n)


@metrics("predictions", "scores")
def test_anomaly_conventions(metric):
    labels, output = arguments(metric)
    expected = metric(labels, output)
    assert (
        metric(np.array(labels, bool), output) == metric([labels], [output]) == expected
    )
    try:
        twice = metric({"a": labels, "b": labels}, {"b": output, "a": output})
    except ce.InputError as error:
        assert not metric.contract.pools and "no pooled form" in str(error)
    else:
        assert twice == approx(expected, abs=1e-12)
    for bad_labels, bad_output in [
        (labels, output[1:]),
        ([], []),
        ([2, *labels[1:]], output),
        (labels, [np.nan, *output[1:]]),
        (labels, list(map(str, output))),
        (np.array([labels] * 2), np.array([output] * 2)),
        ({"a": labels}, {"b": output}),
        ([labels], output),
        (pd.Series(labels), pd.Series(output)[::-1]),
    ]:
        with raises(ce.InputError):
            metric(bad_labels, bad_output)


@metrics("scores")
def test_steps_without_a_score(metric):
    labels, scores = arguments(metric)
    gappy = [0, *labels[:6], 1, *labels[6:]], [np.nan, *scores[:6], np.nan, *scores[6:]]
    assert metric(*gappy, nan="drop") == approx(metric(labels, scores), abs=1e-12)
    assert np.isfinite(metric(*gappy, nan="normal"))


@metrics("changepoints", "predictions", "scores")
def test_evaluations_give_the_metrics_own_value(metric):
    given = arguments(metric)
    of_points = metric.contract.takes == "changepoints"
    evaluate = ce.evaluate_changepoints if of_points else ce.evaluate_anomalies
    report = evaluate(*given, metrics=[metric], shifts=10)
    assert report.summary().value.tolist() == approx([metric(*given)], abs=1e-12)
    assert metric.__name__ in str(report)


def test_every_public_function_has_help():
    for module in (ce, ce.plots, ce.datasets, ce.ncad):
        for name in module.__all__:
            assert len(inspect.getdoc(getattr(module, name)) or "") > 20, name
