"""Repeat a job until its median time is stable."""

import statistics
import time
from typing import NamedTuple

from spio_cli.bench.protocol import Backend, Job

NOISY_SPREAD = 0.1
UNJUDGEABLE_SPREAD = 0.3
"""Beyond this, a median says more about the machine's other work than about the kernel."""

_SAMPLE_SECONDS = 2e-3
_MOST_RUNS_A_SAMPLE = 100
_FEWEST_SAMPLES = 3
_ENOUGH_SAMPLES = 15
_STABLE = 0.005  # the median's relative uncertainty


class Timing(NamedTuple):
    seconds: float  # the median, for one run
    least: float
    spread: float  # the interquartile range over the median
    runs: int


def sample(backend: Backend, job: Job, count: int) -> float:
    if job.reset:
        job.reset()
    return max(backend.clock(job.run, count) / count, 1e-9)


def measure(backend: Backend, job: Job, max_seconds: float) -> Timing:
    """The job has run once already. One more run sizes the samples, and a first sample is thrown away."""
    deadline = time.perf_counter() + max_seconds
    once = sample(backend, job, 1)
    count = 1 if job.reset else min(max(round(_SAMPLE_SECONDS / once), 1), _MOST_RUNS_A_SAMPLE)
    if once < max_seconds / 10:
        sample(backend, job, count)
    samples: list[float] = []
    while True:
        samples.append(sample(backend, job, count))
        if len(samples) >= _FEWEST_SAMPLES:
            low, median, high = statistics.quantiles(samples, n=4, method="inclusive")
            spread = (high - low) / median
            is_stable = len(samples) >= _ENOUGH_SAMPLES and spread / len(samples) ** 0.5 < _STABLE
            if is_stable or time.perf_counter() > deadline:
                return Timing(median, min(samples), spread, count * len(samples))
