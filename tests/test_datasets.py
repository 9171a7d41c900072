"""Loaders, against a loopback server and against folders in the owners' layouts."""

import hashlib
import json
import os
import shutil
import uuid
import zipfile
from pathlib import Path

import mirror
import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx, raises

import cpd_eval as ce
from cpd_eval.datasets.downloads import facts

SAMPLE = "001_NAB_id_1_Facility_tr_1007_1st_2014.csv"


def cached_files():
    return [
        file for file in Path(os.environ["CPD_EVAL_DATA"]).rglob("*") if file.is_file()
    ]


def test_files_are_fetched_one_by_one_and_once(server):
    tcpd = ce.datasets.load_tcpd()
    assert server.requests == [] and tcpd["nile"].values.shape == (100, 1)
    assert server.requests == [f"/{mirror.TCPD}/datasets/nile/nile.json"]
    assert (
        ce.datasets.load_tcpd()["nile"].index[28].year == 1899
        and len(server.requests) == 1
    )

    assert tcpd["apple"].annotations["6"] == [319] and tcpd.lengths["apple"] == 622
    with raises(ce.InputError, match="may not be passed on"):
        _ = tcpd["apple"].values
    assert (
        np.isnan(tcpd["uk_coal_employ"].values).sum() == 2
        and tcpd["global_co2"].index[0].year == 1600
    )
    for name in [name for name, row in facts("tcpd").items() if row["sha256"]]:
        assert tcpd[name].values.shape == (
            tcpd[name].n,
            int(facts("tcpd")[name]["dimensions"]),
        )


def test_restricted_series_load_from_ones_own_folder(tmp_path):
    (tmp_path / "datasets/apple").mkdir(parents=True)
    content = {
        "time": {"index": [0, 1]},
        "series": [{"raw": [1, 2]}, {"raw": [3, None]}],
    }
    (tmp_path / "datasets/apple/apple.json").write_text(json.dumps(content))
    for path in (tmp_path, tmp_path / "datasets"):
        np.testing.assert_array_equal(
            ce.datasets.load_tcpd(path)["apple"].values, [[1, 3], [2, np.nan]]
        )


class Truncated(mirror.Handler):
    def copyfile(self, source, target):
        target.write(source.read(100))


class Altered(mirror.Handler):
    def copyfile(self, source, target):
        target.write(source.read().replace(b"1", b"2"))


@pytest.mark.parametrize("handler", [Truncated, Altered, None])
def test_a_broken_download_leaves_nothing(
    server, owners, tmp_path, monkeypatch, handler
):
    with mirror.serve(
        owners if handler else tmp_path / "absent", handler or mirror.Handler
    ) as broken:
        monkeypatch.setenv("CPD_EVAL_MIRROR", broken.url)
        for load in (
            lambda: ce.datasets.load_tcpd()["nile"].values,
            lambda: ce.datasets.load_smd()["machine-1-1"].labels,
        ):
            with raises(
                ce.InputError,
                match=r"by hand and save it as .*(nile.json|machine-1-1.txt)",
            ):
                load()
    assert list(Path(os.environ["CPD_EVAL_DATA"]).iterdir()) == []


def test_a_full_cache_is_never_written_and_a_damaged_one_is_mended(server, monkeypatch):
    expected = ce.datasets.load_tcpd()["nile"].values
    (file,) = cached_files()
    file.write_text("{}")
    assert (ce.datasets.load_tcpd()["nile"].values == expected).all()

    def read_only(*arguments, **options):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr(os, "mkdir", read_only)
    assert (ce.datasets.load_tcpd()["nile"].values == expected).all() and len(
        server.requests
    ) == 2
    with raises(ce.InputError, match=r"Read-only.*CPD_EVAL_DATA"):
        _ = ce.datasets.load_tcpd()["ozone"].values


def test_tssb(server, data):
    for tssb in (ce.datasets.load_tssb(), ce.datasets.load_tssb(data / "tssb")):
        assert len(tssb) == 75
        assert (tssb["Chinatown"].n, tssb["Chinatown"].annotations) == (
            240,
            {"tssb": []},
        )
        assert (tssb.lengths["TwoLeadECG"], tssb.annotations["TwoLeadECG"]) == (
            471,
            {"tssb": [246]},
        )


def test_nab(server, data, nab, tmp_path):
    own, downloaded = ce.datasets.load_nab(data / "nab"), ce.datasets.load_nab()
    assert (len(own), len(downloaded)) == (3, 58)
    for name in own:
        assert (downloaded[name].labels == nab[0][name]).all() and len(
            downloaded[name].values
        ) == own[name].n

    shutil.copytree(data / "nab/labels", tmp_path / "nab/labels")
    with np.load(data / "nab/series.npz") as packed:
        all_times = np.split(packed["timestamp"], packed["offset"][1:-1])
    for name, times in zip(nab[0], all_times, strict=True):
        (tmp_path / "nab/data" / name).parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame({"timestamp": times, "value": 0}).to_csv(
            tmp_path / "nab/data" / name, index=False
        )
    labels = ce.datasets.load_nab(tmp_path / "nab").labels
    assert all((labels[name] == expected).all() for name, expected in nab[0].items())


