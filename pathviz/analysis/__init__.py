"""Pure functions of a timeline, so they work on any engine's run."""
