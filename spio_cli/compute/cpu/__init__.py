"""Products on the processor's cores. `products.py` is the way in."""
