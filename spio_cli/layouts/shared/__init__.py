"""What the layouts have in common. Nothing here is a layout."""
