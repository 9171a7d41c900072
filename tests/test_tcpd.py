"""The TCPD benchmark, reproduced from the authors' stored runs."""

import json
import lzma

import numpy as np
import pandas as pd
import pytest
from pytest import approx, raises, warns

import cpd_eval as ce

KEYS = ["series", "experiment", "method"]


@pytest.fixture(scope="module")
def runs(data):
    table = pd.read_csv(
        data / "tcpdbench/runs.csv.xz", dtype=str, keep_default_na=False
    )
    parsed = {text: list(map(int, text.split())) for text in set(table.changepoints)}
    rows = zip(table.changepoints, table.status, strict=True)
    return table.assign(
        changepoints=[
            parsed[text] if status == "SUCCESS" else None for text, status in rows
        ]
    )


@pytest.fixture(scope="module")
def published(data):
    return pd.read_csv(data / "tcpdbench/published.csv", index_col=KEYS)


def test_every_published_cell_and_the_headline(runs, published, data):
    result = ce.tcpd_benchmark(runs, path=data / "tcpd")
    cells = result.table.set_index(KEYS).loc[published.index, ["f1", "covering"]]
    assert published.count().sum() == 2184
    assert cells.to_numpy() == approx(published.to_numpy(), abs=1e-9, nan_ok=True)

    keys = ["experiment", "group", "method"]
    headline = pd.read_csv(data / "tcpdbench/headline.csv", index_col=keys).sort_index()
    ours = result.summary().set_index(keys).sort_index()[["covering", "f1"]]
    pd.testing.assert_frame_equal(
        ours.round(3), headline, check_exact=False, atol=1e-9, rtol=0
    )

    maximum = ce.tcpd_benchmark(runs, path=data / "tcpd", matching="maximum")
    assert ((maximum.table.f1 - result.table.f1).abs() > 1e-9).sum() == 40
    assert (maximum.summary().f1 - result.summary().f1).between(-1e-12, 0.0125).all()


def test_summary_files(data, published):
    runs = ce.read_tcpdbench(data / "tcpdbench/summaries")
    cells = ce.tcpd_benchmark(runs, path=data / "tcpd").table.set_index(KEYS)[
        ["f1", "covering"]
    ]
    assert len(cells) == 56
    assert cells.to_numpy() == approx(
        published.loc[cells.index].to_numpy(), abs=1e-9, nan_ok=True
    )

    stored = json.loads(
        lzma.decompress(
            (data / "tcpdbench/summaries/summary_centralia.json.xz").read_bytes()
        )
    )
    good = [run for each in stored["results"].values() for run in each if run["scores"]]
    points = [run["cplocations"] for run in good]
    ours = ce.score_many(
        stored["annotations"], points, 15, ce.margin_f1, matching="tcpdbench"
    )
    assert ours == approx([run["scores"]["f1"] for run in good], abs=1e-12)
    with raises(ce.InputError, match="not a TCPDBench summary"):
        ce.read_tcpdbench(data / "tcpd/annotations.json")


@pytest.mark.parametrize(
    ("column", "metric", "options", "draws", "level"),
    [
        ("p_covering", "covering", {}, 10_000, 0.735),
        ("p_f1", "margin_f1", {"matching": "tcpdbench"}, 1500, 0.812),
    ],
)
def test_agreement(data, column, metric, options, draws, level):
    tcpd, facts = (
        ce.datasets.load_tcpd(data / "tcpd"),
        pd.read_csv(data / "tcpdbench/series.csv", index_col="name"),
    )
    scores = {}
    for name, expected in facts[column].items():
        result = ce.agreement(
            tcpd[name].annotations, tcpd[name].n, metric, draws=draws, **options
        )
        p = max(expected, 0.0005)  # they are published to three decimals
        error = (p * (1 - p) * (1 / draws + 1 / 100_000)) ** 0.5
        assert abs(result.p_value - expected) <= 0.0005 + 4 * error + 1 / draws, name
        scores[name] = result.score
    assert pd.Series(scores)[facts.in_tables & (facts.n_dim == 1)].mean() == approx(
        level, abs=5e-4
    )


