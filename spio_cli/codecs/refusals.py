"""Formats that spio does not read. Each is refused by its name, since many would pass for some other matrix."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from spio_cli.codecs.text.lines.line_cursor import SAMPLE_BYTES, sample_of
from spio_cli.core.errors import InputError
from spio_cli.files import compression
from spio_cli.files.input_folders import file_name
from spio_cli.files.sources import Source
from spio_cli.files.zip_archive import Zip

_SAVE_NPZ = "scipy.sparse.save_npz"
_FROM_GRAPH = f"and save it with {_SAVE_NPZ}(path, networkx.to_scipy_sparse_array(graph))"
_TENSOR_FIELDS = 4
_MOST_NODES = 100
_BEFORE_XML_ROOT = rb"\s*(?:<\?(?s:.*?)\?>\s*|<!--(?s:.*?)-->\s*|<!DOCTYPE[^>]*>\s*)*+"


class Refusal(NamedTuple):
    what: str
    hint: str

    def error(self) -> InputError:
        return InputError(f"this is {self.what}, which spio does not read", hint=self.hint)


_TENSOR = Refusal(
    "a FROSTT tensor with three or more indices",
    "save one slice of it as a matrix; or pick two indices with --from edges --input-base 1 --input-columns",
)
_UCINET = Refusal("a UCINET DL file", "export it as Pajek; in igraph: Graph.Read_DL(path).write_pajek('a.net')")
_RDS = Refusal("an R object (.rds or .RData)", "in R, save the matrix with Matrix::writeMM(m, 'a.mtx')")
_DMIG = Refusal("a Nastran punch file", f"load it with pyNastran's read_bdf, and save the DMIG with {_SAVE_NPZ}")
_DUMP = Refusal("the text dump of rocsparseio-convert", "it is only for looking at; convert the file that it came from")
_OPENFOAM = Refusal("an OpenFOAM list", "write the matrix with petsc4Foam's -mat_view binary:a.petsc")
_GRAPHML = Refusal("a GraphML file", f"load it with networkx.read_graphml, {_FROM_GRAPH}")
_GML = Refusal("a GML graph", f"load it with networkx.read_gml, {_FROM_GRAPH}")
_LOOM = Refusal("a loom file", "save it with anndata.io.read_loom(path).write_h5ad('a.h5ad')")
_SAFETENSORS = Refusal("a safetensors file", "load it with safetensors.numpy.load_file, and save an array with np.save")
_PYTORCH = Refusal(
    "a PyTorch file, and so a pickle", f"load it in PyTorch, and save the tensor with np.save or {_SAVE_NPZ}"
)
_OCTAVE_BINARY = Refusal("Octave's binary format", "in Octave, save it with -text or -v7")
_OCTAVE_HDF5 = Refusal("Octave's HDF5 format", _OCTAVE_BINARY.hint)
_ADJACENCY = Refusal("a NetworkX adjacency list", f"load it with networkx.read_adjlist, {_FROM_GRAPH}")
_OP4 = Refusal("a Nastran OP4 file", f"load it with pyNastran's read_op4, and save the matrix with {_SAVE_NPZ}")
_ABAQUS_ELEMENTS = Refusal(
    "an Abaqus file of element matrices", "write the assembled matrix, with *MATRIX GENERATE and *MATRIX OUTPUT"
)
_HYPRE_GRID = Refusal("one of hypre's structured-grid files", "build the matrix as ParCSR, and print it in IJ form")
_INDEX_SET = Refusal("a PETSc index set", "to apply one, pass its indices, one a line, to --reorder @FILE")
_GEXF = Refusal("a GEXF graph", f"load it with networkx.read_gexf, {_FROM_GRAPH}")
_DOT = Refusal("a Graphviz graph", f"load it with networkx.nx_pydot.read_dot, {_FROM_GRAPH}")
_FEATHER = Refusal("an Arrow or Feather table", "save it with pandas.read_feather(path).to_parquet('a.parquet')")
_PICKLE = Refusal("a Python pickle", f"if you trust it, load it in Python, and save the matrix with {_SAVE_NPZ}")

_BY_BYTES = (
    (rb"(RD[XAB][23]\n)?X\n\0\0\0[\x02\x03]|RD[XAB][23]\n", _RDS),
    (rb"Octave-1-[LB]", _OCTAVE_BINARY),
    (rb"\x80\x02\x8a\x0al\xfc\x9cF", _PYTORCH),
    (rb"\x80[\x04\x05]\x95.{5}\0{3}", _PICKLE),
    (rb"ARROW1\0\0", _FEATHER),
    (rb'.{4}\0{4}\s*\{.*"(data_offsets|__metadata__)"', _SAFETENSORS),
    (rb"(\x18\0\0\0|\0\0\0\x18).{16}[ -~]{8}\1|(\x30\0\0\0|\0\0\0\x30).{32}[ -~]{4}.{12}\2", _OP4),
)
_BY_TEXT = (
    (rb"(?i)\s*DL[\s,]+(?:n[rcm]?\s*=|format\s*=)", _UCINET),
    (rb"(?:\$.*\n|[ \t\r]*\n)*+DMIG[\s,*]", _DMIG),
    (rb"(?s:\s*/\*.*?\*/)?\s*FoamFile\s*\{", _OPENFOAM),
    (_BEFORE_XML_ROOT + rb"<(?:\w+:)?graphml\b", _GRAPHML),
    (_BEFORE_XML_ROOT + rb"<gexf\b", _GEXF),
    (rb'\s*(?:/\*.*\*/\s*|//.*\n\s*)*+(?:strict\s+)?(?:di)?graph\s*(?:\w+\s*|"[^"]*"\s*)?\{', _DOT),
    (rb"m: \d+\s+n: \d+\s", _DUMP),
    (rb"%?IS Object: ", _INDEX_SET),
    (rb'(?:\s*#.*\n|\s*(?!graph\b)[A-Za-z]\w*[ \t]+(?:"[^"]*"|\S+)[ \t\r]*\n)*+\s*graph\s*\[', _GML),
    (rb"#.*\n# GMT .*\n#", _ADJACENCY),
    (rb"[ \d-]{32}.{8}\s*\(?\dP,\d+[ED]\d+\.\d+", _OP4),
    (rb"(?i)(?:\*\*.*\n|[ \t\r]*\n)*+\*(?:USER ELEMENT|MATRIX\s*,\s*TYPE)", _ABAQUS_ELEMENTS),
    (rb"\s*S?Struct(?:Matrix|Vector)\s", _HYPRE_GRID),
)
_BY_EXTENSION = {".adjlist": _ADJACENCY, ".op4": _OP4}
_BY_MEMBER = (
    (r"(.*/)?(\.zgroup|\.zarray|zarr\.json)", Refusal("a zarr store inside an archive", "unpack it into a folder")),
    (r"[^/]+/data\.pkl", _PYTORCH),
)


def refuse_by_name(source: Source, taken_for: str | None) -> None:
    """`taken_for` is the codec that would get the file otherwise: one that takes all files of a kind, or none."""
    finders: dict[str | None, Callable[[Source], Refusal | None]] = {"zip": _among_members, "binsparse": _in_hdf5}
    if refusal := finders.get(taken_for, _by_start)(source):
        raise refusal.error()


def _by_start(source: Source) -> Refusal | None:
    name = compression.of_name(file_name(source.name))[0]
    extension = "".join(name.rpartition(".")[1:]).lower()
    head = source.read(0, SAMPLE_BYTES)
    text = sample_of(source)
    if extension == ".tns":
        lines = (line.partition(b"#")[0].split() for line in text.splitlines())
        if any(len(fields) >= _TENSOR_FIELDS for fields in lines):
            return _TENSOR
    found = [refusal for pattern, refusal in _BY_BYTES if re.match(pattern, head, re.DOTALL)]
    found += [refusal for pattern, refusal in _BY_TEXT if re.match(pattern, text, re.MULTILINE)]
    return found[0] if found else _BY_EXTENSION.get(extension) or _by_member_names([name])


def _by_member_names(names: list[str]) -> Refusal | None:
    return next((refusal for pattern, refusal in _BY_MEMBER for name in names if re.fullmatch(pattern, name)), None)


def _among_members(source: Source) -> Refusal | None:
    with suppress(InputError):  # the reader of archives names the damage
        return _by_member_names(list(Zip(source).members))
    return None


def _in_hdf5(source: Source) -> Refusal | None:
    from spio_cli.codecs.binary import hdf5

    def has(node: Any, *names: str) -> bool:
        return hdf5.is_group(node) and set(names) <= set(node)

    with suppress(InputError), hdf5.opened(source) as root:
        for node, _ in zip(hdf5.walk(root), range(_MOST_NODES), strict=False):
            if "binsparse" in node.attrs:
                break
            if "OCTAVE_NEW_FORMAT" in node.attrs:
                return _OCTAVE_HDF5
            if has(node, "bins", "chroms", "indexes", "pixels"):
                return _cooler(node)
            if has(node, "matrix", "row_attrs", "col_attrs"):
                return _LOOM
    return None


def _cooler(group: Any) -> Refusal:
    from spio_cli.codecs.binary import hdf5

    names = ",".join(f"{group.name}/pixels/{name}".lstrip("/") for name in ("bin1_id", "bin2_id", "count"))
    options = f"--input-arrays coo:{names} --input-base 0"
    bins = group.attrs.get("nbins")
    options += f" --input-shape {f'{bins}x{bins}' if bins else 'square'}"
    if hdf5.text_attribute(group, "storage-mode") != "square":
        options += " --input-symmetry symmetric"
    return Refusal("a cooler file", f"{options} reads its unbalanced counts")
