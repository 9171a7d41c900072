"""Every notebook runs, and the package is exactly what the notebooks export."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from mirror import ROOT

NOTEBOOKS = [
    path
    for path in sorted((ROOT / "nbs").rglob("*.ipynb"))
    if ".ipynb_checkpoints" not in path.parts
]


def tool(name, *arguments, cwd=ROOT):
    program = shutil.which(name, path=Path(sys.executable).parent) or name
    environment = {
        key: value for key, value in os.environ.items() if key != "MPLBACKEND"
    }
    done = subprocess.run(
        [program, *arguments], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda p: str(p.relative_to(ROOT)))
def test_notebook_runs(path, request):
    """Cells marked notest download data. They run where it can be served to them."""
    text = path.read_text("utf-8")
    if re.search(r"import torch|ncad\.NCAD\(", text) and not find_spec("torch"):
        stop = pytest.fail if os.environ.get("CPD_EVAL_REQUIRE_ALL") else pytest.skip
        stop("needs the extra 'ncad'")
    flags = []
    if "#| notest" in text and os.environ.get("CPD_EVAL_REQUIRE_ALL"):
        request.getfixturevalue("server")
        flags = ["--flags", "notest"]
    tool("nbdev-test", path, "--cell-timeout", "900", *flags)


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
