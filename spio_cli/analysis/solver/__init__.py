"""Why a linear system may not solve: the figures behind `info --solver` and `verify --require nonsingular`."""
