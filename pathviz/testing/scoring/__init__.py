"""Scores many runs, and compares two sets of them.

`collecting.py` turns a file or a folder into a `RunSet`, `pairing.py` matches the scenarios of two sets,
`comparison.py` judges each figure with the test in `significance.py`, and `output.py` prints the result.
"""
