"""Fast products on the processor and on a GPU, and the operator that predicts which of them suits a matrix."""
