"""The score of a run: a few figures that say how well its units moved, with no expectations to write.

`figures.py` declares the figures, `score.py` has the result, and `meter.py` measures it.
"""
