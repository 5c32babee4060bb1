"""The torture suite: many scenarios, presets and seeds, and their results."""