def test_friedman_statistics_and_significant_pairs(published, data):
    facts = pd.read_csv(data / "tcpdbench/series.csv", index_col="name")
    univariate = facts.index[facts.in_tables & (facts.n_dim == 1)]
    expected = {
        ("default", "covering"): (188.9170, 191.68, 49),
        ("default", "f1"): (182.7679, 187.49, 43),
        ("oracle", "covering"): (176.3652, 193.42, 42),
        ("oracle", "f1"): (215.1321, 236.81, 56),
    }
    for (experiment, metric), (plain, corrected, pairs) in expected.items():
        table = (
            ce.tcpd_published(metric, experiment, data / "tcpdbench")
            .loc[univariate]
            .fillna(0)
        )
        result = ce.compare(table, tie_correction=False, decimals=None)
        assert result.statistic == approx(plain, abs=5e-5) and result.p_value < 1e-30
        assert ce.compare(table, decimals=None).statistic == approx(corrected, abs=5e-3)
        assert (result.pairs.p_holm <= 0.05).sum() == pairs
        if experiment == "default":
            assert (result.pairs.p_holm[result.pairs.b == "zero"] > 0.05).all()


def test_default_methods_beat_shifts_but_not_silence(runs, data):
    tcpd = ce.datasets.load_tcpd(data / "tcpd")
    facts = pd.read_csv(data / "tcpdbench/series.csv", index_col="name")
    tcpd = tcpd.select(facts.index[facts.in_tables & (facts.n_dim == 1)])
    outputs = {}
    for run in runs[
        (runs.experiment == "default") & (runs.method != "zero")
    ].itertuples():
        if run.series in tcpd and run.changepoints is not None:
            outputs.setdefault(run.method, {})[run.series] = ce.tcpd_clean(
                run.changepoints, tcpd[run.series].n
            )
    report = ce.evaluate_changepoints(
        tcpd.annotations, outputs, tcpd.lengths, metrics=[ce.margin_f1]
    )
    assert (report.summary().verdict == "beats chance").sum() == 10
    assert "better than predicting no change is shown for no detector" in " ".join(
        report.notes
    )
    assert set(report.failures.series) == {"bitcoin", "scanline_126007"}


def test_a_function_with_a_grid(data):
    def detector(values, cut=0.5):
        assert abs(np.nanmean(values)) < 1e-9 and values.ndim == 2
        if len(values) == 100 and cut == 0.5:
            raise RuntimeError("no convergence")
        return [int(cut * len(values)), len(values) - 1, len(values)]

    result = ce.tcpd_benchmark(
        detector, {"cut": [0.28, 0.5]}, series=["nile", "ozone"], path=data / "tcpd"
    )
    f1 = result.table.set_index(["experiment", "series"]).f1
    assert np.isnan(f1["default", "nile"]) and f1["oracle", "nile"] == 1
    assert (
        f1["default", "ozone"]
        == f1["oracle", "ozone"]
        > f1["shared", "ozone"]
        == f1["held out", "ozone"]
    )
    assert np.isnan(f1["held out", "nile"])  # ozone prefers the setting that fails here
    assert result.summary().f1[0] == approx(f1["default", "ozone"] / 2)
    assert "no convergence" in result.failures.error[0] and "optimistic" in str(result)
    with raises(ce.InputError, match="ZeroDivisionError"):
        ce.tcpd_benchmark(lambda values: 1 / 0, path=data / "tcpd")


def test_leaderboard_recomputes_rivals_on_the_same_series(runs, server):
    pelt = runs[
        (runs.experiment == "default")
        & (runs.method == "pelt")
        & runs.changepoints.notna()
    ]
    board = ce.tcpd_leaderboard(dict(zip(pelt.series, pelt.changepoints, strict=True)))
    assert (
        board.f1.is_monotonic_decreasing
        and set(board.series) == {32}
        and len(board) == 15
    )
    board = board.set_index("detector")
    assert board.f1["yours"] == approx(board.f1["pelt"]) and board.p_holm["pelt"] == 1

    board = ce.tcpd_leaderboard(lambda values: []).set_index("detector")
    assert set(board.series) == {25}
    assert (
        board.loc[["yours", "zero"], ["f1", "covering"]].round(3).to_numpy().tolist()
        == [[0.647, 0.557]] * 2
    )
    assert len(ce.tcpd_leaderboard(lambda values: [], group="multivariate")) == 7
    with warns(UserWarning, match="failed on ozone"):
        board = ce.tcpd_leaderboard(
            {"nile": {"a": [28], "b": []}, "ozone": {"a": None}}
        )
    assert (
        board.set_index("detector").f1["yours"] == 0.5
        and "optimistic" in board.tuning[1]
    )
