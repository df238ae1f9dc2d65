"""Mutate valid files of every codec, and read them with each kernel's arrays placed against a guard page.

`python -m tests.fuzz ROUNDS [SEED] [SAMPLE...]` prints each mutant that ends in anything but a valid matrix or a
clear error. A signal or a hang shows as the process dying; the mutant is then the file that is left.
"""

import ctypes
import faulthandler
import gzip
import io
import mmap
import random
import re
import sys
import tarfile
import tempfile
import traceback
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import spio_cli
from spio_cli.codecs.registry import CODECS
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.native.kernels import Kernel
from tests import foreign_samples
from tests.support import mtx_text, random_matrix

NUMBERS = [0, 1, 2, 3, 31, 32, 33, 255, 2**15, 2**31 - 1, 2**31, 2**32 - 1, 2**40, 2**62 - 1, 2**63 - 1, 2**64 - 1]
WORDS = [
    b"",
    b"-1",
    b"0",
    b"1e400",
    b"nan",
    b"1.5",
    b"\n",
    b"\r",
    b'"',
    b",",
    b"%",
    b"\0",
    b"9" * 30,
    *(b"%d" % n for n in NUMBERS),
]


def guard_kernels():
    """Give every kernel copies of its arrays that end at, or start after, a page that cannot be touched."""
    call, protect, page, room = Kernel.__call__, ctypes.CDLL(None).mprotect, mmap.PAGESIZE, 1 << 24
    regions = [np.frombuffer(mmap.mmap(-1, room + 2 * page), np.uint8) for _ in range(12)]
    for region in regions:
        for offset in (0, page + room):
            assert protect(ctypes.c_void_p(region.ctypes.data + offset), page, 0) == 0

    def guarded(kernel, **arguments):
        if kernel.name == "probe":  # it runs inside the first call that compiles, whose copies are in use
            return call(kernel, **arguments)
        arrays = {id(a): a for a in arguments.values() if isinstance(a, np.ndarray) and a.nbytes <= room}
        copies = {}
        for (key, array), region in zip(arrays.items(), regions, strict=False):
            start = page if guarded.at_start else page + room - array.nbytes
            copies[key] = region[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
            copies[key][...] = array
        result = call(
            kernel,
            **{name: copies.get(id(a), a) for name, a in arguments.items()},
        )
        for key, copy in copies.items():
            if arrays[key].flags.writeable:
                arrays[key][...] = copy
        return result

    guarded.at_start = False
    Kernel.__call__ = guarded
    return guarded


def make_samples(folder):
    real = random_matrix(36, 36, 0.06)
    twin = random_matrix(6, 6, 0.4, "complex128")
    for codec in CODECS.values():
        for layout in codec.layouts if codec.reads else ():
            for name, matrix, options in (("real", real, {}), ("twin", twin + twin.conj().T, {"symmetry": "auto"})):
                options = options | {
                    "pattern": codec.dtypes == ("bool",),
                    "reorder_rows": layout == "hell" and name == "real",
                }
                if name == "real" or layout == codec.layouts[0]:
                    path = folder / f"{codec.name}-{layout}-{name}{codec.usual_extension}"
                    try:
                        spio_cli.write(matrix, path, to_codec=codec.name, layout=layout, **options)
                    except spio_cli.RequestError:
                        continue
    spio_cli.write(real, folder / "pitched.rsio", layout="ell", pitch_align=32, base=1)
    spio_cli.write(real, folder / "packed.csr.gz")
    text = mtx_text(real, seed=1).encode()
    (folder / "unsorted.mtx").write_bytes(text)
    (folder / "commas.csv").write_bytes(b"from,to,weight\n" + text.split(b"\n", 2)[2].replace(b" ", b","))
    make_labelled_samples(folder, real)
    make_foreign_samples(folder, real)
    with tarfile.open(folder / "archive.tar", "w") as tar, zipfile.ZipFile(folder / "archive.zip", "w") as zip_:
        member = tarfile.TarInfo("a/a.mtx")
        member.size = len(text)
        tar.addfile(member, io.BytesIO(text))
        zip_.writestr(zipfile.ZipInfo("a/a.mtx"), text)
    return sorted(folder.iterdir())


def make_labelled_samples(folder, matrix):
    names = [f'node "{number}", é' if number % 3 else f"n{number}" for number in range(matrix.shape[0])]
    graph = replace(spio_cli.from_scipy(matrix), row_labels=names, col_labels=names)
    for name in ("edges.csv", "edges.edges", "parquet.parquet", "h5ad.h5ad", "table.csv", "table.tsv", "10x-h5.h5"):
        codec, extension = name.split(".")
        spio_cli.write(graph, folder / f"{codec}-labelled.{extension}", to_codec=codec)
    # Unpacked, so that a mutation gets past gzip's checksum.
    spio_cli.write(graph, folder / "10x-plain", to_codec="10x")
    for packed in list((folder / "10x-plain").iterdir()):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
        packed.unlink()
    texts = {
        "gephi.csv": "Source,Target,Type,Weight\n0,1,Undirected,2.5\n1,2,Directed,3\n2,2,Undirected,-1\n",
        "networkx.edgelist": "a b {'weight': np.float64(2.5), 'c': {'x': 'y}'}}\nb c {}\nc a {'weight': 7}\n",
        "mfem.txt": "% size 2 3\n% Non Zeros 2\n1 2 2.5\n2 1 -1\n2 3 0.0\n",
    }
    for name, text in texts.items():
        (folder / f"edges-{name}").write_text(text)
    (folder / "table-r.txt").write_text('"a" "b" "c"\n"x" 1 NA 0\n"y" 2.5 0 -1e3\n')


def make_foreign_samples(folder, matrix):
    for name, data in foreign_samples.SAMPLES.items():
        (folder / name).write_bytes(data)
    (folder / "hypre-text.00000").write_text("1 2 1 2\n1 1 4.0\n1 3 -1\n1 1 5\n2 2 1e3\n3 1 2\n")
    (folder / "hypre-text.00001").write_text("3 3 3 3\n3 3 2.5\n3 1 -1\n")
    spio_cli.write(matrix, folder / "hypre-binary.bin", to_codec="hypre", parts=2)
    spio_cli.write(np.arange(5.0), folder / "hypre-vector.bin", to_codec="hypre")
    sizes = np.array([*matrix.shape, matrix.nnz, *matrix.indptr], "<i8")
    (folder / "big-ann.csr").write_bytes(
        b"".join([sizes, matrix.indices.astype("<i4"), matrix.data.real.astype("<f4")])
    )
    np.savez(folder / "npz-named.npz", p=matrix.indptr, q=matrix.indices, v=matrix.data)  # spio tries its proposals
    np.savez(folder / "npz-savez.npz", data=matrix.data, indices=matrix.indices, indptr=matrix.indptr)
    coords = np.array(matrix.nonzero())
    np.savez(folder / "npz-pydata.npz", data=matrix.data, coords=coords, shape=matrix.shape, fill_value=0.0)


def mutated(data, chance):
    data = bytearray(data)
    # Much of a binary file is the zeros of its names, where a change means nothing.
    busy = [match.start() for match in re.finditer(rb"[^\0]", data)] or [0]
    for _ in range(chance.choice([1, 1, 1, 2, 4])):
        at, kind = (
            chance.choice(busy if chance.random() < 0.6 else busy[:80]) + chance.choice([0, 0, 0, 8, -8]),
            chance.random(),
        )
        at = min(max(at, 0), max(len(data) - 1, 0))
        if kind < 0.25 and data:
            data[at] ^= 1 << chance.randrange(8)
        elif kind < 0.55:
            size = chance.choice([4, 8])
            at -= at % 4
            data[at : at + size] = (chance.choice(NUMBERS) % 256**size).to_bytes(
                size, chance.choice(["little"] * 3 + ["big"])
            )
        elif kind < 0.85 and (number := re.compile(rb"[-+.\de]+").search(data, at)):
            word = chance.choice(WORDS)
            data[number.start() : number.end()] = (
                word.rjust(number.end() - number.start()) if chance.random() < 0.5 else word
            )
        elif kind < 0.93:
            del data[at : at + chance.choice([1, 8, 10**6])]
        else:
            data[at:at] = data[at : at + chance.choice([1, 8, 64])]
    return bytes(data)


def exercise(path, chance):
    limits = {"threads": 1, "memory_limit": chance.choice(["300M", "300M", "300M", "100k"])}

    def read():
        coo = spio_cli.read(path, layout="coo", **limits)
        keys = list(zip(coo.rows.tolist(), coo.cols.tolist(), strict=True))
        assert keys == sorted(set(keys))
        assert all(0 <= row < coo.shape[0] and 0 <= col < coo.shape[1] for row, col in keys)
        if max(coo.shape) < 10**5:
            spio_cli.read(path, layout=chance.choice(list(LAYOUTS)), **limits)
            spio_cli.info(path, **limits)

    for action in (read, lambda: spio_cli.verify(path, **limits)):
        try:
            action()
        except spio_cli.SpioError as error:
            assert error.exit_code in (2, 3, 4), error


def main(rounds, seed=0, *wanted):
    guard, failures = guard_kernels(), 0
    warnings.simplefilter("error")
    warnings.simplefilter("ignore", spio_cli.SpioWarning)
    with tempfile.TemporaryDirectory(prefix="spio-fuzz-") as folder:
        samples = [path for path in make_samples(Path(folder)) if not wanted or path.name.startswith(wanted)]
        for sample in samples:
            parts = sorted(filter(Path.is_file, sample.rglob("*"))) if sample.is_dir() else [sample]
            for number in range(int(rounds)):
                chance = random.Random(f"{seed} {sample.name} {number}")
                part = chance.choice(parts)
                original = part.read_bytes()
                part.write_bytes(mutated(original, chance))
                guard.at_start = number % 4 == 3
                faulthandler.dump_traceback_later(120, exit=True)
                try:
                    exercise(sample, chance)
                except Exception:
                    failures += 1
                    print(sample.name, number, traceback.format_exc(limit=-2), flush=True)
                part.write_bytes(original)
    print(f"{len(samples) * int(rounds)} mutants of {len(samples)} files, {failures} failures")
    return failures


if __name__ == "__main__":
    faulthandler.enable()
    sys.exit(min(main(*sys.argv[1:]), 1))
