"""Testing an external engine: its program is given a job, and the trace that it writes is checked."""
