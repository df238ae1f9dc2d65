"""What has been released keeps working. Add to the files here; never change or remove what they hold."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

import spio_cli
from tests.compatibility.surface import surface
from tests.support import assert_same, read_quietly

HERE = Path(__file__).parent
STORED = json.loads((HERE / "stored.json").read_text())
# They were offered and then refused, since nothing is computed in integers.
ALWAYS_REFUSED = {
    (f"flags of {command}", f"--dtype {name}") for command in ("verify", "bench") for name in ("int8", "int32", "int64")
}


def names_in(groups):
    return {(group, name) for group, names in groups.items() for name in names}


def recorded(path):
    return names_in(json.loads(path.read_text()))


def test_released_names_are_all_there_and_new_ones_are_recorded(spio):
    """surface.json has the names of version 1.0, and each later version has a file of those that it adds."""
    current = surface(spio)
    own_file = HERE / f"surface-{spio_cli.__version__}.json"
    if os.environ.get("SPIO_RECORD_SURFACE"):
        earlier = set().union(*(recorded(path) for path in HERE.glob("surface*.json") if path != own_file))
        added = {group: [name for name in names if (group, name) not in earlier] for group, names in current.items()}
        own_file.write_text(json.dumps({group: names for group, names in added.items() if names}, indent=1) + "\n")
    released = set().union(*map(recorded, HERE.glob("surface*.json")))
    flags = {(group, name.split()[0]) for group, name in names_in(current) if group.startswith("flags")}
    assert released - names_in(current) - flags == ALWAYS_REFUSED  # a flag may have got a list of choices since
    assert names_in(current) - released == set(), (
        "if these are meant, raise the version and record them: SPIO_RECORD_SURFACE=1 scripts/test -k released"
    )


@pytest.mark.parametrize("name", sorted(os.listdir(HERE / "files")))
def test_file_of_a_released_version_opens_whole(name):
    path = HERE / "files" / name
    assert_same(read_quietly(path), np.array(STORED["matrix"]))
    assert spio_cli.info(path).layout == name.split(".")[0]
    assert spio_cli.verify(path, strict=True, fingerprint=STORED["fingerprint"]).ok


def test_released_manifest_still_verifies(spio):
    spio("verify", "--manifest", HERE / "manifest-1.jsonl")
