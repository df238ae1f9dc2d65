"""The sparse algorithms, one a file. Each takes a `Matrix`, changes nothing, and returns its result as a value."""
