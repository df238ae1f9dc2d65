"""The SuiteSparse Matrix Collection. This is the only code in spio that opens a connection by itself."""
