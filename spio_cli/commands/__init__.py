"""The command line: options in, a call to the API, a report out. Importing a command loads no NumPy."""
