"""Ordinary exports and slips, which must give the right result or name their cause."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import raises

import cpd_eval as ce

HOURS = pd.date_range("2024-03-25", periods=6, freq="h")
LABELS, SCORES = [0, 1, 1, 1, 0, 0], [0.1, 0.9, 0.1, 0.1, 0.5, 0.2]
LOG = "start,end/2024-03-25 10:00,2024-03-25 11:00/2024-03-26 10:00,2024-03-26 11:00"
ALERTS = "timestamp/2024-03-25 10:20/2024-03-26 10:30/2024-03-26 18:00"


def file(lines, name="a.csv"):
    """Write lines that are joined by a slash. A bar stands for a real slash."""
    Path(name).write_text(lines.replace("/", "\n").replace("|", "/"))
    return name


def delay(labels, scores):
    options = {"threshold": 0.8, "metrics": "detection_delay", "shifts": 0}
    return ce.evaluate_anomalies(labels, scores, **options).summary().value[0]


@pytest.mark.parametrize("rows", [[5, 4, 3, 2, 1, 0], [3, 0, 2, 5, 1, 4]])
@pytest.mark.parametrize(
    "times",
    [
        {"timestamp": HOURS},
        {"ds": HOURS},
        {"Zeit": HOURS.strftime("%d.%m.%Y %H:%M")},
        {"Date": HOURS.date, "Time": HOURS.strftime("%H:%M")},
        {"step": range(6)},
    ],
    ids=str,
)
def test_rows_are_put_in_the_order_of_time(cli, rows, times):
    labels = pd.DataFrame(times | {"label": LABELS})
    scores = pd.DataFrame(times | {"score": SCORES})
    for ours, theirs in [(rows, rows), (rows, range(6)), (range(6), rows)]:
        labels.loc[ours].to_csv("y.csv", index=False)
        scores.loc[theirs].to_csv("s.csv", index=False)
        assert delay("y.csv", "s.csv") == 0
    interval = "1,4" if "step" in times else "2024-03-25 01:00,2024-03-25 04:00"
    assert delay(file(f"start,end/{interval}"), "s.csv") == 0
    with raises(ce.InputError, match="not in the order of time"):
        delay(LABELS, "s.csv")


def test_an_index_of_dates_counts_as_times():
    long = pd.DataFrame({"detector": "A", "score": SCORES}, HOURS)
    assert delay(pd.Series(LABELS, HOURS), long[::-1]) == 0
    truth = pd.DataFrame({"timestamp": HOURS, "label": LABELS})
    assert delay(truth, pd.Series(SCORES, HOURS)[::-1]) == 0
    with raises(ce.InputError, match="no label"):
        delay(truth, pd.Series(SCORES, HOURS + pd.Timedelta(days=9)))
    with raises(ce.InputError, match="sort_index"):
        ce.detection_delay(pd.Series(LABELS, HOURS)[::-1], LABELS)


def test_steps_keep_their_own_numbers(cli):
    scores = file("step,score/10,.1/11,.1/12,.9/13,.1/14,.1", "s.csv")
    assert delay(file("start,end/11,13"), scores) == 1
    assert delay(file("start,end,label/11,13,spike"), scores) == 1
    pd.Series(SCORES, name="score")[::-1].to_csv("s.csv")
    with raises(ce.InputError, match="reordered"):
        delay(LABELS, "s.csv")


@pytest.mark.parametrize(
    ("log", "alerts", "options"),
    [
        (f"Incidents March 2024/{LOG}", f"# Exported: 2024-04-01/{ALERTS}", []),
        (f"March 2024/{LOG}", f'Alerts/""/{ALERTS}', []),
        (
            "Start Date,Start Time,End Date,End Time"
            "/2024-03-25,10:00,2024-03-25,11:00/2024-03-26,10:00,2024-03-26,11:00",
            "time,alarm/25|Mar|24 10:20 AM,cpu/26|Mar|24 10:30 AM,io/26|Mar|24 6:00 PM,io",
            [],
        ),
        (
            LOG,
            "Time (UTC)/2024-03-25 09:20/2024-03-26 09:30/2024-03-26 17:00",
            ["--tz", "Europe/Berlin"],
        ),
        (
            LOG.replace("start,end", "Start (UTC+2),End (UTC+2)"),
            "timestamp/2024-03-25 09:20 +0100 CET/2024-03-26 08:30 utc/2024-03-26 16:00Z",
            [],
        ),
        (
            LOG.replace("end", "end,timezone").replace("11:00", "11:00,Asia|Tokyo"),
            "time_utc/2024-03-25 01:20/2024-03-26 01:30/2024-03-26 09:00",
            [],
        ),
        (
            "start,end/2024-03-25,2024-03-25/2024-03-26,2024-03-26",
            ALERTS.replace("26 18", "27 18"),
            ["--after", "1d"],
        ),
    ],
)
def test_exports_of_logs_and_alerts(cli, log, alerts, options):
    (row,) = cli("incidents", file(log, "log.csv"), file(alerts), *options)
    assert (row["caught"], row["missed"], row["false_pages"]) == (2, 0, 1)


def with_column(name, *cells):
    lines = zip(ALERTS.split("/"), [name, *cells], strict=True)
    return "/".join(f"{line},{cell}" for line, cell in lines)


@pytest.mark.parametrize(
    ("log", "alerts", "cause"),
    [
        (LOG, with_column("acknowledged", "no", "yes", "no"), "may be a score"),
        (LOG, with_column("anomaly", 1, 1, 1), "may be a score"),
        (LOG, with_column("detector", "a", "b", "a"), "several detectors"),
        (LOG, with_column("status", "firing", "resolved", "firing"), "recoveries"),
        (LOG, with_column("tz", "UTC", "Asia|Tokyo", "UTC"), "in the zones"),
        (LOG, "Time (EST)/2024-03-25 10:20", "not unique"),
        (LOG, "time/24-03-25 10:20", "four digits"),
        ("start,end/2024-03-25,2024-03-25", ALERTS, "days without times"),
        ("start,downtime (min)/2024-03-25 10:00,60", ALERTS, "may say when"),
        (
            "start,Fixed/2024-03-25 10:00,2024-03-25 11:00/2024-03-26 10:00,ongoing",
            ALERTS,
            "may say when",
        ),
        (
            'start,title/2024-03-25 10:00,"DB down/2024-03-26 10:00,disk 5" full',
            ALERTS,
            "quotation mark in row 2",
        ),
    ],
)
def test_doubtful_logs_and_alerts(cli, log, alerts, cause):
    assert cause in cli.refusal("incidents", file(log, "log.csv"), file(alerts))


def test_notes_on_logs(cli):
    alerts = file(with_column("service", "api", "web", "api"))
    log = file('start,service,title/2024-03-25 10:00,"api, web","two/lines"', "log.csv")
    notes = " ".join(ce.score_alerts(log, alerts).notes)
    assert (
        "No alert or score is for api, web" in notes and "without a length: 1" in notes
    )
    assert "names no service" in ce.score_alerts(file(LOG, "log.csv"), alerts).notes[0]
    assert "'1,5h'" in cli.refusal("incidents", "log.csv", alerts, "--before", "1,5h")


@pytest.mark.parametrize(
    ("found", "cause"),
    [
        ("changepoint/~100/200/300", "row 2"),
        ("changepoint/100/NaN/300", "nan"),
        ("run,changepoint/1,100/1,NaN", "nan"),
        ("Segmentation fault", "only the text"),
        ("step,is_change/" + "/".join(f"{i},0" for i in range(400)), "from_flags"),
    ],
    ids=lambda text: text[:20],
)
def test_doubtful_detections(cli, found, cause):
    truth = file("100 200 300", "t.txt")
    assert cause in cli.refusal("changepoint", truth, file(found), "--length", 400)


@pytest.mark.parametrize("dots", ["500/1.000/2.000", "1.000/2.000", "point/500/1.000"])
def test_a_dot_may_group_thousands_of_steps(cli, dots):
    arguments = file("500 1000 2000", "t.txt"), file(dots), "--length", 5000
    assert "'1.000', where the dot" in cli.refusal("changepoint", *arguments)
    with raises(ce.InputError, match="where the dot"):
        ce.labels_from_intervals(file("start;end/1.000;2.000"), n=5000)


def test_a_dot_that_cannot_group_thousands(cli):
    files = file("500 1000", "t.txt"), file("500.000/1000.000")
    assert cli("changepoint", *files, "--length", 5000)[0]["value"] == 1
    assert ce.read_table(file("score/1.000/0/2"))["score"].tolist() == [1, 0, 2]


def test_points_in_a_column_named_index(cli):
    files = file("100 200 300", "t.txt"), file("index,score/100,3/200,4/300,7")
    assert cli("changepoint", *files, "--length", 400)[0]["value"] == 1


def test_only_detectors_and_series_are_compared(cli):
    ranked = cli("compare", file("subject,A,B/1,.5,.6/2,.6,.7/3,.1,.3"))
    assert [row["detector"] for row in ranked] == ["B", "A"]
    table = pd.DataFrame({"A": [3, 9, 4], "B": [2.5, 8.5, 1]})
    assert list(ce.compare(table.reset_index()).ranks.index) == ["A", "B"]
    assert "summary" in cli.refusal("compare", file("series,A,B/a,1,2/b,3,4/Mean,2,3"))
    assert "row 2" in cli.refusal("compare", file("series,A,B/z,timeout,error/a,1,2"))


def test_polars_keeps_its_zone():
    log = [("2024-03-25 10:00+01:00", "2024-03-25 11:00+01:00")]
    alerts = pl.Series([datetime(2024, 3, 25, 9, 30, tzinfo=UTC)])
    assert ce.score_alerts(log, alerts).caught == 1
    assert ce.score_alerts(log, alerts.to_frame("timestamp").lazy()).caught == 1
    local = HOURS.tz_localize("Europe/Berlin")
    scores = pl.from_pandas(pd.DataFrame({"timestamp": local, "score": SCORES}))
    assert delay(pd.Series(LABELS, local), scores.reverse().lazy()) == 0


def test_slips_in_python(cli):
    log, alerts, scores = file(LOG, "log.csv"), file(ALERTS), np.array(SCORES)
    for slip in [
        lambda: ce.score_alerts(log, {"A": [1], "B": [1, 2]}),
        lambda: ce.score_alerts(log, alerts, columns=["start", "end"]),
        lambda: ce.score_alerts(log, alerts).compare([]),
        lambda: ce.evaluate_anomalies(LABELS, scores, threshold=scores),
        lambda: ce.evaluate_anomalies(
            LABELS, scores, validation=(LABELS, scores > 0.8)
        ),
        lambda: ce.labels_from_intervals([(1, 3)], 10**10),
    ]:
        with raises(ce.InputError):
            slip()


def test_a_metric_label_stays_text_in_the_diagram(cli):
    outputs = {"a": {"x": LABELS}, "b": {"x": LABELS[::-1]}}
    metrics = {"cost_$_per_$": "point_f1"}
    ce.evaluate_anomalies({"x": LABELS}, outputs, metrics=metrics).compare().save(
        "c.html"
    )
    assert "cost_$_per_$" in Path("c.html").read_text()


def test_folders(cli):
    for folder, values in {"truth": LABELS, "mine": SCORES}.items():
        Path(folder).mkdir()
        np.savetxt(f"{folder}/pump.txt", values)
    Path("mine/Thumbs.db").write_bytes(b"\0\1")
    assert cli("anomaly", "truth", "mine")[0]["series"] == 1
    Path("truth/pump.txt").rename("truth/S\u00fcd.txt")
    Path("mine/pump.txt").rename("mine/Su\u0308d.txt")
    assert cli("anomaly", "truth", "mine")[0]["series"] == 1
    assert "among them" in cli.refusal("anomaly", "truth", "mine", "-o", "mine/r.csv")


def test_beating_shifts_but_not_random_scores_is_said():
    labels = np.repeat(np.random.default_rng(0).random(100) < 0.2, 100)
    scores = np.zeros(len(labels))
    for start in ce.segment_table(labels, labels).start[:8]:
        scores[start : start + 100] = 2
    report = ce.evaluate_anomalies(labels, scores, metrics="point_adjusted_f1")
    (row,) = report.summary().itertuples()
    assert row.verdict == "beats chance" and row.value < row.chance
    assert "no better than the chance level" in " ".join(report.notes)
