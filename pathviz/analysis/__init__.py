"""The analyses of a run. They read only a timeline, so they work on any engine's run."""
