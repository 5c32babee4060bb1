"""The lockstep protocol, with no I/O. It knows nothing of the engine."""
