"""Write Binsparse: the main matrix in the root group, and each other object in a group of its own."""

import json
import re
from typing import Any

import h5py
import numpy as np

from spio_cli.codecs.binary import hdf5_extras, hdf5_writing
from spio_cli.codecs.binary.binsparse_description import STRUCTURES
from spio_cli.codecs.contract import Output, Writing
from spio_cli.core.findings import Findings
from spio_cli.files.sinks import Sink
from spio_cli.layouts.shared.plan import Plan

# The specification says "0.1", which the Python reference implementation rejects.
_VERSION = "0.1.0"
_DATASETS = {
    "pointers": "pointers_to_1",
    "indices": "indices_1",
    "rows": "indices_0",
    "cols": "indices_1",
    "values": "values",
}
# An attribute must fit in 64 KiB, and JSON can spell a character in twelve bytes.
COMMENT_CHARACTERS = 4500
_NAME_CHARACTERS = 500


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    with sink.seekable() as file:
        with h5py.File(file, "w") as root:
            offsets = []
            for position, output in enumerate(outputs):
                group = root.create_group(_free_name(root, output.name, position)) if position else root
                offsets.append(_lay_out(group, output, position, writing.findings))
            hdf5_extras.copy_into(root, writing.extras)
        for output, starts in zip(outputs, offsets, strict=True):
            hdf5_writing.fill(file, output.plan, starts)


def group_name(name: str | None, position: int) -> str:
    return re.sub(r"[^\w.-]|^\.", "_", name or f"object_{position}", flags=re.ASCII)[:_NAME_CHARACTERS]


def _free_name(root: Any, name: str | None, position: int) -> str:
    name = group_name(name, position)
    while name in root:
        name += f"_{position}"
    return name


def _format(plan: Plan, is_vector: bool) -> str:
    if plan.layout != "dense":
        return plan.layout.upper().replace("COO", "COOR")
    if is_vector:
        return "DVEC"
    return "DMATR" if plan.parameters["order"] == "row" else "DMATC"


def _lay_out(group: Any, output: Output, position: int, findings: Findings) -> dict[str, int]:
    """Describe the object and make room for its arrays. Returns where each one starts."""
    plan = output.plan
    types = {}
    starts = {}
    for name, spec in plan.arrays.items():
        dtype = spec.dtype
        dataset = _DATASETS[name]
        if dtype.kind == "b":
            types[dataset] = "iso[bint8]"
            group.create_dataset(dataset, data=np.ones(1, np.uint8), track_times=False)
            continue
        part = np.empty(0, dtype).real.dtype
        types[dataset] = f"complex[{part}]" if dtype.kind == "c" else dtype.name
        shape = (spec.size * dtype.itemsize // part.itemsize,)
        starts[name] = hdf5_writing.reserve(group, dataset, part, shape)
    sides = plan.shape[:1] if output.is_vector else plan.shape
    keys = {
        "version": _VERSION,
        "format": _format(plan, output.is_vector),
        "shape": [int(side) for side in sides],
        "number_of_stored_values": int(plan.arrays["values"].size),
        "data_types": types,
    }
    if output.symmetry != "general" and plan.layout != "dense":
        keys["structure"] = f"{STRUCTURES[output.symmetry]}_lower"
    comment = "\n".join(output.comments)
    if len(comment) > COMMENT_CHARACTERS:
        findings.note("comments_cut", f"the comments are cut to {COMMENT_CHARACTERS:,} characters")
    own = {
        "name": (output.name or "")[:_NAME_CHARACTERS],
        "comment": comment[:COMMENT_CHARACTERS],
        "position": position,
    }
    description = {"binsparse": keys} | {key: value for key, value in own.items() if value}
    # A string of fixed length, since the C library reads no other.
    group.attrs["binsparse"] = np.bytes_(json.dumps(description))
    return starts
