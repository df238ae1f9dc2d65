"""Finding the files that a command works on, and running it over them."""
