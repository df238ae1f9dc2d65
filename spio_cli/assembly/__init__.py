"""From entries as stored to a `Matrix`: mirrored, sorted and summed, in memory or through temporary files."""
