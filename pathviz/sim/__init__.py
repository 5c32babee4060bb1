"""The reference engine: deterministic, in fixed point. `step.py` is the table of contents."""
