"""Finds the changes of parameters that remove one fault of a run. docs/cures.md describes it.

`search.py` is the entry point. A *change* is a set of parameter values, and a *cure* is a change with which the fault
comes on no seed. A *round* is a seed, counted from the run's own.
"""
