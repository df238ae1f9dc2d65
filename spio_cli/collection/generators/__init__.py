"""A module for each kind of matrix that `spio generate` makes. `registry` declares them."""