def test_tsb_ad_and_its_leaderboard(server, data, reference):
    assert (
        len(ce.datasets.load_tsb_ad()) == 870
        and len(ce.datasets.load_tsb_ad(kind="M", subset="Tuning")) == 20
    )

    def detector(values):
        return abs(values[:, 0] - np.median(values))

    local = {"path": data / "tsb-ad", "published": data / "tsb-ad"}
    scores = {
        SAMPLE[:-4]: detector(ce.datasets.load_tsb_ad(data / "tsb-ad")[SAMPLE].values)
    }
    for board in (
        ce.tsb_ad_leaderboard(detector, **local),
        ce.tsb_ad_leaderboard(scores),
    ):
        assert board.detector[1] == "MOMENT (FT)" and len(board) == 34
        assert board.set_index("detector").vus_pr["yours"] == approx(
            reference["anomaly"]["real"]["tsb_ad"]["VUS-PR"], abs=1e-9
        )


def test_tsb_ad_reads_from_the_archive(server, tmp_path, monkeypatch):
    benchmark = ce.datasets.load_tsb_ad(kind="M")
    name = next(iter(benchmark))
    (tmp_path / "site/datasets").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "site/datasets/TSB-AD-M.zip", "w") as archive:
        archive.writestr(f"TSB-AD-M/{name}", "0,1,Label\n1.5,2,0\n,3,0\n4,5,1\n")
    with mirror.serve(tmp_path / "site") as site:
        monkeypatch.setenv("CPD_EVAL_MIRROR", site.url)
        assert benchmark[name].values.tolist() == [[1.5, 2], [4, 5]] and benchmark[
            name
        ].labels.tolist() == [0, 1]
    assert len(site.requests) == 1


def totals(labels):
    table = ce.segment_table(labels, labels)
    return len(labels), sum(map(len, labels.values())), table.length.sum(), len(table)


@pytest.mark.parametrize(
    ("craft", "reading", "train", "test"),
    [
        ("smap", "telemanom", 138_004, (54, 435_826, 55_972, 68)),
        ("smap", "ncad", 140_825, (55, 444_035, 57_079, 69)),
        ("smap", "omnianomaly", 135_183, (53, 427_617, 54_696, 67)),
        ("msl", "telemanom", 58_317, (27, 73_729, 7_766, 36)),
        ("msl", "omnianomaly", 58_317, (27, 73_729, 7_766, 36)),
        ("msl", "ncad", 58_317, (27, 73_729, 7_730, 36)),
    ],
)
def test_spacecraft_totals(server, craft, reading, train, test):
    data = getattr(ce.datasets, f"load_{craft}")(reading=reading)
    assert totals(data.labels) == test and len(server.requests) == 1
    if reading == "omnianomaly":
        assert (
            totals({"joined": np.concatenate(list(data.labels.values()))})[1:]
            == test[1:]
        )
    assert sum(data.split("train").lengths.values()) == train
    series = next(iter(data.values()))
    assert series.values.shape == (series.n, {"smap": 25, "msl": 55}[craft])
    assert set(data.split("train").labels.values()) == {None}


def test_smd(server, owners):
    smd = ce.datasets.load_smd()
    assert totals(smd.labels) == (28, 708_420, 29_444, 327)
    assert (
        all("test_label" in request for request in server.requests)
        and list(smd)[-1] == "machine-3-9"
    )
    assert smd["machine-1-6"].values.shape == (23_689, 38)
    train = ce.datasets.load_smd(owners / mirror.SMD, split="train")
    assert dict(train.lengths) == {"machine-1-6": 23_688, "machine-3-4": 23_687}


@pytest.mark.parametrize("name", ["smap", "msl", "smd"])
def test_no_validation_split(name):
    with raises(ce.InputError, match=r"no 'validation' split.*train, test"):
        getattr(ce.datasets, f"load_{name}")(split="validation")


def test_the_package_carries_the_owners_checksums(data):
    for file, row in facts("tsb-ad").items():
        assert (
            hashlib.sha256((data / "tsb-ad" / file).read_bytes()).hexdigest()
            == row["checksum"]
        )
    assert [len(facts(name)) for name in ("nab", "smd", "telemanom", "tssb")] == [
        59,
        84,
        165,
        76,
    ]


