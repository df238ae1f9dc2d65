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


def test_released_names_are_all_there_and_new_ones_are_recorded(spio):
    released, current = json.loads((HERE / "surface.json").read_text()), surface(spio)
    assert [
        (group, name) for group, names in released.items() for name in names if name not in current.get(group, [])
    ] == []
    if os.environ.get("SPIO_RECORD_SURFACE"):
        (HERE / "surface.json").write_text(json.dumps(current, indent=1) + "\n")
    else:
        assert current == released, (
            "if these additions are meant, record them: SPIO_RECORD_SURFACE=1 scripts/test -k released"
        )


@pytest.mark.parametrize("name", sorted(os.listdir(HERE / "files")))
def test_file_of_a_released_version_opens_whole(name):
    path = HERE / "files" / name
    assert_same(read_quietly(path), np.array(STORED["matrix"]))
    assert spio_cli.info(path).layout == name.split(".")[0]
    assert spio_cli.verify(path, strict=True, fingerprint=STORED["fingerprint"]).ok


def test_released_manifest_still_verifies(spio):
    spio("verify", "--manifest", HERE / "manifest-1.jsonl")
