"""Opening files, saving recordings, and offering the runs that were left unsaved."""
