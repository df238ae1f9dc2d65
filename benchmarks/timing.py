"""Time whole processes in turns, so that a busy spell on the machine hits them all alike."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from inputs import DATA

OUT = DATA / "out"
SPIO = str(Path(sys.executable).with_name("spio"))

# A child's peak memory starts at its parent's, so a small process does the starting and the measuring.
_LAUNCHER = """
import os, sys, time
silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence), 0)
print(time.perf_counter() - started, usage.ru_maxrss * 1024, usage.ru_utime + usage.ru_stime, status)
"""


class Timing(NamedTuple):
    seconds: float  # the median
    peak_bytes: int = 0
    cpu_seconds: float = 0


def spio(*arguments: object) -> list[str]:
    return [SPIO, *map(str, arguments)]


def to_csr(source: Path, *options: object) -> list[str]:
    return spio("convert", source, OUT / "a.csr", *options)


def scipy(job: str, source: Path | int, target: str = "peer") -> list[str]:
    return [sys.executable, str(Path(__file__).with_name("scipy_peer.py")), job, str(source), str(OUT / target)]


def run_once(command: list[str], **environment: str) -> Timing:
    """Every run writes a new file, so that none pays for removing the one before."""
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir(parents=True)
    time.sleep(0.02)
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    result = subprocess.run(launch, capture_output=True, text=True, check=True, env=os.environ | environment)
    seconds, peak, cpu_seconds, status = result.stdout.split()
    if int(status):
        raise RuntimeError(f"{' '.join(command)} failed: {result.stderr}")
    return Timing(float(seconds), int(peak), float(cpu_seconds))


def in_turns(*commands: list[str], rounds: int) -> list[list[Timing]]:
    """For each round, a run of each command. A round before them warms the caches."""
    return [[run_once(command) for command in commands] for _ in range(rounds + 1)][1:]


def race(*commands: list[str], rounds: int = 7) -> list[Timing]:
    runs = in_turns(*commands, rounds=rounds)
    return [
        Timing(
            statistics.median(run.seconds for run in own),
            max(run.peak_bytes for run in own),
            statistics.median(run.cpu_seconds for run in own),
        )
        for own in zip(*runs, strict=True)
    ]


def megabytes(timing: Timing) -> str:
    return f"{timing.peak_bytes / 1e6:.0f} MB"


def print_heading() -> None:
    print("| job | spio | beside | ratio | target | |\n|---|---|---|---|---|---|")


def row(job: str, ours: str, peer: str, ratio: float, target: float, at_least: bool = True, unit: str = "×") -> None:
    is_met = ratio >= target if at_least else ratio <= target
    goal = f"{'≥' if at_least else '≤'} {target:g}{unit}"
    print(f"| {job} | {ours} | {peer} | {ratio:.2f}{unit} | {goal} | {'met' if is_met else '**missed**'} |", flush=True)


def faster(job: str, ours: Timing, peer: Timing, target: float) -> None:
    row(job, f"{ours.seconds:.3f} s", f"{peer.seconds:.3f} s", peer.seconds / ours.seconds, target)


def within(job: str, ours: Timing, other: Timing, target: float) -> None:
    row(job, f"{ours.seconds:.3f} s", f"{other.seconds:.3f} s", ours.seconds / other.seconds, target, at_least=False)
