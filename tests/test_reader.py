"""Files as people save them give the same result as clean ones."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import raises

import cpd_eval as ce
from cpd_eval.io import files, tables

TIMES = pd.date_range("2024-03-25 09:00", periods=6, freq="h")
TABLES = {
    "labels": pd.DataFrame({"timestamp": TIMES, "label": [0, 0, 1, 1, 0, 0]}),
    "scores": pd.DataFrame(
        {"timestamp": TIMES, "score": [0.25, 0.1, 1.75, 0.3, 0.5, 0.125]}
    ),
    "points": pd.DataFrame(
        {"series": ["Süd", "Süd", "NA"], "changepoint": [28, 70, 5]}
    ),
    "log": pd.DataFrame(
        {"start": TIMES[[0, 2]], "end": TIMES[[1, 4]], "title": ["Süd, disk", "a;b"]}
    ),
}


def text(change=str, encoding="utf-8", **options):
    def save(table, stem):
        Path(f"{stem}.csv").write_bytes(
            change(table.to_csv(**{"index": False} | options)).encode(encoding)
        )
        return f"{stem}.csv"

    return save


def other(suffix, write):
    def save(table, stem):
        write(table, f"{stem}{suffix}")
        return f"{stem}{suffix}"

    return save


def sheet_with_title(table, path):
    with pd.ExcelWriter(path) as writer:
        table.to_excel(writer, index=False, startrow=3, startcol=1)
        writer.sheets["Sheet1"]["A1"] = "Export of March 2024"
        writer.book.create_sheet("Empty")


def header(change):
    return text(
        lambda saved: "\n".join([change(saved.split("\n")[0]), *saved.split("\n")[1:]])
    )


WAYS = {
    "tabs": text(sep="\t"),
    "bars": text(sep="|"),
    "decimal commas": text(sep=";", decimal=","),
    "quoted decimal commas": text(decimal=","),
    "all quoted": text(quoting=1),
    "byte order mark": text(encoding="utf-8-sig"),
    "utf-16": text(encoding="utf-16", sep="\t"),
    "windows": text(encoding="cp1252", lineterminator="\r\n"),
    "old mac": text(lineterminator="\r"),
    "separator hint": text(lambda saved: "sep=;\n" + saved, sep=";"),
    "header case": header(str.upper),
    "header spaces": header(lambda names: f" {names.replace(',', ' , ')} "),
    "title": text(lambda saved: "Pump 7, March\n\n" + saved),
    "padded title": text(
        lambda saved: "Pump 7;;\nExported;2024-04-01;\n;;\n" + saved, sep=";"
    ),
    "empty rows": text(lambda saved: "\n" + saved.replace("\n", "\n\n,\n")),
    "trailing separators": text(lambda saved: saved.replace("\n", ",\n")),
    "saved index": text(index=True),
    "day first": text(date_format="%d/%m/%Y %H:%M"),
    "month first": text(date_format="%m/%d/%y %I:%M %p"),
    "dotted": text(date_format="%d.%m.%Y %H:%M:%S"),
    "month names": text(date_format="%b %d, %Y %H:%M"),
    "iso": text(date_format="%Y-%m-%dT%H:%M:%S.000"),
    "xlsx": other(".xlsx", lambda table, path: table.to_excel(path)),
    "xlsx with a title": other(
        ".XLSX",
        lambda table, path: (
            sheet_with_title(table, "t.xlsx"),
            Path("t.xlsx").rename(path),
        ),
    ),
    "parquet": other(".parquet", lambda table, path: table.to_parquet(path)),
    "json records": other(
        ".json",
        lambda table, path: table.to_json(path, orient="records", date_format="iso"),
    ),
    "json columns": other(
        ".json", lambda table, path: table.to_json(path, date_format="iso")
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_kind_of_file(cli, way):
    Path("clean").mkdir()
    clean = {name: text()(table, f"clean/{name}") for name, table in TABLES.items()}
    lengths = ["--length", "Süd=100", "--length", "NA=10"]
    commands = {
        "labels": lambda file: ("anomaly", file, clean["scores"], "--shifts", 5),
        "scores": lambda file: ("anomaly", clean["labels"], file, "--shifts", 5),
        "points": lambda file: ("changepoint", clean["points"], file, *lengths),
        "log": lambda file: ("incidents", file, clean["scores"], "--threshold", 0.4),
    }
    for name, command in commands.items():
        assert cli(*command(WAYS[way](TABLES[name], name))) == cli(
            *command(clean[name])
        ), name


def read(saved, name="file.csv"):
    Path(name).write_text(saved)
    return ce.read_table(name)


@pytest.mark.parametrize(
    "saved",
    [
        "0 1 1",
        "0,1,1\n",
        "[0, 1, 1]",
        "0;1;1",
        "0\n1\n1",
        "0.0\n\n1.0\n1.0\n\n",
        "label\nFALSE\nTRUE\ntrue",
        "normal\nAnomaly\nanomaly",
        "Is anomaly\nno\nyes\nyes",
        "# label\n0\n1\n1",
        ",0\n0,0\n1,1\n2,1",
        "My labels\nanomaly\n0\n1\n1",
    ],
)
def test_a_single_column(cli, saved):
    assert read(saved).to_numpy().tolist() == [[0], [1], [1]]


def test_numbers(cli):
    assert read("score\n0,5\n1\n-2,25e-1").score.tolist() == [0.5, 1, -0.225]
    assert read("0.5 1\n0.25 0").to_numpy().tolist() == [[0.5, 1], [0.25, 0]]
    for gap in ('""', "NaN", "nan", "NA", "#N/A"):
        assert read(f"score\n{gap}\n1\n{gap}\n2").score.isna().tolist() == [
            True,
            False,
            True,
            False,
        ]
    assert read("service,x\nNA,1\nEU,2").service.tolist() == ["NA", "EU"]
    values = np.random.default_rng(0).normal(size=2000)
    for decimal in ".,":
        assert (
            read(pd.Series(values, name="s").to_csv(sep=";", decimal=decimal)).s
            == values
        ).all()


def test_rows_are_matched_by_time(cli):
    text()(TABLES["labels"], "labels")
    expected = cli("anomaly", "labels.csv", text()(TABLES["scores"], "scores"))
    assert (
        cli("anomaly", "labels.csv", text()(TABLES["scores"][::-1], "scores"))
        == expected
    )
    assert "--nan drop" in cli.refusal(
        "anomaly", "labels.csv", text()(TABLES["scores"][1:], "scores")
    )
    assert (
        cli("anomaly", "labels.csv", "scores.csv", "--nan", "drop")[0]["value"]
        == expected[0]["value"]
    )

    repeated = {
        name: TABLES[name].assign(timestamp=TIMES[[0, 1, 1, 2, 3, 4]])
        for name in ("labels", "scores")
    }
    assert (
        cli("anomaly", *(text()(table, name) for name, table in repeated.items()))
        == expected
    )
    assert "row 4 of the labels repeats" in cli.refusal(
        "anomaly", "labels.csv", text()(TABLES["scores"], "scores")
    )


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ('score\n"1,234"\n"2,500"\n7', "decimals or thousands"),
        ("0,5\n0,7\n0,1", "add a header"),
        ("score,Score\n1,2", "could be the score column"),
        ("score,score\n1,2\n3,4\n5,6", "could be the score column"),
        ("score\n1\n2\nTotal: 3", "row 4"),
        ('a,score\n"1,2\n3,4', "do not fit"),
        ("\0\1\2", "not text"),
    ],
)
def test_what_is_ambiguous_is_refused(cli, saved, cause):
    Path("y.txt").write_text("0 1 0")
    Path("s.csv").write_text(saved)
    message = cli.refusal("anomaly", "y.txt", "s.csv")
    assert cause in message and "s.csv" in message


def test_several_sheets_need_a_choice(cli):
    with pd.ExcelWriter("book.xlsx") as writer:
        for name in ("labels", "scores"):
            TABLES[name].to_excel(writer, sheet_name=name)
    with raises(ce.InputError, match="--sheet"):
        ce.read_table("book.xlsx")
    assert list(ce.read_table("book.xlsx", sheet="scores")) == ["timestamp", "score"]


def test_limits(cli, monkeypatch):
    with raises(ce.InputError, match="nested over 20"):
        read("[" * 100_000, "deep.json")
    assert read(json.dumps({"text": ["[" * 99 + '"']}), "brackets.json").shape == (1, 1)
    np.save("objects.npy", np.array([{}]))
    with raises(ce.InputError, match="not a plain array"):
        ce.read_table("objects.npy")
    with open("huge.csv", "wb") as sparse:
        sparse.truncate(files.MAX_TEXT_BYTES + 1)
    with raises(ce.InputError, match="the limit is 2,000,000,000"):
        ce.read_table("huge.csv")
    with zipfile.ZipFile("packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 10**6)
    monkeypatch.setattr(tables, "MAX_TEXT_BYTES", 10**5)
    with raises(ce.InputError, match="bytes unpacked"):
        ce.read_table("packed.xlsx")
