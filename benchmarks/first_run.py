"""The targets for a first run: installed from the wheel of `scripts/build-wheel`, with no cache, beside a warm run."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import inputs
from timing import OUT, race, within

ROOT = Path(__file__).parent.parent
ENTRIES = 20_000
ROUNDS = 11
TARGET = 1.3


def installed(wheel: str, folder: Path) -> str:
    """The path of its `spio`. pip compiles the bytecode, as it does for users."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    pip = [folder / "bin" / "pip", "install", "--quiet", "--compile", "--constraint", ROOT / "requirements.lock"]
    subprocess.run([*pip, wheel], check=True, env={**os.environ, "PYTHONPATH": ""})
    return str(folder / "bin" / "spio")


def from_the_wheel() -> None:
    """The warm run is that of the plain wheel, with its kernels in a cache."""
    source = str(inputs.mtx("stencil", ENTRIES))
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        platform_wheel = subprocess.check_output([ROOT / "scripts" / "build-wheel", work], text=True).strip()
        home = work / "home"
        home.mkdir(0o555)
        clean = ["env", "-u", "PYTHONPATH", "-u", "SPIO_CACHE_DIR", "-u", "XDG_CACHE_HOME"]
        cold = [*clean, f"HOME={home}", installed(platform_wheel, work / "cold")]
        warm = [*clean, f"SPIO_CACHE_DIR={work / 'cache'}", installed(str(ROOT), work / "warm")]
        binary = str(work / "a.csr")
        subprocess.run([*warm, "convert", "-q", source, binary], check=True)
        jobs = (
            ["convert", source, str(OUT / "a.csr"), "--format", "hyb"],
            ["info", source],
            ["verify", source],
            ["diff", source, binary],
            ["solve", source],
        )
        for job in jobs:
            first, later = race([*cold, *job], [*warm, *job], rounds=ROUNDS)
            if any(home.iterdir()):  # root can write there, and its later rounds would be warm
                raise RuntimeError(f"{job[0]} compiled a kernel that the wheel should carry")
            within(f"the first `{job[0]}` from the wheel, against a warm one", first, later, TARGET)
