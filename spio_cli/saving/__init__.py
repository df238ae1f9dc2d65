"""`save`: a dataset to the files of a target, or to a layout in memory."""
