"""`verify`: the faults of a file as it is stored, and what the options ask of its matrix."""
