"""Files that belong together, and are known by their names."""
