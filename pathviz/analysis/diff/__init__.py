"""Finding where two runs first differ."""
