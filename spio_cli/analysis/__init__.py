"""What `info` says of a matrix, as plain dataclasses. Everything is computed band by band."""
