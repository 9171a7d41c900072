"""Small inputs on which other libraries go wrong: change points and anomalies."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx, raises, warns

import cpd_eval as ce

NAN = np.nan


def bits(text):
    return [int(bit) for bit in text]


@pytest.mark.parametrize(
    ("truth", "found", "margin", "expected"),
    [
        ([50], [50, 100], 5, 1),
        ([50], [45], 5, 1),
        ([50], [50], 0, 1),
        ([50], [52, 48, 48], 5, 0.8),
        ([48, 52], [50], 5, 0.8),
        ([10, 14], [6, 12], 5, 1),
        ([], [30], 5, 2 / 3),
        ([], [], 5, 1),
        ([[20], [20, 60], []], [20], 5, 16 / 17),
    ],
)
def test_margin_f1(truth, found, margin, expected):
    assert ce.margin_f1(truth, found, 100, margin=margin) == approx(expected)


@pytest.mark.parametrize("found", [[150], [-1], [49.5], [50, NAN]])
def test_impossible_change_points(found):
    with raises(ce.InputError, match=f"holds {found[-1]}.*from 0 to n = 100"):
        ce.margin_f1([50], found, 100)


def test_flags_and_states_are_not_positions():
    with raises(ce.InputError, match="changepoints_from_flags"):
        ce.margin_f1([50], 1 * (np.arange(100) == 50), 100)
    with raises(ce.InputError, match="changepoints_from_states"):
        ce.margin_f1([50], pd.DataFrame({"ilocs": np.arange(100) // 40}), 100)


def test_other_change_point_metrics():
    assert ce.covering([20], [], 100) == approx(0.68)
    assert (ce.hausdorff([50], [], 100), ce.hausdorff([], [], 100)) == (np.inf, 0)
    assert ce.rand_index(
        np.int32([100000]), np.int32([50000]), np.int32(200000)
    ) == approx(124999 / 199999)
    assert ce.rand_index([60, 20], [30], 100) == approx(65 / 99)


@pytest.mark.parametrize(
    ("metric", "labels", "flags", "expected"),
    [
        (ce.point_f1, "0111100010", "0010001000", 2 / 7),
        (ce.point_adjusted_f1, "0111100010", "0010001000", 4 / 5),
        (ce.segment_f1, "0111100010", "0010001000", 1 / 2),
        (ce.point_adjusted_f1, "11100", "00100", 1),
        (ce.composite_f1, "00011", "00001", 1),
        (ce.range_f1, "0110", "1111", 2 / 3),
        (ce.segment_f1, "011000", "010111", 2 / 5),
    ],
)
def test_predictions(metric, labels, flags, expected):
    assert metric(bits(labels), bits(flags)) == approx(expected)


def test_every_f1_of_nothing_is_zero():
    for name in [
        name for name in dir(ce) if name.endswith("_f1") and name != "margin_f1"
    ]:
        for pair in (("0110", "0000"), ("0000", "0110"), ("0000", "0000")):
            f1 = getattr(ce, name)(*map(bits, pair))
            assert f1 == f1.precision == f1.recall == 0, name


@pytest.mark.parametrize("kind", [bool, np.uint8, float])
def test_type_does_not_matter(kind):
    labels = np.array(bits("0110"), kind)
    assert ce.range_f1(labels, labels) == 1
    assert (
        ce.tsb_ad_metrics(np.uint8([0, 2, 3, 1]), labels, 2, labels)["R-based-F1"] == 1
    )
    assert ce.tsb_ad_metrics(np.uint8([0, 2, 3, 1]), labels, 2)["VUS-PR"] == approx(1)


def test_refusals():
    with raises(ce.InputError, match="== -1"):
        ce.point_f1(bits("0110"), [1, -1, -1, 1])
    with raises(ce.InputError, match="give a threshold"):
        ce.point_f1(bits("0110"), [0.1, 0.9, 0.8, 0.2])
    with raises(ce.InputError, match=r"6 steps .* has 4.*align each window"):
        ce.range_f1(bits("001100"), bits("0110"))
    labels = pd.Series(bits("0011"))
    with raises(ce.InputError, match="indexes"):
        ce.point_f1(labels, labels[::-1])


def test_scores():
    assert ce.average_precision(bits("0001"), [0.5] * 4) == 0.25
    assert ce.roc_auc(bits("0001"), [0.5] * 4) == 0.5
    assert ce.roc_auc(bits("0011"), [2, 3, 4, np.inf]) == 1
    assert ce.roc_auc(bits("0011"), [4, 3, 2, 1]) == 0
    with warns(RuntimeWarning):
        assert np.isnan(ce.average_precision(bits("0000"), [1, 2, 3, 4]))


def test_reports_suggest_checking_the_sign():
    assert "sign" in str(ce.evaluate_anomalies(bits("0011"), [4, 3, 2, 1]))
    assert "sign" not in str(ce.evaluate_anomalies(bits("0011"), [1, 2, 3, 4]))


def test_best_thresholds():
    best = ce.best_threshold(
        bits("001010"), [1, 2, 3, 2, 1000, 0], ce.point_adjusted_f1
    )
    assert (best.score, best.threshold) == (1, 3)
    best = ce.best_threshold(bits("1001"), [4, 3, 2, 1], ce.point_f1)
    assert (best.score, best.threshold) == approx((2 / 3, 4))


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_printed_threshold_reproduces_its_result(kind):
    scores = np.array([0.9999991, 0.9999992], kind)
    text = str(ce.evaluate_anomalies([0, 1], scores, metrics=[ce.point_f1]))
    printed = float(text.split("Thresholds: detector=")[1].split()[0])
    assert ce.point_f1([0, 1], scores >= printed) == 1


def test_nan_scores():
    given = bits("101"), [0.9, NAN, 0.1]
    with raises(ce.InputError, match=r"step 1.*'normal'.*'drop'"):
        ce.curve(*given, ce.segment_f1, thresholds=[0.9])
    for nan in ("normal", "drop"):
        assert ce.curve(
            *given, ce.segment_f1, thresholds=[0.9], nan=nan
        ).values == approx([2 / 3])
        report = ce.evaluate_anomalies(
            *given, metrics=[ce.segment_f1], threshold=0.9, nan=nan
        )
        assert report.summary().value[0] == approx(2 / 3)


def test_pooling():
    assert ce.segment_f1(
        [bits("0011"), bits("1100")], [bits("0010"), bits("0000")]
    ) == approx(2 / 3)
    labels, flags = (
        {"a": bits("1110"), "b": bits("0001")},
        {"a": bits("1110"), "b": bits("1000")},
    )
    for aggregate, expected in (("pooled", 3 / 4), ("mean", 1 / 2)):
        report = ce.evaluate_anomalies(
            labels, flags, metrics=[ce.point_f1], aggregate=aggregate
        )
        assert report.summary().value[
            0
        ] == expected and f"{aggregate} over series" in str(report)


def test_one_vus_window_for_all_detectors():
    outputs = {"a": [1, 5, 4, 2], "b": [3, 1, 4, 2]}
    report = ce.evaluate_anomalies(bits("0110"), outputs, metrics=[ce.vus_pr])
    assert set(report.summary().options) == {"window=100, thresholds=None"}
    assert "window=100" in str(report)
