"""Alerts against incident logs: the cases that go wrong in silence elsewhere."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx, raises

import cpd_eval as ce

DAY = "2024-01-01"


def at(*clocks):
    return [f"{DAY} {clock}" for clock in clocks]


def hourly(*scores, start=DAY):
    return pd.Series(scores, pd.date_range(start, periods=len(scores), freq="h"))


def minutes(result):
    return (result.table.time_to_detect.dt.total_seconds() / 60).fillna(-1).tolist()


OVERLAPPING = [at("10:00", "12:00"), at("11:00", "13:00")]


def test_overlapping_incidents_stay_apart():
    assert minutes(ce.score_alerts(OVERLAPPING, at("12:30"))) == [-1, 90]
    assert minutes(ce.score_alerts(OVERLAPPING[::-1], at("12:30"))) == [90, -1]


def test_a_page_is_judged_by_its_beginning():
    result = ce.score_alerts(OVERLAPPING, [at("10:30", "12:30")])
    assert minutes(result) == [30, -1] and result.table.note[1] == "already in alarm"


def test_an_instant_counts_and_an_end_does_not():
    result = ce.score_alerts(
        [at("10:00", "10:00"), at("14:00", "15:00")], at("10:00", "15:00")
    )
    assert (minutes(result), result.false_pages) == ([0, -1], 1)
    assert result.unmatched.start.tolist() == [pd.Timestamp(f"{DAY} 15:00")]


@pytest.mark.parametrize("end", [None, "", "Ongoing", np.nan])
def test_an_open_incident(end):
    for alerts in (at("15:00"), hourly(*[0] * 15, 1, 0, 0)):
        result = ce.score_alerts([(f"{DAY} 10:00", end)], alerts)
        assert minutes(result) == [300] and result.table.note[0] == "open"


@pytest.mark.parametrize(
    ("row", "options", "cause"),
    [
        (f"{DAY} 12:00,{DAY} 11:00", [], "row 3 .* an end before its start"),
        (f"10:30,{DAY} 11:00", [], "row 3 has '10:30', which is not a full date"),
        (f"{DAY} 10:00 EST,", [], "row 3 .* not unique"),
        (f",{DAY} 11:00", [], "row 3 has no start"),
        ("2024-10-27 02:30,", ["--tz", "Europe/Berlin"], "row 3 .* Add its offset"),
        ("03/04/2024,05/04/2024", [], "row 3 .* --day-first"),
        ("0224-01-01 10:00,", [], "row 3"),
    ],
)
def test_errors_name_the_file_and_row(cli, row, options, cause):
    Path("log.csv").write_text(f"start,end\n{DAY} 01:00,{DAY} 02:00\n{row}\n")
    Path("alerts.txt").write_text(f"{DAY} 01:30")
    assert pd.Series(
        [cli.refusal("incidents", "log.csv", "alerts.txt", *options)]
    ).str.contains(f"log.csv: {cause}")[0]


def test_gaps_are_not_monitored():
    day = [0] * 5 + [1] + [0] * 18
    scores = pd.concat([hourly(*day), hourly(*day, start="2024-01-10")])
    result = ce.score_alerts(
        [("2024-01-05 10:00", "2024-01-05 11:00")], scores, threshold=0.5
    )
    assert (result.unobserved, result.missed, result.false_pages_per_day) == (1, 0, 1)


def test_zones():
    with raises(ce.InputError, match="--tz"):
        ce.score_alerts(at("10:00"), at("09:00Z"))
    assert ce.score_alerts(at("10:00"), at("09:00Z"), tz="Europe/Berlin").caught == 1
    assert ce.score_alerts(at("10:00 UTC+2"), at("08:00Z")).caught == 1
    assert ce.score_alerts(at("10:00Z"), [1704103200]).caught == 1


def test_one_row_settles_the_order_of_day_and_month():
    for log in (
        ["03/04/2024", "05/04/2024", "25/04/2024"],
        [("03/04/2024", "25/04/2024")],
    ):
        assert set(ce.score_alerts(log, []).table.start.dt.month) == {4}


def test_thresholds_from_a_budget():
    log = [at("04:00", "05:00"), at("07:00", "08:00")]
    result = ce.alert_threshold(log, hourly(1, 1, 5, 1, 9, 1, 1, 1), 0)
    assert (result.threshold, result.caught) == (9, 1)
    always_on = [at("00:00", "01:00")], hourly(1, 1, 5, 1, 1, 1, 1, 1), 0
    assert ce.alert_threshold(*always_on).threshold is None
    assert ce.alert_threshold(*always_on, max_alarm_share=1).threshold == 1
    assert [
        ce.score_alerts([], hourly(9, 5, 9, 1), threshold=t).false_pages for t in (9, 5)
    ] == [2, 1]


def test_a_threshold_is_chosen_earlier_and_reported_later():
    scores = hourly(1, 8, 1, 1, 1, 1, 1, 9, 1, 7, 1, 1)
    log = [at("01:00", "02:00"), at("09:00", "10:00")]
    result = ce.alert_threshold(log, scores, 0, split=f"{DAY} 06:00")
    assert (
        result.threshold,
        result.caught,
        result.missed,
        result.false_pages_per_day,
    ) == (8, 0, 1, 4)
    assert "exceeded" in str(result) and "optimistic" not in str(result)
    with raises(ce.InputError, match="no data in that period"):
        ce.alert_threshold(log, scores, 0, split="2025-01-01")


def test_no_alerts():
    result = ce.score_alerts([at("10:00", "11:00")], [])
    assert result.missed == 1 and pd.isna(result.summary().time_to_detect[0])


def test_repeated_times_keep_the_highest_score():
    scores = pd.DataFrame(
        {"timestamp": at("11:00", "10:00", "10:00"), "score": [0.1, 0.2, 0.9]}
    )
    result = ce.score_alerts([], scores, threshold=0.5)
    assert result.pages.start.dt.hour.tolist() == [10] and "repeat" in result.notes[0]


def test_services_are_apart(cli):
    Path("log.csv").write_text(f"service,start,end\nNA,{DAY} 10:00,{DAY} 11:00\n")
    Path("eu.csv").write_text(f"service,timestamp\nEU,{DAY} 10:30\n")
    Path("na.csv").write_text(f"service,timestamp\n na,{DAY} 10:30\n")
    rows = cli("incidents", "log.csv", "eu.csv", "na.csv", "-o", "both.html")
    assert [(row["missed"], row["false_pages"]) for row in rows] == [(1, 1), (0, 0)]
    assert "too few to tell" in Path("both.html").read_text()


def test_paired_test():
    times = at(*(f"{hour:02}:00" for hour in range(1, 24, 3)))
    some, everything = ce.score_alerts(times, times[:5]), ce.score_alerts(times, times)
    assert some.compare(everything).p_value == 0.25 and "too few to tell" in str(
        some.compare(everything)
    )
    assert "second catches more" in str(ce.score_alerts(times, []).compare(everything))
    tickets = times * 3
    assert (
        ce.score_alerts(tickets, times[:5])
        .compare(ce.score_alerts(tickets, times))
        .p_value
        == 0.25
    )
    with raises(ce.InputError, match="different incidents"):
        some.compare(ce.score_alerts(tickets, times))


def test_a_sample_covers_its_interval():
    result = ce.score_alerts([at("10:30", "10:45")], hourly(*[0] * 10, 1, 0))
    assert (minutes(result), result.false_pages) == ([0], 0)


def test_grouping_and_tolerances():
    log, alerts = (
        [at("10:00", "11:00")],
        at("09:50", "10:05", "11:05", "15:00", "15:15"),
    )
    assert ce.score_alerts(log, alerts).false_pages == 4
    grouped = ce.score_alerts(log, alerts, gap="15min", period=(DAY, "2024-01-03"))
    assert (
        grouped.caught,
        grouped.false_pages_per_day,
        grouped.unmatched.early.sum(),
    ) == (0, 1.5, 1)
    assert grouped.alarm_share == approx((10 + 15 + 30) / (47 * 60))
    assert minutes(
        ce.score_alerts(log, alerts, before="10min", after=pd.Timedelta("6min"))
    ) == [-10]
    with raises(ce.InputError, match="duration"):
        ce.score_alerts(log, alerts, after=10)


def test_chance_is_the_pages_shifted():
    rng = np.random.default_rng(0)
    flags = (rng.random(300) < 0.05).astype(int)
    starts = rng.choice(290, 6, replace=False)
    scores = hourly(*flags)
    result = ce.score_alerts(
        [(scores.index[i], scores.index[i + 8]) for i in starts], scores
    )
    begins = np.flatnonzero(np.diff(flags, prepend=0) == 1)
    moved = [(begins + j * 300 // 101) % 300 for j in range(1, 101)]
    caught = [
        sum(((i <= each) & (each < i + 8)).any() for i in starts) for each in moved
    ]
    assert result.chance == approx(np.mean(caught))
    assert result.p_value == approx(
        (1 + sum(count >= result.caught for count in caught)) / 101
    )


def test_scores_are_never_taken_for_alerts():
    table = pd.DataFrame({"time": at("10:00", "11:00"), "cpu": [0.2, 0.9]})
    with raises(ce.InputError, match="Give a threshold"):
        ce.score_alerts(at("11:10"), table)
    assert ce.score_alerts(at("11:10"), table, threshold=0.5).caught == 1


def test_budget_on_the_command_line(cli):
    pd.DataFrame([at("04:00", "05:00")], columns=["Began", "Fixed"]).to_excel(
        "log.xlsx", index=False
    )
    hourly(1, 1, 5, 1, 9, 1, 1, 1).rename("score").to_frame().to_parquet(
        "scores.parquet"
    )
    assert "--end-column" in cli.refusal(
        "incidents", "log.xlsx", "scores.parquet", "--threshold", "3"
    )
    (row,) = cli(
        "incidents",
        "log.xlsx",
        "scores.parquet",
        "--false-pages",
        "2/week",
        "--end-column",
        "fixed",
    )
    assert (row["threshold"], row["caught"], row["time_to_detect"]) == (9, 1, 0)


def test_intervals_as_labels_on_the_command_line(cli):
    hourly(1, 2, 9, 8, 3, 4).rename_axis("time").to_csv("scores.csv", header=["score"])
    Path("times.csv").write_text(f"Start;End\n01.01.2024 02:00;{DAY} 04:00\n")
    Path("steps.json").write_text("[[2, 4]]")
    for labels in ("times.csv", "steps.json"):
        assert (
            cli(
                "anomaly",
                labels,
                "scores.csv",
                "--metric",
                "point_f1",
                "--threshold",
                "4",
            )[0]["value"]
            == 0.8
        )
