"""Whole jobs, start-up, and each way into the package."""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from mirror import DATA
from of_anomalies import smd_machine
from timing import GOALS, at_most, command, duration, faster, seconds, standard

import cpd_eval as ce

PYTHON, CLI = [sys.executable, "-c"], Path(sys.executable).with_name("cpd-eval")


def whole_jobs():
    """Reports"""
    from TSB_AD.evaluation.metrics import get_metrics

    yield GOALS
    labels, rng = (
        dict(ce.datasets.load_smd(DATA / "smd").labels),
        np.random.default_rng(0),
    )
    outputs = {
        d: {name: rng.normal(y * d / 5) for name, y in labels.items()}
        for d in range(1, 11)
    }
    report = partial(ce.evaluate_anomalies, labels, outputs)
    theirs = seconds(partial(get_metrics, *smd_machine()[::-1]))
    yield at_most(
        "10 detectors on SMD's 28 machines, with verdicts and intervals",
        seconds(report),
        "TSB-AD on one machine",
        theirs,
        0.5,
    )
    with_vus = partial(
        report,
        metrics=["average_precision", "point_adjusted_f1", "segment_f1", "vus_pr"],
    )
    yield faster(
        "the same with VUS-PR, on two workers",
        seconds(partial(with_vus, n_jobs=2)),
        {"one worker": seconds(with_vus)},
        1.6,
    )


def start_up():
    """Start-up and the command line"""
    yield GOALS
    numpy = command(*PYTHON, "import numpy", repeats=15)
    for name, arguments in {
        "a first change point score": [
            *PYTHON,
            "import cpd_eval as ce; ce.margin_f1([5], [6], 9)",
        ],
        "a first best threshold": [
            *PYTHON,
            "import cpd_eval as ce; ce.best_threshold([0, 1], [1, 2], ce.point_adjusted_f1)",
        ],
        "`cpd-eval --help`": [CLI, "--help"],
    }.items():
        yield at_most(
            name, command(*arguments, repeats=15), "importing numpy", numpy, 2
        )
    with TemporaryDirectory() as folder:
        files = [Path(folder, "label.csv"), Path(folder, "score.csv")]
        for file, values in zip(files, standard(), strict=True):
            pd.DataFrame({file.stem: values}).to_csv(file, index=False)
        pandas = command(
            *PYTHON,
            "import sys, pandas; [pandas.read_csv(f) for f in sys.argv[1:]]",
            *files,
        )
        yield at_most(
            "`cpd-eval anomaly` on a million rows",
            command(CLI, "anomaly", *files),
            "pandas reading them",
            pandas,
            3,
        )


def incidents():
    """A year of one-second scores"""
    rng, n = np.random.default_rng(0), 365 * 86_400
    times, scores = pd.date_range("2024-01-01", periods=n, freq="s"), rng.normal(size=n)
    starts = np.sort(rng.choice(n - 600, 1000, replace=False))
    scores[starts[:, None] + np.arange(600)] += rng.exponential(1.5, (1000, 1))
    log = pd.DataFrame({"start": times[starts], "end": times[starts + 600]})
    with TemporaryDirectory() as folder:
        file = Path(folder, "scores.parquet")
        pd.DataFrame({"timestamp": times, "score": scores}).to_parquet(file)
        theirs = seconds(lambda: pd.read_parquet(file).score.to_numpy().argsort())
        yield GOALS
        for gap in ("0s", "10min"):
            ours = seconds(partial(ce.alert_threshold, log, file, 2 / 7, gap=gap))
            yield at_most(
                f"`alert_threshold`, 1,000 incidents, gap {gap}",
                ours,
                "reading and an argsort",
                theirs,
                2,
            )


