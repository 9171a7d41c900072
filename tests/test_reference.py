"""Values that other libraries computed."""

import numpy as np
import pandas as pd
from pytest import approx

import cpd_eval as ce

PER_ANNOTATOR = [
    "hausdorff",
    "mean_distance",
    "annotation_error",
    "rand_index",
    "adjusted_rand_index",
]


def close(expected):
    return approx(np.array(expected, float), abs=1e-9, rel=1e-12, nan_ok=True)


def change_point_value(key, case):
    given = case["annotations"], case["predictions"], case["n"]
    options = {
        "margin": case["margin"],
        "matching": "tcpdbench" if "tcpdbench" in key else "maximum",
    }
    if key in PER_ANNOTATOR:
        return [getattr(ce, key)(marks, *given[1:]) for marks in given[0]]
    if key.endswith("precision_recall_f1"):
        f1 = ce.margin_f1(*given, **options)
        return [f1.precision, f1.recall, f1]
    return {
        "tcpdbench_f2": lambda: ce.margin_f1(*given, beta=2, **options),
        "covering": lambda: ce.covering(*given),
        "agreement_tcpdbench_f1": lambda: (
            ce.agreement(*given[::2], ce.margin_f1, draws=0, **options).score
        ),
        "agreement_covering": lambda: (
            ce.agreement(*given[::2], ce.covering, draws=0).score
        ),
    }[key]()


def test_change_points(reference):
    cases = reference["changepoint"]["cases"]
    assert len(cases) == 60
    for case in cases:
        for key, expected in case["values"].items():
            assert np.array(change_point_value(key, case)) == close(
                expected["value"]
            ), (case["id"], key)


NAMES = {
    "balanced_point_adjusted": "point_adjusted_f1",
    "corrected_event": "event_f1",
    "mean_detection_delay": "detection_delay",
    "nab": "nab_score",
    "nab_raw": "nab_score",
    "ucr": "ucr_score",
}


def anomaly_values(spec, labels, scores, flags):
    """Compute a reference entry, with every part under the names that it may have."""
    name, options = spec["metric"], dict(spec["options"])
    assert options.pop("probation", 0.15) == 0.15
    if name == "tsb_ad_metrics":
        pred = options["pred"] and flags.astype(int)
        return ce.tsb_ad_metrics(scores, labels, options["slidingWindow"], pred)
    if name == "vus":
        options["thresholds"] = {"all": None, 250: 250}[options["thresholds"]]
        return {
            "pr": ce.vus_pr(labels, scores, **options),
            "roc": ce.vus_roc(labels, scores, **options),
        }
    if name == "event":
        options["corrected"] = False
    metric = getattr(ce, NAMES.get(name, name), None) or getattr(ce, f"{name}_f1")
    parts = {}
    if spec["input"] == "best":
        best = ce.best_threshold(labels, scores, metric, **options)
        value, parts = best.score, {"threshold": best.threshold}
    else:
        value = metric(
            labels, scores if spec["input"] == "scores" else flags, **options
        )
    parts |= dict.fromkeys(["f1", "fbeta", "score"], value) | getattr(
        value, "__dict__", {}
    )
    return parts | {"": value.raw if name == "nab_raw" else value}


def check(reference, case, labels, scores, flags):
    for key, expected in case["values"].items():
        values = anomaly_values(
            reference["anomaly"]["metrics"][key], labels, scores, flags
        )
        expected = expected if isinstance(expected, dict) else {"": expected}
        ours = np.array([values[part] for part in expected], float)
        assert ours == close(list(expected.values())), (case.get("id"), key)
    return len(case["values"])


def test_anomalies(reference):
    checked = 0
    for case in reference["anomaly"]["cases"]:
        scores = np.array(case["scores"])
        checked += check(
            reference, case, case["labels"], scores, scores >= case["threshold"]
        )
    assert checked > 2000


def test_pooled_anomalies(reference):
    cases = {case["id"]: case for case in reference["anomaly"]["cases"]}
    for pooled in reference["anomaly"]["pooled"]:
        labels, scores = (
            [cases[name][part] for name in pooled["cases"]]
            for part in ("labels", "scores")
        )
        assert check(reference, pooled, labels, scores, None)


def test_tsb_ad_on_a_real_series(reference, data):
    for case in reference["anomaly"]["window_rule"]:
        assert ce.tsb_ad_window(case["data"]) == case["window"]
    real = reference["anomaly"]["real"]
    table = pd.read_csv(data.parent / real["file"])
    scores, window = (
        (table.Data - table.Data.median()).abs(),
        ce.tsb_ad_window(table[["Data"]]),
    )
    values = ce.tsb_ad_metrics(scores, table.Label, window)
    assert window == real["window"] and list(values) == list(real["tsb_ad"])
    assert values == approx(real["tsb_ad"], abs=1e-9)
    exact = [vus(table.Label, scores, window=window) for vus in (ce.vus_pr, ce.vus_roc)]
    assert exact == approx(list(real["vus_exact"].values()), abs=1e-9)


def test_nab_scoreboard(data, nab):
    labels, detectors = nab
    board = pd.read_json(data / "nab/results/final_results.json", precise_float=True)
    stored = pd.read_json(data / "nab/config/thresholds.json", precise_float=True)
    tuned_random = {
        "standard": 17.655440,
        "reward_low_FP_rate": 7.480035,
        "reward_low_FN_rate": 27.574891,
    }
    assert len(detectors) == 4
    for name, scores in detectors.items():
        for profile, of_random in tuned_random.items():
            threshold, published = (
                stored[name][profile]["threshold"],
                board[name][profile],
            )
            flags = {series: each >= threshold for series, each in scores.items()}
            assert ce.nab_score(labels, flags, profile=profile) == approx(
                published, abs=1e-9
            )
            best = ce.best_threshold(
                labels, scores, ce.nab_score, profile=profile
            ).score
            assert best == (
                approx(of_random, abs=1e-6)
                if name == "random"
                else approx(published, abs=1e-9)
            )
