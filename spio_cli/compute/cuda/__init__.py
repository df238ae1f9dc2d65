"""Products on an NVIDIA GPU, which CuPy compiles from the .cu files here. `products.py` is the way in."""
