"""The `Matrix`, its bands and stores, sorting and spilling, and value types."""
