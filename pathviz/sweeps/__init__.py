"""Trying many values of parameters, as a grid or as a search. docs/sweeps.md describes both.

An axis is a parameter that is varied. A point is one value for each axis, and is run on every scenario with several
seeds.
"""
