"""Network protocols with no I/O, and a simulated network to run them on. They know nothing of the engine."""
