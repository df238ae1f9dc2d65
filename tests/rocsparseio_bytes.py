"""rocsparseio records put together by hand, so that tests can make right and wrong ones without spio's writer."""

import struct

MAGIC = b"ROCSPARSEIO.1\0\0\0"
CODES = {"int32": 0, "int64": 1, "float32": 2, "float64": 3, "complex64": 4, "complex128": 5, "int8": 6}


def record(kind, header, *arrays, name="unknown"):
    framed = (struct.pack("<2Q", array.itemsize, array.size) + array.tobytes() for array in arrays)
    return name.encode().ljust(512, b"\0") + struct.pack(f"<{len(header) + 1}Q", kind, *header) + b"".join(framed)


def vector(name, array):
    return record(0, [CODES[array.dtype.name], array.size], name=name) + array.tobytes()


def csr_record(pointers, indices, values, cols, base=0, name="unknown"):
    types = [CODES[array.dtype.name] for array in (pointers, indices, values)]
    return record(2, [0, len(pointers) - 1, cols, len(values), *types, base], pointers, indices, values, name=name)
