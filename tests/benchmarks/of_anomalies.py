"""Anomaly metrics against a sort, against other libraries, and on hard inputs."""

from functools import partial

import numpy as np
from mirror import DATA
from timing import (
    GOALS,
    at_most,
    duration,
    faster,
    figure,
    peak_bytes,
    race,
    seconds,
    standard,
)

import cpd_eval as ce


def best(metric):
    return partial(ce.best_threshold, metric=metric)


JOBS = {
    "best point-adjusted F1": (best(ce.point_adjusted_f1), "np.sort", 1),
    "best segment F1": (best(ce.segment_f1), "np.sort", 1),
    "best point F1": (best(ce.point_f1), "np.sort", 2.5),
    "best composite F1": (best(ce.composite_f1), "np.sort", 2),
    "average precision": (ce.average_precision, "np.sort", 2),
    "ROC AUC": (ce.roc_auc, "np.sort", 2),
    "best event F1": (best(ce.event_f1), "np.argsort", 5),
    "best range F1": (best(ce.range_f1), "np.argsort", 5),
    "best affiliation F1": (best(ce.affiliation_f1), "np.argsort", 7),
    "exact VUS-PR, window 100": (ce.vus_pr, "np.argsort", 5),
}


def sweeps():
    """All thresholds of a million scores"""
    labels, scores = standard()
    yield GOALS
    for name, (job, unit, goal) in JOBS.items():
        sort = partial(getattr(np, unit.removeprefix("np.")), scores)
        ours, theirs = race(partial(job, labels, scores), sort, rounds=5)
        yield at_most(name, ours, f"`{unit}`", theirs, goal)


def smd_machine():
    labels = ce.datasets.load_smd(DATA / "smd")["machine-1-1"].labels.astype(int)
    return labels, np.random.default_rng(0).normal(1.5 * labels)


def peers():
    """Anomaly metrics against other libraries"""
    import scors
    from aeon.benchmarking.metrics.anomaly_detection import range_f_score
    from dtaianomaly.evaluation import EventWiseFBeta
    from EasyTSAD.Evaluations.Protocols import PointF1PA
    from sklearn import metrics as sklearn
    from tsadmetrics.metrics.Registry import Registry
    from TSB_AD.evaluation.basic_metrics import basic_metricor
    from TSB_AD.evaluation.metrics import get_metrics

    yield GOALS
    labels, scores = smd_machine()
    ours, theirs = (
        partial(ce.tsb_ad_metrics, scores, labels),
        partial(get_metrics, scores, labels),
    )
    assert np.allclose(
        list(ours().values()), list(theirs().values()), rtol=0, atol=1e-9
    )
    yield faster(
        "`tsb_ad_metrics` on one SMD machine",
        seconds(ours, 15),
        {"TSB-AD": seconds(theirs)},
        1000,
    )

    labels, scores = standard()
    for metric, others in {
        ce.average_precision: {
            "scors": scors.average_precision,
            "scikit-learn": sklearn.average_precision_score,
        },
        ce.roc_auc: {"scors": scors.roc_auc, "scikit-learn": sklearn.roc_auc_score},
    }.items():
        times = {
            name: seconds(partial(peer, labels.astype(np.uint8), scores))
            for name, peer in others.items()
        }
        yield faster(
            f"`{metric.__name__}`, a million scores",
            seconds(partial(metric, labels, scores)),
            times,
            2,
        )
    theirs = {"EasyTSAD": seconds(partial(PointF1PA().calc, scores, labels, (0, 0)))}
    yield faster(
        "best point-adjusted F1, a million scores",
        seconds(partial(best(ce.point_adjusted_f1), labels, scores)),
        theirs,
        2,
    )

    def tsad(name, **options):
        return {"tsadmetrics": Registry.get_metric(name, **options).compute}

    tsb = basic_metricor()
    rivals = {
        ce.point_f1: tsad("pwf") | {"scikit-learn": sklearn.f1_score},
        ce.point_adjusted_f1: tsad("paf"),
        ce.composite_f1: tsad("cf"),
        ce.event_f1: tsad("swf") | {"dtaianomaly": EventWiseFBeta().compute},
        ce.range_f1: tsad("rbf")
        | {"aeon": range_f_score, "TSB-AD": lambda y, p: tsb.metric_RF1(y, p, preds=p)},
        ce.affiliation_f1: tsad("aff_f"),
        ce.etapr_f1: tsad("etaf"),
        ce.pate_f1: tsad("pate_f1", early=100, delay=100),
        ce.nab_score: tsad("nab_score"),
    }
    for n in (10_000, 100_000):
        labels, scores = standard(n)
        flags = (scores >= 2).astype(np.int64)
        for metric, others in rivals.items():
            times = {
                name: seconds(partial(peer, labels, flags))
                for name, peer in others.items()
            }
            goal = 15 if metric in (ce.range_f1, ce.affiliation_f1) else 2
            yield faster(
                f"`{metric.__name__}`, {n:,} predictions",
                seconds(partial(metric, labels, flags)),
                times,
                goal,
            )


def hard_inputs():
    """Hard inputs"""
    labels, scores = standard()
    unit, n = seconds(partial(np.argsort, scores)), len(scores)
    cases = {
        "100,000 segments": standard(length=2, share=0.2),
        "half anomalous": standard(length=1000, share=0.5),
        "constant": (labels, np.zeros(n)),
        "rising": (labels, np.arange(n) / 1),
        "sawtooth": (labels, np.arange(n) % 1000 / 1),
    }
    yield [
        "Job",
        "Slowest input",
        "Argsorts (goal 150)",
        "Memory, standard (goal 10)",
        "Memory, worst (goal 32)",
    ]
    for name, (job, _, _) in JOBS.items():
        times = {
            case: seconds(partial(job, *given), 2) for case, given in cases.items()
        }
        worst = max(times, key=times.get)
        memory = [
            peak_bytes(partial(job, *given)) / scores.nbytes
            for given in [(labels, scores), *cases.values()]
        ]
        yield [name, worst, *map(figure, [times[worst] / unit, memory[0], max(memory)])]


def scale():
    """A hundred million steps"""
    labels, scores = standard(10**8)
    labels = labels.astype(bool)
    yield ["Job", "Time"]
    for name, (job, _, _) in JOBS.items():
        yield [name, duration(seconds(partial(job, labels, scores), 1))]