@pytest.mark.parametrize(
    "form", ["xlsx", "xlsx with a blank title", "csv", "csv with decimal commas"]
)
def test_swat(tmp_path, form):
    (tmp_path / "Physical").mkdir()
    for file, rows in {"Normal": 25, "Attack": 55}.items():
        marks = {12: "Attack", 47: "A ttack"} if file == "Attack" else {}
        table = [
            [None] * 4 if "blank" in form else [None, "P1", "P2", None],
            [" Timestamp", "FIT101", " MV101", "Normal/Attack"],
        ]
        table += [
            [f" 28/12/2015 9:00:{i:02} AM", i + 0.5, 2, marks.get(i, "Normal")]
            for i in range(rows)
        ]
        path = tmp_path / f"Physical/SWaT_Dataset_{file}_v0.{form.split()[0]}"
        if path.suffix == ".xlsx":
            book = openpyxl.Workbook()
            for row in table:
                book.active.append(row)
            book.save(path)
        else:
            text = "\n".join(
                ";".join("" if cell is None else str(cell) for cell in row)
                for row in table
            )
            path.write_text(
                text.replace(".", ",") if "commas" in form else text.replace(";", ",")
            )
    test = ce.datasets.load_swat(tmp_path)
    assert test["SWaT"].values.tolist() == [[35, 2], [45, 2], [52.5, 2]] and test[
        "SWaT"
    ].labels.tolist() == [0, 1, 0]
    assert test.split("validation")["SWaT"].labels.tolist() == [0, 1, 0]
    assert ce.datasets.load_swat(tmp_path / "Physical", split="train")["SWaT"].values[
        :, 0
    ].tolist() == [5, 15, 22.5]


def test_yahoo(tmp_path):
    steps = np.arange(21)
    plain = pd.DataFrame(
        {"timestamp": steps, "value": steps / 2, "is_anomaly": 1 * (steps == 12)}
    )
    rich = plain.set_axis(["timestamps", "value", "anomaly"], axis=1).assign(
        changepoint=1, trend=0, noise=0
    )
    files = {
        "A1Benchmark/real_10": plain.assign(value="damaged"),
        "A1Benchmark/real_2": plain,
        "A3Benchmark/A3Benchmark-TS1": rich,
        "A3Benchmark/A3Benchmark_all": rich.drop(columns="value"),
    }
    for name, table in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    test = ce.datasets.load_yahoo(tmp_path)
    assert list(test) == ["real_2", "real_10", "A3Benchmark-TS1"]
    assert all(
        np.flatnonzero(labels).tolist() == [2] for labels in test.labels.values()
    )
    assert [
        test.split(split)["A3Benchmark-TS1"].values[0, 0] for split in test.splits
    ] == [0, 3, 5]


@pytest.mark.filterwarnings("ignore::pandas.errors.PerformanceWarning")
def test_kpi(tmp_path):
    ids = [uuid.UUID(int=2), uuid.UUID(int=1)]
    table = pd.DataFrame(
        {
            "timestamp": np.tile(np.arange(90)[::-1], 2),
            "value": np.arange(180.0),
            "label": 0,
            "KPI ID": np.repeat(ids, 90),
        }
    )
    table.to_csv(tmp_path / "phase2_train.csv.zip", index=False)
    train = ce.datasets.load_kpi(tmp_path, split="train")
    assert (
        list(train) == sorted(map(str, ids)) and train[str(ids[0])].values[0, 0] == 89
    )
    assert [
        set(train.split(split).lengths.values()) for split in ("train", "validation")
    ] == [{62}, {28}]

    table.to_hdf(tmp_path / "truth.hdf", key="df")
    with zipfile.ZipFile(tmp_path / "phase2_ground_truth.hdf.zip", "w") as archive:
        archive.write(tmp_path / "truth.hdf", "phase2_ground_truth.hdf")
    for load in (lambda: ce.datasets.load_kpi(tmp_path), lambda: train.split("test")):
        with raises(ce.InputError, match="allow_pickle=True"):
            load()
    pickled = ce.datasets.load_kpi(tmp_path, allow_pickle=True)
    table.to_csv(tmp_path / "phase2_ground_truth.csv", index=False)
    assert (
        list(pickled) == list(train)
        and (
            pickled[str(ids[1])].values
            == ce.datasets.load_kpi(tmp_path)[str(ids[1])].values
        ).all()
    )


@pytest.mark.parametrize(
    ("name", "place"),
    [("swat", "itrust"), ("yahoo", "huggingface"), ("kpi", "NetManAIOps")],
)
def test_restricted_sets_say_where_to_get_them(name, place, tmp_path):
    for path in (None, tmp_path):
        with raises(ce.InputError, match=place):
            getattr(ce.datasets, f"load_{name}")(path)
