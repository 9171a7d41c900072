"""The NCAD protocol on real labels, and the detector on synthetic series."""

import hashlib
import os
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from pytest import approx, raises

import cpd_eval as ce
from cpd_eval import ncad

METRICS = ["point_f1", "point_adjusted_f1", "segment_f1"]


def step_scores(name, labels, case):
    noise = np.frombuffer(
        hashlib.shake_256(f"msl:{name}".encode()).digest(2 * len(labels)), "<u2"
    )
    lift = np.where(labels, 256, 64)
    scores = (65535 * lift // (noise + lift) + 0.5) / 65536
    if case["window"] is None:
        return scores
    by_window = ncad.windows(scores, case["window"], case["stride"])[:, -1]
    return ncad.step_scores(
        by_window, len(scores), case["window"], case["suspect"], case["stride"]
    )


@pytest.mark.parametrize(
    "name", ["msl_paper_protocol", "msl_all_steps", "msl_overlapping_windows"]
)
def test_reference_cases(reference, data, name):
    case = reference["ncad"]["cases"][name]
    labels = dict(
        ce.datasets.load_msl(data / "telemanom", reading=case["reading"]).labels
    )
    scores = {series: step_scores(series, y, case) for series, y in labels.items()}
    joined = np.concatenate(list(scores.values()))
    assert (~np.isnan(joined)).sum() == case["scored_steps"]
    assert np.nansum(joined) == approx(case["sum_step_scores"], abs=1e-6)

    best, grid = ncad.score(labels, scores, case["grid_step"]), case["grid"]
    assert (best.score, best.threshold) == approx(
        (grid["f1"], grid["threshold"]), abs=1e-12
    )
    assert best.precision == grid["tp"] / (grid["tp"] + grid["fp"])
    assert ncad.score(labels, scores).score == approx(
        case["exact"]["point_adjusted_f1"]["f1"], abs=1e-12
    )
    for metric, exact in case["exact"].items():
        best = ce.best_threshold(labels, scores, metric, nan="drop")
        assert (best.score, best.threshold) == approx(
            (exact["f1"], exact["lowest_flagged_score"]), abs=1e-12
        )


@pytest.mark.parametrize("name", ["SMAP", "MSL", "SMD"])
def test_random_score_table(reference, server, name):
    labels, values = dict(getattr(ce.datasets, f"load_{name.lower()}")().labels), []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        scores = {series: rng.random(len(y)) for series, y in labels.items()}
        values.append(
            [ce.best_threshold(labels, scores, metric).score for metric in METRICS]
        )
    expected = [
        reference["ncad"]["random_scores"][name][metric]["mean"] for metric in METRICS
    ]
    assert np.mean(values, axis=0) == approx(expected, abs=1e-12)


class Spy:
    """A model that scores a window by its last value, and notes what it was shown."""

    def fit(self, batches):
        self.labels = np.concatenate([labels for _, labels in batches])
        self.validated = batches.validate(self)

    def score(self, windows):
        return windows[:, -1, 0] / 1000


def test_a_later_split_borrows_its_context(tmp_path):
    (tmp_path / "A1Benchmark").mkdir()
    labels = np.isin(np.arange(200), [30, 60, 100, 170])
    values = np.where(labels, 500, np.arange(200) % 7)
    table = pd.DataFrame(
        {"timestamp": range(200), "value": values, "is_anomaly": 1 * labels}
    )
    table.to_csv(tmp_path / "A1Benchmark/real_1.csv", index=False)
    yahoo = ce.datasets.load_yahoo(tmp_path)
    setting = ncad.Setting(
        window=10, suspect=1, spikes=0, exposure_rate=0, mixup_rate=0, epochs=20
    )

    assert ncad.predict(Spy(), yahoo, setting)["real_1"] * 1000 == approx(
        ncad.robust_scale(values)[100:], rel=1e-5
    )
    for supervision in ("unsupervised", "semi-supervised", "supervised"):
        summary = ncad.run(
            spy := Spy(), yahoo, setting=setting, supervision=supervision
        ).summary()
        assert (
            spy.labels.any() == (supervision != "unsupervised") and spy.validated == 1
        )
        assert (
            summary.value.tolist() == [100, 1, 1, 100] and 1 < summary.chance[0] < 100
        )
        assert "optimistic" in summary.tuning[0] and "validation" in summary.tuning[3]


def test_supervision_needs_labels(server):
    with raises(ce.InputError, match="no training labels"):
        ncad.run(ncad.Baseline(), ce.datasets.load_msl(), supervision="supervised")


def test_memory_holds_one_batch_of_windows():
    train = ce.datasets.synthetic.contextual_series(1, 200_000, split="train")
    batches = ncad.Batches(train, ncad.Setting(window=500, epochs=5, spikes=10))
    tracemalloc.start()
    assert sum(1 for _ in batches) == 5
    assert len(ncad.windows(train["series-1"].values, 500)) == 199_501
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6  # all the windows would take 400 MB


def test_only_the_detector_imports_torch():
    code = (
        "import sys, cpd_eval as ce; [getattr(ce, name) for name in dir(ce)];"
        "ce.ncad.run(ce.ncad.Baseline(), ce.datasets.synthetic.contextual_series(1), shifts=0);"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif(
    not find_spec("torch") and not os.environ.get("CPD_EVAL_REQUIRE_ALL"),
    reason="needs the extra 'ncad'",
)
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_training_beats_no_training_and_chance(seed):
    data = ce.datasets.synthetic.contextual_series(seed=seed)
    trained, untrained = (
        ncad.run(ncad.NCAD(setting, seed=seed), data, seed=seed, shifts=0)
        .summary()
        .set_index("metric")
        .loc["average_precision"]
        for setting in (ncad.Setting(), replace(ncad.Setting(), epochs=0))
    )
    assert trained.value > max(untrained.value, trained.chance) + 0.3
