"""Every form of a result: complete, marked where optimistic, and safe with any name."""

import csv
import json
import os
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import raises

import cpd_eval as ce

NAMES = [
    "=cmd|' /C calc'!A0",
    "<img src=x onerror=alert(1)>",
    r"$\nope$ & 50%_{x}",
    "a|b\n\x1b[2J",
    "検出器 " * 12,
]
STORED = Path(__file__).parent / "stored"


def results():
    rng = np.random.default_rng(0)
    labels = {name: np.repeat(rng.random(30) < 0.3, 4) for name in [*NAMES, 7]}
    scores = {
        name: {series: rng.normal(y) for series, y in labels.items()} for name in NAMES
    }
    report = ce.evaluate_anomalies(labels, scores, shifts=20)
    points = ce.evaluate_changepoints(
        [50], dict.fromkeys(NAMES, ()), 100, metrics=["hausdorff", "mean_distance"]
    )
    hours = pd.date_range("2024-10-26", periods=48, freq="h", tz="Europe/Berlin")
    log = pd.DataFrame(
        {
            "start": hours[[3, 9, 20, 30, 40]],
            "end": [*hours[[4, 12, 20, 31]], None],
            "title": NAMES,
        }
    )
    alerts = ce.alert_threshold(
        log, pd.Series(rng.random(48), hours), 5, max_alarm_share=0.5, name=NAMES[0]
    )
    return {
        "report": report,
        "points": points,
        "comparison": report.compare("segment_f1"),
        "alerts": alerts,
    }


RESULTS = results()
every_result = pytest.mark.parametrize("result", RESULTS.values(), ids=RESULTS)


def saved(result, path):
    result.save(path)
    return path.read_text("utf-8")


@every_result
def test_json_opens_whole(result, tmp_path):
    json.loads(saved(result, tmp_path / "r.json"), parse_constant=pytest.fail)
    loaded = type(result).load(tmp_path / "r.json")
    for name, value in vars(result).items():
        if isinstance(value, pd.DataFrame):
            ours, theirs = (
                each.drop(columns="left_out", errors="ignore")
                for each in (getattr(loaded, name), value)
            )
            pd.testing.assert_frame_equal(
                ours, theirs, check_dtype=False, check_exact=True
            )
        else:
            assert getattr(loaded, name) == value
    assert str(loaded) == str(result)
    assert saved(loaded, tmp_path / "again.json") == saved(result, tmp_path / "r.json")


@pytest.mark.parametrize("kind", ["Report", "Comparison", "AlertReport", "Benchmark"])
def test_format_version_1_still_opens(kind, tmp_path):
    """These files are never regenerated: they stand for what users have stored."""
    loaded = getattr(ce, kind).load(STORED / f"{kind}-1.json")
    assert json.loads(saved(loaded, tmp_path / "r.json")) == json.loads(
        (STORED / f"{kind}-1.json").read_text()
    )
    assert "<h2>Method</h2>" in saved(loaded, tmp_path / "r.html")


def test_what_is_not_a_report(tmp_path):
    content = json.loads(saved(RESULTS["report"], tmp_path / "r.json"))
    for changed, cause in [
        ([1], "not a saved result"),
        (content | {"version": 2}, "Upgrade"),
        (content | {"fields": {}}, "damaged"),
    ]:
        (tmp_path / "r.json").write_text(json.dumps(changed))
        with raises(ce.InputError, match=cause):
            ce.Report.load(tmp_path / "r.json")


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.attributes, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.attributes += [(tag, *attribute) for attribute in attributes]

    def handle_data(self, data):
        self.text += data


@every_result
def test_names_stay_text(result, tmp_path):
    page = Tags(saved(result, tmp_path / "r.html"))
    links = [
        value
        for _, name, value in page.attributes
        if name in ("src", "href", "onerror")
    ]
    assert links and all(link.startswith("data:image/png") for link in links)
    assert NAMES[1] in page.text and NAMES[1] in Tags(result._repr_html_()).text

    cells = [
        cell
        for row in csv.reader(saved(result, tmp_path / "r.csv").splitlines(True))
        for cell in row
    ]
    assert "'" + NAMES[0] in cells and not any(cell.startswith("=") for cell in cells)
    assert r"\$\textbackslash{}nope\$ \& 50\%\_\{x\}" in saved(
        result, tmp_path / "r.tex"
    )
    markdown = saved(result, tmp_path / "r.md")
    assert r"\<img src=x" in markdown and r"a\|b" in markdown
    assert "\x1b" not in str(result) + markdown


@pytest.mark.parametrize("suffix", [".html", ".json", ".csv", ".md", ".tex", ".txt"])
@pytest.mark.parametrize("name", ["report", "comparison", "alerts"])
def test_a_test_tuned_figure_is_marked_in_every_form(name, suffix, tmp_path):
    assert "optimistic" in saved(RESULTS[name], tmp_path / f"r{suffix}")


def test_text_fits_a_terminal():
    assert max(map(len, str(RESULTS["report"]).splitlines())) <= 80


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(path, text, *arguments, **options):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    target = tmp_path / "r.csv"
    target.write_text("old")
    monkeypatch.setattr(Path, "write_text", full_disk)
    with raises(ce.InputError, match="No space"):
        RESULTS["report"].save(target)
    assert os.listdir(tmp_path) == ["r.csv"] and target.read_text() == "old"
