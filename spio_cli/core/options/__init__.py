"""How options are declared and checked. No NumPy here."""
