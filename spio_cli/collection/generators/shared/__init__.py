"""What the generators have in common. Nothing here is a generator."""
