"""Small files in other programs' formats, written by hand from their descriptions, and the matrices that they hold."""

import struct

import numpy as np

SQUARE = np.array([[4, -1.5, 0], [0, 0, 2], [0.25, 0, 3]])
GRAPH = np.array([[0, 3, 5, 0], [3, 0, 0, 0], [5, 0, 0, 0], [0, 0, 0, 0]])

_OCTAVE = """\
# Created by Octave 9.1.0
# name: note
# type: string
# elements: 1
# length: 24
x
# name: B
# type: cell


# name: s
# type: scalar struct
# ndims: 2
 1 1
# length: 2
# name: A
# type: sparse matrix
# nnz: 5
# rows: 3
# columns: 3
1 1 4
3 1 0.25
1 2 -1.5
2 3 2
3 3 3


# name: c
# type: cell
# rows: 1
# columns: 1
# name: <cell-element>
# type: complex matrix
# rows: 1
# columns: 2
 (1,2) (0,-0.5)


# name: counts
# type: global int32 matrix
# ndims: 2
 2 2
  1
  2
  3
  4
"""
_PETSC = """\
  0 KSP Residual norm 1.5
  Mat Object: A 2 MPI processes
    type: mpiaij
    row 0: (0, 4.)  (1, -1.5)
    row 1: (2, 2.)
    row 2: (0, 0.25)  (2, 3.)
Vec Object: b 2 MPI processes
  type: mpi
Process [0]
1.
0.
Process [1]
-2.5
Norm of error 1e-09
"""
_PETSC_MATLAB = """\
%Mat Object: 1 MPI process
%  type: seqaij
% Size = 3 4
% Nonzeros = 5
zzz = zeros(6,3);
zzz = [
1 1  4.0e+00
1 2  -1.5e+00
2 3  2.0e+00
3 1  2.5e-01
3 3  3.0e+00
3 4  0.0e+00
];
 Mat_0 = spconvert(zzz);
"""
_AMGX = """\
%%MatrixMarket matrix coordinate real general
%%AMGX 1 1 diagonal rhs solution base0
3 3 3
0 1 -1.5
1 2 2
2 0 0.25
4
0
3
3
1
2
3
3
7
8
9
"""
_ABAQUS = """\
-1,1, -1,1,  4.000000000000000e+00
7,2, -1,1, -1.500000000000000e+00
7,6, 7,2,  2.000000000000000e+00
7,6, 7,6,  1.000000000000000e+36
"""
_PAJEK = """\
% a comment
*Network roads
*Vertices 4
1 "Old Town" 0.1 0.2
3 harbour
*Edges
1 2 3 c Blue
*Arcs
1 3 4
3 1 5
*Arcslist
1 3
"""

# By file name: the text, and the main matrix.
_MPS = """\
NAME          TOY
ROWS
 N  COST
 L  LIM
 E  MY ROW
COLUMNS
    MARKER    'MARKER'                 'INTORG'
    X         COST               1.0   LIM                1.5
    MARKER    'MARKER'                 'INTEND'
    Y Z       LIM              1e-30   MY ROW              -2
RHS
              LIM                  4
RANGES
    R         MY ROW               3
BOUNDS
 UP B         Y Z                  9
QUADOBJ
    X         Y Z                  2
ENDATA
"""

TEXTS = {
    "mps-fixed.mps": (_MPS, [[1.5, 1e-30], [0, -2]]),
    "csr-text-pardiso.txt": ("2\n3\n1\n3\n4\n1\n2\n1\n1.5\n2.5\n3.5\n7.5\n8.5\n", [[1.5, 2.5], [3.5, 0]]),
    "csr-text-ligra.adj": ("WeightedAdjacencyGraph\n2\n2\n0\n1\n1\n0\n5\n6\n", [[0, 5], [6, 0]]),
    "edges-printed.txt": ("  (0, 1)\t(1+2j)\n  (1, 0)\t(3-1j)\n", [[0, 1 + 2j], [3 - 1j, 0]]),
    "octave-variables.txt": (_OCTAVE, SQUARE),
    "petsc-text-log.txt": (_PETSC, SQUARE),
    "petsc-text-script.m": (_PETSC_MATLAB, np.pad(SQUARE, ((0, 0), (0, 1)))),
    "amgx-system.mtx": (_AMGX, SQUARE),
    "abaqus-job.mtx": (_ABAQUS, np.array([[4, -1.5, 0], [-1.5, 0, 2], [0, 2, 1e36]])),
    "dimacs-arcs.gr": ("c roads\np sp 4 4\na 1 2 3\nc between\na 2 1 3\na 1 3 5\na 3 1 5\n", GRAPH),
    "dimacs-edges.col": ("p edge 4 3\nn 1 9\ne 1 2\ne 2 1\ne 3 1\n", GRAPH != 0),
    "pajek-mixed.net": (_PAJEK, GRAPH),
    "metis-weights.graph": ("% c\n4 2 111 2\n1 7 8 2 3 3 5\n% c\n1 0 1 1 3\n2 2 2 1 5\n1 1 1\n", GRAPH),
    "metis-unnamed": ("4 2\n\n3 4\n2\n2\n", np.roll(GRAPH != 0, (1, 1), (0, 1))),
    "libsvm-queries.txt": ("+1 qid:3 1:4 2:-1.5 # a 0:1\n-1 qid:3 3:2\n0.5 qid:4 3:3 1:0.25\n", SQUARE),
    "libsvm-labels.txt": ("3 3 4\n0,3 0:4 1:-1.5\n 2:2\n1 0:0.25 2:3\n", SQUARE),
    "hypre-single.00000": ("1 3 0 2\n1 0 9\n1 1 -1.5\n1 0 4\n2 2 2\n3 2 3\n3 0 0.25\n", SQUARE),
}

_GINKGO = b"GINKGODI" + struct.pack("<3Q", 2, 3, 2) + struct.pack("<iid", 1, 2, 2.5) + struct.pack("<iid", 0, 0, -1)
SAMPLES = {name: text.encode() for name, (text, _) in TEXTS.items()} | {"ginkgo-double.bin": _GINKGO}
