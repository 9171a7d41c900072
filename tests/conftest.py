"""Fixtures. Tests of benchmark data skip where it is absent, unless CI requires it."""

import json
import os

import mirror
import numpy as np
import pytest

from cpd_eval.cli import main

os.environ.setdefault("MPLBACKEND", "agg")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests already run in parallel


@pytest.fixture(scope="session")
def data():
    if not mirror.DATA.is_dir():
        stop = pytest.fail if os.environ.get("CPD_EVAL_REQUIRE_ALL") else pytest.skip
        stop("no benchmark data; the page for contributors says where it goes")
    return mirror.DATA


@pytest.fixture(scope="session")
def reference(data):
    files = (data.parent / "reference").glob("*.json")
    return {file.stem: json.loads(file.read_text()) for file in files}


@pytest.fixture(scope="session")
def owners(data, tmp_path_factory):
    """The data in its owners' layouts."""
    folder = tmp_path_factory.mktemp("owners")
    mirror.build(folder)
    return folder


@pytest.fixture(scope="session", autouse=True)
def no_downloads(tmp_path_factory):
    """Keep every test off the network and out of the user's cache."""
    empty = tmp_path_factory.mktemp("empty")
    with mirror.serve(empty) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("CPD_EVAL_MIRROR", server.url)
        patch.setenv("CPD_EVAL_DATA", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture
def server(owners, tmp_path, monkeypatch):
    """Serve the data on loopback, to an empty cache."""
    with mirror.serve(owners) as running:
        monkeypatch.setenv("CPD_EVAL_MIRROR", running.url)
        monkeypatch.setenv("CPD_EVAL_DATA", str(tmp_path / "cache"))
        yield running


@pytest.fixture(scope="session")
def smd_labels(data):
    files = sorted((data / "smd/test_label").glob("*.txt"))
    return {file.stem: np.loadtxt(file, dtype=bool) for file in files}


@pytest.fixture(scope="session")
def nab(data):
    """NAB's labels, and four stored detectors' scores, by series."""
    with (
        np.load(data / "nab/series.npz") as series,
        np.load(data / "nab/scores.npz") as scores,
    ):
        names, borders = series["name"].tolist(), series["offset"][1:-1]

        def by_series(values):
            return dict(zip(names, np.split(values, borders), strict=True))

        return by_series(series["label"]), {
            name: by_series(scores[name]) for name in scores
        }


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder, and return its summary."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([*map(str, arguments), "--format", "json"])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return json.loads(printed.out)

    def refusal(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        printed = capsys.readouterr()
        assert (status, printed.out, printed.err.count("\n")) == (2, "", 1), printed
        return printed.err

    run.refusal = refusal
    return run
