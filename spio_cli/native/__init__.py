"""Numba kernels as cached object code, so that a warm run never imports numba; and the threads that run them."""
