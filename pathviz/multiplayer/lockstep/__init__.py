"""The lockstep protocol. The package does no I/O and does not import the engine."""
