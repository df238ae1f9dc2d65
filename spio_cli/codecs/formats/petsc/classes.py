"""The numbers that say what each object of a PETSc file is."""

VECTOR = 1211214
MATRIX = 1211216
INDEX_SET = 1211218
CLASS_IDS = range(1211211, 1211226)

DENSE = -1  # in place of a matrix's count of entries
