"""What the first lines of a table without a mark show: its cells, its columns, its dialect, and what is a guess."""
