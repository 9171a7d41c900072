"""Every sweep equals its metric at every threshold, on the inputs that are hardest.

The notebooks tie each metric to its slow definition. Here series are pooled, have
steps without a score, infinite scores, ties, long gaps and segments at their edges.
"""

import tracemalloc
from functools import partial

import numpy as np
import pytest
from pytest import approx

import cpd_eval as ce
from cpd_eval.core.contract import resolve
from cpd_eval.core.scores import check_scores

SWEPT = [
    ce.point_f1,
    partial(ce.point_f1, beta=2),
    ce.point_adjusted_f1,
    partial(ce.point_adjusted_f1, k=40),
    partial(ce.point_adjusted_f1, delay=1),
    partial(ce.point_adjusted_f1, radius=2),
    ce.segment_f1,
    ce.composite_f1,
    ce.event_f1,
    partial(ce.event_f1, corrected=False),
    ce.range_f1,
    partial(
        ce.range_f1,
        alpha=0.2,
        cardinality="reciprocal",
        recall_bias="front",
        precision_bias="middle",
    ),
    partial(ce.range_f1, cardinality="improved", weighted=True, recall_bias="middle"),
    ce.affiliation_f1,
    ce.nab_score,
    ce.pa_k_area,
]


def name(metric):
    return f"{resolve(metric).name}{getattr(metric, 'keywords', '')}"


def draw(rng, longest):
    lengths = rng.integers(1, [longest, 6], (rng.integers(1, 4), 2)).ravel()
    labels = np.repeat(np.arange(len(lengths)) % 2, lengths)
    labels = np.roll(labels, rng.choice([0, 1, len(labels) // 3])) * (
        rng.random() < 0.9
    )
    scores = rng.normal(labels * rng.choice([0, 2]))
    scores = [scores, scores.cumsum() / 3][rng.integers(2)].round(rng.choice([0, 1]))
    odd = rng.random(len(labels)) < rng.choice([0, 0.1])
    odd[rng.integers(len(odd))] = False
    scores[odd] = rng.choice([np.nan, np.inf, -np.inf], odd.sum())
    return labels, scores


@pytest.mark.parametrize("metric", SWEPT, ids=name)
def test_sweep_equals_metric(metric):
    rng, contract = np.random.default_rng(0), resolve(metric)
    for trial in range(80):
        labels, scores = zip(
            *(draw(rng, [8, 150][trial % 2]) for _ in range(rng.integers(1, 4))),
            strict=True,
        )
        nan = rng.choice(["normal", "drop"])
        swept = ce.curve(labels, scores, metric, nan=nan)
        joined = np.concatenate(scores)
        assert (
            swept.thresholds.tolist()
            == np.unique(joined[~np.isnan(joined)])[::-1].tolist()
        )
        truth, checked = check_scores(labels, scores, nan)
        each = [contract(truth, checked.flags(t)) for t in swept.thresholds]
        if nan == "normal":
            flags = [series >= swept.thresholds[-1] for series in scores]
            assert each[-1] == approx(metric(labels, flags), nan_ok=True)
        assert swept.values == approx(each, abs=1e-11, nan_ok=True)

        best, top = ce.best_threshold(labels, scores, metric, nan=nan), max(each)
        winners = swept.thresholds[np.array(each) >= top - 1e-12]
        assert best.threshold == (winners[0] if top > 1e-12 else None)
        if swept.recall is not None:
            assert swept.recall == approx([value.recall for value in each], abs=1e-11)
            careful = ce.best_threshold(
                labels, scores, metric, nan=nan, min_precision=0.6
            )
            allowed = [value.recall for value in each if value.precision >= 0.6 - 1e-12]
            assert careful.recall == approx(max(allowed, default=0), abs=1e-11)
            assert (careful.threshold is None) == (not allowed)


SHAPES = {
    "noise": lambda rng, n: rng.normal(size=n),
    "float32": lambda rng, n: rng.normal(size=n).astype(np.float32),
    "walk": lambda rng, n: rng.normal(size=n).cumsum(),
    "constant": lambda rng, n: np.zeros(n),
    "ramp": lambda rng, n: np.append(np.arange(n - 1.0), -1),
    "sawtooth": lambda rng, n: np.arange(n) % 1000.0,
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("length", [3, 200])
def test_long_series(shape, length):
    rng, n = np.random.default_rng(1), 90_000
    labels = np.repeat(rng.random(n // length) < (0.5 if length == 3 else 0.04), length)
    scores = SHAPES[shape](rng, n)
    for metric in SWEPT[:-1]:
        swept = ce.curve(labels, scores, metric)
        rows = [0, -1, swept.values.argmax(), *rng.integers(len(swept.values), size=2)]
        each = [
            metric(labels, scores >= threshold) for threshold in swept.thresholds[rows]
        ]
        assert swept.values[rows] == approx(each, abs=1e-11, rel=1e-11), name(metric)
        best = ce.best_threshold(labels, scores, metric).score
        assert best == approx(max(swept.values.max(), 0), abs=1e-11), name(metric)


def test_given_thresholds_are_looked_up():
    labels, scores = [0, 1, 1, 0, 1], np.array([0.1, 0.9, 0.4, 0.5, 0.3])
    for metric in [*SWEPT, ce.etapr_f1, ce.detection_delay]:
        swept = ce.curve(labels, scores, metric, thresholds=[0.45, -9, 9, 0.9, 0.45])
        assert swept.thresholds.tolist() == [9, 0.9, 0.45, -9]
        each = [metric(labels, scores >= threshold) for threshold in swept.thresholds]
        assert swept.values == approx(each, nan_ok=True)


def test_nothing_reaches_across_series():
    """A second series with no flag must not change the first one's precision."""
    for metric in (
        ce.etapr_f1,
        ce.pate_f1,
        ce.affiliation_f1,
        ce.range_f1,
        ce.event_f1,
    ):
        first = [0, 1, 1, 0, 0], [0, 1, 0, 0, 1]
        pooled = metric([first[0], [1, 1, 0]], [first[1], [0, 0, 0]])
        if metric is not ce.event_f1:  # its correction counts all normal steps
            assert pooled.precision == approx(metric(*first).precision)
        assert pooled.recall < metric(*first).recall


@pytest.mark.parametrize(
    "metric", [ce.segment_f1, ce.event_f1, ce.range_f1, ce.affiliation_f1], ids=name
)
def test_memory_stays_near_the_size_of_the_scores(metric):
    rng = np.random.default_rng(0)
    labels = np.repeat(rng.random(5000) < 0.04, 100)
    scores = rng.normal(1.5 * labels)
    tracemalloc.start()
    ce.best_threshold(labels, scores, metric)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * scores.nbytes
