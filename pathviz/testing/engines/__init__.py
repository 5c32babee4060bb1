"""Grading another engine: a job goes to its program, and the trace that comes back is judged."""
