"""The `Dataset`: all that a file holds. `load` makes one, and `changed` makes one from another."""
