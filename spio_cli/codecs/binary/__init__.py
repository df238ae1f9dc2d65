"""What the binary formats share: arrays in files, HDF5, and the description of a layout."""
