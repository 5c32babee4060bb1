"""Checks a run against its scenario's expectations.

`pairs.py` measures each unit as the frames go by, and `lateness.py` reads the delay account. `judge.py` turns what
they found into verdicts.
"""
