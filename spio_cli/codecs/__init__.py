"""Putting layouts into files and getting them out. `registry` declares the formats, and `contract` their code."""
