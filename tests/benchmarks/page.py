"""Run the benchmark's sections, and write the performance page."""

import os
import platform
import re
import sys
import warnings
from pathlib import Path

import matplotlib
import numpy as np
import of_anomalies
import of_changepoints
import of_interfaces
import pandas as pd
from mirror import ROOT

SECTIONS = {
    of_anomalies.sweeps: "Each search is exact, over all distinct scores.",
    of_anomalies.peers: (
        "Each row names the fastest of the peers that were tried: scikit-learn, scors, "
        "TSB-AD, EasyTSAD, tsadmetrics, dtaianomaly and aeon. The predictions are the "
        "standard scores from 2 up."
    ),
    of_anomalies.hard_inputs: (
        "A million steps with 100,000 short segments, with half of them anomalous, or with "
        "constant, rising or sawtooth scores. Time is in argsorts of the standard input, "
        "and peak memory in multiples of the scores' size."
    ),
    of_anomalies.scale: "The standard input, a hundred times as long.",
    of_changepoints.changepoints: (
        "The peers are ruptures, skchange and tsseg, each given its own form of input, and "
        "the paper's code as claspy ships it. That is timed on a sample and scaled up."
    ),
    of_interfaces.whole_jobs: "Starting the workers is included.",
    of_interfaces.start_up: "Whole processes, from starting Python.",
    of_interfaces.incidents: "31.5 million rows of Parquet, read, searched and scored.",
    of_interfaces.ways_in: (
        "The size is in steps, or for change points in points. The scores are smooth and "
        "heavy-tailed, unlike the standard input. A report includes the chance level, 100 "
        "shifts and any interval; the command line also starts Python and reads two CSV files."
    ),
    of_interfaces.other_features: "One call each.",
}


def introduction():
    facts = Path("/proc/cpuinfo")
    text = facts.read_text() if facts.exists() else ""
    processor = (re.findall(r"model name\s*: (.*)", text) or [platform.machine()])[0]
    vectors = "AVX-512" if "avx512f" in text else "AVX2" if "avx2" in text else "no AVX"
    return f"""---
title: Performance
description: How long every job takes, beside a sort and beside other libraries.
---

`tests/benchmarks/run` wrote this page in one run, on {os.cpu_count()} cores of an
{processor} ({vectors}), with Python {platform.python_version()}, numpy {np.__version__} and
pandas {pd.__version__}. The peers' versions are in `tests/benchmarks/peers.txt`.

Each time is the least wall time of several calls, input checks included; a job of over
five seconds is run once. The machine is a shared one, so a ratio close to its goal may
fall on either side of it in another run. Ratios to a sort also depend on the processor,
since numpy sorts faster with wider vector instructions.

The **standard input** is a million float64 scores of normal noise, raised by 1.5 in 400
segments that cover 4% of the steps, with int64 labels.

Everything is plain numpy. A compiler such as numba would speed up some sweeps, but would
slow every start, and tie the package to certain versions of numpy.
"""


def main(chosen):
    warnings.simplefilter("ignore")  # the peers' own
    matplotlib.use("agg")
    lines = [introduction()]
    for section, remark in SECTIONS.items():
        if not chosen or section.__name__ in chosen:
            lines += [f"## {section.__doc__}\n", f"{remark}\n"]
            for number, row in enumerate(section()):
                lines.append(
                    f"| {' | '.join(row)} |" + f"\n|{'---|' * len(row)}" * (number == 0)
                )
                print(lines[-1], flush=True)
            lines.append("")
    if not chosen:
        (ROOT / "nbs/performance.md").write_text("\n".join(lines), "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
