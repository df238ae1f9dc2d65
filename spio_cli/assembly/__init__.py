"""From entries as stored to row bands: mirrored, sorted and summed, in memory or through temporary files."""
