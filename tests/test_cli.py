"""The command line, on real files and on bad ones."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import cpd_eval as ce


def values(rows):
    return [row["value"] for row in rows]


def write(**files):
    for name, text in files.items():
        Path(name.replace("_", ".")).write_text(
            text if isinstance(text, str) else json.dumps(text)
        )


def test_demo_shows_chance_at_work(tmp_path):
    program = shutil.which("cpd-eval", path=Path(sys.executable).parent)
    done = subprocess.run(
        [program, "demo", "-o", "demo.json"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    assert max(map(len, done.stdout.splitlines())) <= 80 and done.stderr == ""
    assert "random beats chance on 0 of 3" in done.stdout
    assert str(ce.Report.load(tmp_path / "demo.json")) + "\n" == done.stdout


def test_detections_against_tcpd(cli, data):
    file = data / "tcpd/annotations.json"
    annotations = json.loads(file.read_text())
    write(
        zero_json={name: [] for name in annotations},
        pelt_json={"nile": [27]},
        one_txt="27\n",
    )
    assert values(cli("changepoint", file, "zero.json")) == approx(
        [0.651, 0.563], abs=5e-4
    )
    expected = [
        metric(annotations["nile"], [27], 100) for metric in (ce.margin_f1, ce.covering)
    ]
    assert values(cli("changepoint", file, "pelt.json")) == approx(expected)
    for name in ("pelt.json", "one.txt"):
        assert values(cli("changepoint", file, name, "--series", "nile")) == approx(
            expected
        )
    assert "'nile'" in cli.refusal("changepoint", file, "one.txt", "--series", "Nil")
    assert "Name each output's series" in cli.refusal("changepoint", file, "one.txt")


def test_scores_against_smd(cli, data, smd_labels):
    labels = smd_labels["machine-1-1"]
    scores = np.random.default_rng(0).normal(labels)
    np.savetxt("a.txt", scores)
    np.save("b.npy", scores)
    expected = [ce.average_precision(labels, scores)]
    expected += [
        ce.best_threshold(labels, scores, m).score
        for m in ("point_adjusted_f1", "segment_f1")
    ]
    rows = cli("anomaly", data / "smd/test_label/machine-1-1.txt", "a.txt", "b.npy")
    assert values(rows) == approx(expected * 2, abs=1e-12)
    assert (
        rows[1]["threshold"] == rows[4]["threshold"] and rows[1]["threshold"] in scores
    )


def test_nab_result_against_its_own_labels(cli, data):
    file = data / "nab/results/ARTime/realTraffic/ARTime_speed_7578.csv"
    table = pd.read_csv(file)
    rows = cli(
        "anomaly", file, file, "--threshold", "0.3", "--metric", "point_f1,beta=2"
    )
    assert values(rows) == approx(
        [ce.point_f1(table.label, table.anomaly_score >= 0.3, beta=2)]
    )


def test_lengths_and_margin(cli):
    write(t_json={"x": {"me": [20]}, "y": {"me": [5]}}, d_csv="series,cp\nx,28\ny,\n")
    rows = cli(
        "changepoint",
        "t.json",
        "d.csv",
        "--length",
        "x=50",
        "--length",
        "y=10",
        "--margin",
        8,
    )
    assert values(rows)[0] == approx((1 + 2 / 3) / 2)


def test_own_metric(cli):
    source = "import cpd_eval as ce\n@ce.metric(takes='predictions')\n"
    source += "def flags(y, p, by=1): return by * p.sum()"
    write(ownmetric_py=source, y_txt="0 1 1 0", p_txt="1 1 1 0")
    assert values(
        cli("anomaly", "y.txt", "p.txt", "--metric", "ownmetric:flags,by=2")
    ) == [6]


def test_folders_validation_and_compare(cli):
    rng, labels = np.random.default_rng(0), np.tile([0] * 20 + [1] * 5, 4)
    for folder, lift in {"labels": None, "good": 3, "poor": 0}.items():
        Path(folder).mkdir()
        for name in "abcdef":
            np.savetxt(
                f"{folder}/{name}.csv",
                labels if lift is None else rng.normal(lift * labels),
            )
    rows = cli(
        "anomaly",
        "labels",
        "good",
        "poor",
        "--validation",
        "labels",
        "good",
        "poor",
        "-o",
        "r.json",
    )
    assert [row["detector"] for row in rows] == ["good"] * 3 + ["poor"] * 3
    assert rows[1]["tuning"] == "one threshold tuned on validation data"
    assert [
        row["rank"] for row in cli("compare", "r.json", "--metric", "segment_f1")
    ] == [1, 2]
    assert "one of the inputs" in cli.refusal(
        "anomaly", "labels", "good", "-o", "good/a.csv"
    )

    ce.Report.load("r.json").by_series().to_csv("wide.csv")
    assert cli("compare", "wide.csv", "--lower-is-better")[0]["detector"] == "poor"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "COMMAND"),
        ("anomaly y.txt", "OUTPUTS"),
        ("anomaly y.txt absent.csv", "absent.csv: No such file"),
        ("anomaly y.txt short.txt", "4 steps but scores has 2"),
        ("anomaly s.txt y.txt", "only 0 and 1"),
        ("anomaly y.txt typo.csv", "row 3 has 'O.9'"),
        ("anomaly y.txt wide.csv", "--score-column"),
        ("anomaly y.txt wide.csv --score-column c", "'a', 'b'"),
        ("anomaly y.txt empty.csv", "no rows"),
        ("anomaly y.txt broken.json", "not valid JSON"),
        ("anomaly y.txt broken.npy", "not a plain array"),
        ("anomaly y.txt broken.xlsx", "not a spreadsheet"),
        ("anomaly y.txt broken.parquet", "not Parquet"),
        ("anomaly y.txt gap.txt", "--nan drop"),
        ("anomaly zeros.txt s.txt", "no anomalous step"),
        ("anomaly y.txt s.txt --threshold high", "threshold is 'high'"),
        ("anomaly y.txt s.txt --metric f1", "'point_f1'"),
        ("anomaly y.txt s.txt --metric covering", "metric of changepoints"),
        ("anomaly y.txt s.txt --metric math:fsum", "@ce.metric"),
        ("anomaly y.txt s.txt --metric absent:f", "did not load"),
        ("anomaly y.txt s.txt --metric point_f1,k=2", "no option 'k'"),
        ("anomaly y.txt s.txt -o s.txt", "one of the inputs"),
        ("anomaly y.txt s.txt -o r.pdf", "'.html'"),
        ("anomaly y.txt s.txt -o absent/r.csv", "No such file"),
        ("changepoint t.txt t.txt", "--length N"),
        ("changepoint t.txt t.txt --length ten", "whole number"),
        ("changepoint t.txt t.txt --length 30", "holds 70"),
        ("changepoint t.txt y.txt --length 99", "changepoints_from_flags"),
        ("changepoint bank.json t.txt", "--length bank=N"),
        ("compare s.txt", "two or more detectors"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, cause):
    write(y_txt="0 1 1 0", s_txt="0.1 0.9 0.5 0.2", short_txt="1 2", t_txt="28, 70")
    write(typo_csv="score\n0.1\nO.9\n0.5\n0.2", wide_csv="a,b\n1,2\n", empty_csv="")
    write(broken_json="[1,", broken_npy="x", broken_xlsx="x", broken_parquet="x")
    write(gap_txt="nan\n1\n2\n3", zeros_txt="0 0 0 0", bank_json={"bank": {"me": [3]}})
    assert cause in cli.refusal(*arguments.split())
    assert Path("s.txt").read_text() == "0.1 0.9 0.5 0.2"
