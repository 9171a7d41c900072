"""Timing, the standard input, and the rows of the performance page."""

import subprocess
import time
import timeit
import tracemalloc

import numpy as np


def seconds(job, repeats=5):
    """The least wall time of a call. One that takes over a second is run twice at most."""
    start = time.perf_counter()
    job()
    first = time.perf_counter() - start
    if first > 1:
        return first if first > 5 else min(first, timeit.timeit(job, number=1))
    number = max(1, int(0.03 / timeit.timeit(job, number=1)))
    return min(timeit.repeat(job, number=number, repeat=repeats)) / number


def race(*jobs, rounds=7):
    """The least time of each job. They take turns, so a slow spell hits them alike."""
    return np.min([[seconds(job, 2) for job in jobs] for _ in range(rounds)], axis=0)


def command(*arguments, repeats=7):
    def run():
        subprocess.run(list(map(str, arguments)), check=True, capture_output=True)

    return min(timeit.repeat(run, number=1, repeat=repeats))


def peak_bytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def standard(n=10**6, length=100, share=0.04, seed=0):
    """Normal noise, raised by 1.5 in segments that cover a share of the steps."""
    rng, count = np.random.default_rng(seed), max(1, int(n * share / length))
    starts = np.arange(count) * (n // count) + rng.integers(
        n // count - length, size=count
    )
    labels = np.zeros(n, np.int64)
    labels[starts[:, None] + np.arange(length)] = 1
    return labels, rng.normal(size=n) + 1.5 * labels


def duration(time):
    value, unit = next(
        (time * k, u)
        for k, u in ((1, "s"), (1e3, "ms"), (1e6, "µs"))
        if time * k >= 1 or k == 1e6
    )
    return f"{figure(value)}\N{NO-BREAK SPACE}{unit}"


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


GOALS = ["Job", "Ours", "Measured against", "Ratio", "Goal", "Met"]


def at_most(job, ours, name, theirs, goal):
    ratio = ours / theirs
    return [
        job,
        duration(ours),
        f"{name}, {duration(theirs)}",
        f"{ratio:.2f} of it",
        f"at most {goal}",
        "yes" if ratio <= goal else "**no**",
    ]


def faster(job, ours, peers, goal):
    name = min(peers, key=peers.get)
    ratio = peers[name] / ours
    return [
        job,
        duration(ours),
        f"{name}, {duration(peers[name])}",
        f"{figure(ratio)} times faster",
        f"{goal:,}",
        "yes" if ratio >= goal else "**no**",
    ]
