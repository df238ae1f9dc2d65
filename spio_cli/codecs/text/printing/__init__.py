"""Writing entries as text, on threads."""
