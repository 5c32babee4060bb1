"""Finding a unit: the Units panel, and going to an id."""
