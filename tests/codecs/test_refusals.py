import gzip
import io
import pickle
import struct
import zipfile
from pathlib import Path

import h5py
import pytest

from tests.codecs.support import saved

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder


def zipped(member):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(member, "0 1\n")
    return data.getvalue()


def in_hdf5(*groups, attribute="other"):
    data = io.BytesIO()
    with h5py.File(data, "w") as file:
        for name in groups:
            file.create_group(name).attrs[attribute] = 1
    return data.getvalue()


_TENSORS = b'{"a":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}'

REFUSED = [
    ("tensor", "a.tns", "# c\n1 1 1 2.5\n"),
    ("UCINET", "a", "dl n=2\ndata:\n0 1\n1 0\n"),
    ("Nastran", "a.pch", "DMIG    KAAX           0       6\n"),
    ("dump", "a.txt", "m: 3\nn: 4\nnnz: 0\n"),
    ("OpenFOAM", "diag", "FoamFile\n{\n}\n2\n(\n1\n2\n)\n"),
    (".rds", "a", gzip.compress(b"X\n\0\0\0\3\0\4\3\1")),
    (".RData", "a", b"RDX3\nX\n\0\0\0\3"),
    ("GraphML", "a", '<?xml version="1.0"?>\n<!-- c -->\n<graphml>'),
    ("GML", "a", 'Creator "me"\ngraph\n[\n node [ id 1 ]\n]\n'),
    ("GEXF", "a", "<?xml version='1.0'?>\n<gexf version='1.2'>"),
    ("Graphviz", "a", "/* c */\ndigraph {\n  0 -> 1;\n}\n"),
    ("index set", "a", "IS Object: 1 MPI process\n  type: general\nNumber of indices in set 2\n0 1\n1 0\n"),
    ("Feather", "a", b"ARROW1\0\0\xff\xff\xff\xff"),
    ("pickle", "a", pickle.dumps([1.5], protocol=4)),
    ("zarr", "a.zip", zipped("X/.zarray")),
    ("safetensors", "a", struct.pack("<Q", len(_TENSORS)) + _TENSORS + bytes(4)),
    ("PyTorch", "a.pt", zipped("a/data.pkl")),
    ("PyTorch", "a.pt", bytes.fromhex("80028a0a6cfc9c46f9206aa85019")),
    ("Octave's binary", "a.mat", b"Octave-1-L\0\1\0\0\0A"),
    ("Octave's HDF5", "a.h5", in_hdf5("A", attribute="OCTAVE_NEW_FORMAT")),
    ("cooler", "a.h5", in_hdf5(*(f"resolutions/2/{name}" for name in ("bins", "chroms", "indexes", "pixels")))),
    ("loom", "a.h5", in_hdf5("matrix", "row_attrs", "col_attrs")),
    ("adjacency", "a", "#x.py\n# GMT Mon Jan  1 00:00:00 2024\n# \n0 1\n1 2\n2\n"),
    ("OP4", "a", "       2       2       6       2KAA     1P,3E24.17\n       1       1       1\n"),
    ("OP4", "a", struct.pack("<5i8si", 24, 2, 2, 6, 2, b"KAA     ", 24)),
    ("Abaqus", "a.mtx", "** ELEMENT NUMBER 1\n*USER ELEMENT, NODES=2\n*MATRIX,TYPE=STIFFNESS\n1.0,\n"),
]


@pytest.mark.parametrize(("word", "name", "data"), REFUSED, ids=[case[0] for case in REFUSED])
def test_format_is_refused_by_name_with_a_way_out(word, name, data, spio):
    cause, hint = spio("convert", saved(name, data), "out.mtx", code=3).err.split("hint:")
    assert word in cause and "spio does not read" in cause and hint.strip()


def test_zarr_folder_is_refused_as_one_thing(spio):
    Path("cells/X").mkdir(parents=True)
    saved("cells/.zgroup", '{"zarr_format": 2}')
    saved("cells/X/0", "0 1\n")
    assert "AnnData" in spio("info", "cells", code=3).err