def ways_in():
    """Every metric, each way in"""
    yield [
        "Metric",
        "Size",
        "Arrays",
        "pandas",
        "Lists",
        "A report",
        "The command line",
    ]
    rng = np.random.default_rng(7)
    for metric in [
        getattr(ce, name) for name in dir(ce) if hasattr(getattr(ce, name), "contract")
    ]:
        takes = metric.contract.takes
        for size in (30, 3000) if takes == "changepoints" else (3000, 300_000):
            if takes == "changepoints":
                given, n = (
                    [np.unique(rng.integers(2, 70 * size, size)) for _ in range(2)],
                    [70 * size],
                )
                evaluate, words = (
                    ce.evaluate_changepoints,
                    ["changepoint", "--length", *n],
                )
            else:
                labels = np.repeat(rng.random(size // 30) < 0.07, 30).astype(int)
                scores = (
                    np.convolve(rng.standard_t(3, size), np.ones(9) / 3, "same")
                    + 2 * labels
                )
                given, n = (
                    [
                        labels,
                        scores if takes == "scores" else (scores > 2.5).astype(int),
                    ],
                    [],
                )
                evaluate, words = ce.evaluate_anomalies, ["anomaly"]
            times = [
                seconds(partial(metric, *map(kind, given), *n), 3)
                for kind in (np.array, pd.Series, np.ndarray.tolist)
            ]
            times.append(seconds(partial(evaluate, *given, *n, metrics=[metric]), 1))
            with TemporaryDirectory() as folder:
                files = [Path(folder, "truth.csv"), Path(folder, "output.csv")]
                for file, values in zip(files, given, strict=True):
                    pd.DataFrame({"x": values}).to_csv(file, index=False)
                times.append(
                    command(CLI, *words, *files, "--metric", metric.__name__, repeats=1)
                )
            yield [f"`{metric.__name__}`", f"{size:,}", *map(duration, times)]


def other_features():
    """Everything else"""
    import matplotlib.pyplot as plt

    def draw(plot, *arguments):
        plot(*arguments).figure.canvas.draw()
        plt.close()

    def jobs(n):
        rng, (labels, scores) = (
            np.random.default_rng(3),
            standard(n, length=37, share=0.06, seed=3),
        )
        times, k = pd.date_range("2024-01-01", periods=n, freq="min"), n // 100
        points, table = (
            np.unique(rng.integers(2, n, k)),
            ce.segment_table(labels, labels),
        )
        log = pd.DataFrame({"start": times[table.start], "end": times[table.stop - 1]})
        text, curve = (
            times[scores > 2].strftime("%d/%m/%Y %H:%M"),
            ce.curve(labels, scores, ce.point_f1),
        )
        return {
            "`curve` of the point F1": partial(ce.curve, labels, scores, ce.point_f1),
            "best NAB score": partial(ce.best_threshold, labels, scores, ce.nab_score),
            "best recall at a precision": partial(
                ce.best_threshold, labels, scores, ce.point_f1, min_precision=0.5
            ),
            "`segment_table`": partial(ce.segment_table, labels, scores > 2),
            "`match_table`, a point in 100 steps": partial(
                ce.match_table, points, points + 1, n
            ),
            "`margin_f1` by date": partial(
                ce.margin_f1,
                times[points],
                times[points - 1],
                index=times,
                margin="5min",
            ),
            "`labels_from_intervals` by date": partial(
                ce.labels_from_intervals, log, times
            ),
            "`score_alerts` on scores": partial(
                ce.score_alerts, log, pd.Series(scores, times), threshold=2
            ),
            "`score_alerts` on typed times": partial(
                ce.score_alerts, log, text.tolist(), dayfirst=True
            ),
            "`compare`, 10 detectors, a series in 1,000 steps": partial(
                ce.compare, rng.random((n // 1000, 10))
            ),
            "`ncad.windows`": partial(ce.ncad.windows, scores, 500),
            "`ncad.step_scores`, 200 suspect steps": partial(
                ce.ncad.step_scores, scores[499:], n, 500, 200
            ),
            "drawing `plots.scores`": partial(draw, ce.plots.scores, labels, scores, 2),
            "drawing `plots.curve`": partial(draw, ce.plots.curve, curve),
        }

    yield ["Job", "10,000 steps", "A million steps"]
    small, large = jobs(10**4), jobs(10**6)
    for name in small:
        yield [name, *(duration(seconds(each[name], 3)) for each in (small, large))]
