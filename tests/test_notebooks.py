"""Every notebook runs, and the package is exactly what the notebooks export."""

import multiprocessing
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest
from mirror import ROOT

NOTEBOOKS = [
    path
    for path in sorted((ROOT / "nbs").rglob("*.ipynb"))
    if ".ipynb_checkpoints" not in path.parts
]


def tool(name, *arguments, cwd=ROOT):
    program = shutil.which(name, path=Path(sys.executable).parent) or name
    done = subprocess.run(
        [program, *arguments], cwd=cwd, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def fresh_process():
    """Fork a process that has the large libraries loaded, which saves seconds each time."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return ProcessPoolExecutor(1)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["nbdev.test", "nbformat", "pandas", "matplotlib.pyplot", "pytest"]
    )
    return ProcessPoolExecutor(1, context)


def passes(path, environment, skipped, log):
    from nbdev.test import test_nb

    os.environ.update(environment)
    with log.open("w") as errors:
        os.dup2(errors.fileno(), 2)
        passed = test_nb(path, skip_flags=skipped, cell_timeout=900)[0]
    # A child process would otherwise wait five minutes for joblib's idle workers.
    if loky := sys.modules.get("joblib.externals.loky"):
        loky.get_reusable_executor(reuse=True).shutdown()
    return passed


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda p: str(p.relative_to(ROOT)))
def test_notebook_runs(path, request, tmp_path):
    """Cells marked notest download data. They run where it can be served to them."""
    text = path.read_text("utf-8")
    if re.search(r"import torch|ncad\.NCAD\(", text) and not find_spec("torch"):
        stop = pytest.fail if os.environ.get("CPD_EVAL_REQUIRE_ALL") else pytest.skip
        stop("needs the extra 'ncad'")
    skipped, log = ["notest"], tmp_path / "errors.txt"
    if "#| notest" in text and os.environ.get("CPD_EVAL_REQUIRE_ALL"):
        request.getfixturevalue("server")
        skipped = []
    with fresh_process() as process:
        run = process.submit(passes, path, dict(os.environ), skipped, log)
        assert run.result(), log.read_text()


def test_a_failing_notebook_is_noticed(tmp_path):
    cells = [nbformat.v4.new_code_cell("assert 1 + 1 == 3")]
    path, log = tmp_path / "wrong.ipynb", tmp_path / "errors.txt"
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
    with fresh_process() as process:
        assert not process.submit(passes, path, {}, [], log).result()
    assert "1 + 1 == 3" in log.read_text()


def test_export_matches_notebooks(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    tool("nbdev-export", cwd=tmp_path)

    def modules(root):
        files = (root / "cpd_eval").rglob("*.py")
        return {str(file.relative_to(root)): file.read_text("utf-8") for file in files}

    assert modules(tmp_path) == modules(ROOT), "run nbdev-export"


def test_imports_go_one_way():
    tool("lint-imports", "--no-cache")


def test_first_score_needs_only_numpy():
    code = (
        "import sys, cpd_eval as ce; ce.margin_f1([5], [6], 9); ce.point_f1([1], [1]);"
        "ce.best_threshold([0, 1], [1, 2], ce.segment_f1);"
        "assert not {'pandas', 'matplotlib', 'scipy', 'nbdev'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
