"""The figures of the two source papers, on their real labels."""

import json

import numpy as np
import pandas as pd
from pytest import approx

import cpd_eval as ce


def test_predicting_no_change_gets_the_papers_scores(data):
    annotations = json.loads((data / "tcpd/annotations.json").read_text())
    facts = pd.read_csv(data / "tcpdbench/series.csv", index_col="name")
    lengths = facts.n_obs[facts.in_tables & (facts.n_dim == 1)]
    assert len(lengths) == 32
    for metric, published in ((ce.covering, 0.566), (ce.margin_f1, 0.645)):
        values = [metric(annotations[name], [], n) for name, n in lengths.items()]
        assert round(np.mean(values), 3) == published


def test_random_scores_on_smd(smd_labels):
    metrics, values = (ce.point_f1, ce.point_adjusted_f1, ce.segment_f1), []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        scores = {name: rng.random(len(labels)) for name, labels in smd_labels.items()}
        values.append([ce.best_threshold(smd_labels, scores, m).score for m in metrics])
    point, adjusted, segment = np.mean(values, axis=0)
    assert point == approx(0.0798, abs=0.001)
    assert adjusted == approx(0.8322, abs=0.015)
    assert segment == approx(0.0523, abs=0.006)
