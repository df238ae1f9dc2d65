"""One dataset from several."""
