"""Change point metrics against ruptures, skchange, tsseg and the paper's code."""

import time
from functools import partial

import numpy as np
import pandas as pd
import ruptures.metrics as ruptures
import skchange.metrics as skchange
import tsseg.metrics as tsseg
from claspy.tests import evaluation as authors
from mirror import DATA
from timing import GOALS, at_most, faster, race, seconds

import cpd_eval as ce


def one_call(k):
    rng, n = np.random.default_rng(k), 100 * k
    true = np.sort(rng.choice(np.arange(1, n), k, replace=False))
    found = np.unique((true + rng.integers(-8, 9, k)).clip(1, n - 1))
    closed, both = (
        ([*true.tolist(), n], [*found.tolist(), n]),
        ([0, *true.tolist(), n], [0, *found.tolist(), n]),
    )
    peers = {
        ce.margin_f1: {
            "ruptures": partial(ruptures.precision_recall, *closed, 5),
            "skchange": partial(
                skchange.changepoint_f1_score, true, found, tolerance=5
            ),
            "tsseg": partial(tsseg.F1Score(margin=5).compute, *both, n_timepoints=n),
        },
        ce.covering: {
            "tsseg": partial(tsseg.Covering().compute, *both, n_timepoints=n)
        },
        ce.hausdorff: {
            "ruptures": partial(ruptures.hausdorff, *closed),
            "skchange": partial(skchange.hausdorff_metric, true, found),
        },
        ce.rand_index: {
            "ruptures": partial(ruptures.randindex, *closed),
            "skchange": partial(skchange.rand_index, true, found, n_samples=n),
        },
    }
    for metric, theirs in peers.items():
        job = f"`{metric.__name__}`, {k:,} points, from lists"
        ours, *others = race(partial(metric, *closed, n), *theirs.values())
        times = dict(zip(theirs, others, strict=True))
        best = min(times, key=times.get)
        yield (
            faster(job, ours, times, 20)
            if k == 1000
            else at_most(job, ours, best, times[best], 2)
        )


def authors_time(cases):
    start = time.perf_counter()
    for annotations, points, n in cases:
        authors.f_measure(annotations, points)
        authors.covering(annotations, points, n)
    return time.perf_counter() - start


def all_runs(tcpd):
    table = pd.read_csv(
        DATA / "tcpdbench/runs.csv.xz", dtype=str, keep_default_na=False
    )
    runs = {name: [] for name in tcpd}
    for name, text in table.loc[
        table.status == "SUCCESS", ["series", "changepoints"]
    ].to_numpy():
        runs[name].append(ce.tcpd_clean(list(map(int, text.split())), tcpd[name].n))

    def ours(matching):
        for name, series in tcpd.items():
            ce.score_many(
                series.annotations,
                runs[name],
                series.n,
                ce.margin_f1,
                matching=matching,
            )
            ce.score_many(series.annotations, runs[name], series.n, ce.covering)

    cases = [
        (tcpd[name].annotations, run, tcpd[name].n)
        for name in tcpd
        for run in runs[name]
    ]
    theirs = {"the authors' code (from 1 run in 25)": authors_time(cases[::25]) * 25}
    yield faster(
        f"F1 and covering of TCPDBench's {len(cases):,} runs",
        seconds(partial(ours, "maximum")),
        theirs,
        200,
    )
    yield faster(
        'the same with `matching="tcpdbench"`',
        seconds(partial(ours, "tcpdbench")),
        theirs,
        2,
    )


def agreement(tcpd):
    def ours():
        for series in tcpd.values():
            for metric in (ce.margin_f1, ce.covering):
                ce.agreement(series.annotations, series.n, metric)

    rng, cases = np.random.default_rng(0), []
    for n in list(tcpd.lengths.values()) * 100:
        panel = [
            (1 + rng.permutation(n - 2)[:k]).tolist() for k in rng.poisson(482 / 210, 5)
        ]
        cases += [
            ({j: p for j, p in enumerate(panel) if j != i}, panel[i], n)
            for i in range(5)
        ]
    theirs = {"the authors' code (from 100 panels each)": authors_time(cases) * 1000}
    yield faster(
        "agreement on F1 and covering, 100,000 panels for each of 42 series",
        seconds(ours),
        theirs,
        100,
    )


def changepoints():
    """Change points"""
    tcpd = ce.datasets.load_tcpd(DATA / "tcpd")
    yield GOALS
    yield from one_call(10)
    yield from one_call(1000)
    points = np.arange(1, 1000) * 40
    small, huge = race(
        *(
            partial(ce.covering, points * k, points * k + 7, 40_000 * k)
            for k in (1, 10**5)
        )
    )
    yield at_most("`covering` with n = 4 billion", huge, "n = 40,000", small, 1.2)
    yield from all_runs(tcpd)
    yield from agreement(tcpd)
